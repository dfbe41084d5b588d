"""The engine: what happens next? The only reader and writer of the rooms' records."""
