"""The games: their rules and their data. No I/O but reading a board file."""
