"""Travel's bots."""
