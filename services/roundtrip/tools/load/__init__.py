"""The load test: rooms of real clients that play legal games, and what that costs the servers."""
