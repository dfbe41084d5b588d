"""`roundtrip backup` and `roundtrip restore`."""
