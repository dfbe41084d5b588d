"""Crowds, overload and a partition, on real processes. See `__main__`."""
