"""Injects faults into a real stack while it is played on, and checks that nothing was lost."""
