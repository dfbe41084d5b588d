"""How long the console's queries take in a large database."""
