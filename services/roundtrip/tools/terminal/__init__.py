"""`roundtrip play`: one plain terminal client for every game."""
