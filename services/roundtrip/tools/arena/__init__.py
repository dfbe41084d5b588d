"""Bots against bots, on the real rules and simulated time. Begin with `match`."""
