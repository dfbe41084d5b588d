"""Harms a real stack while it is played on, and checks that nothing was lost."""
