"""Rooms as the `roundtrip rooms` command prints them."""
