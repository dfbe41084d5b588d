"""Serves the reviews that `bots/review` works out: once each, and in a process of their own."""
