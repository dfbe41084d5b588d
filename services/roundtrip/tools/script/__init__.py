"""Game scripts: a game as plain text, run on simulated time. See docs/scripts.md."""
