"""Highway's bots."""
