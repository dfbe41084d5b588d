"""A one-minute show of the whole system."""
