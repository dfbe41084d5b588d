"""A one-minute demo of the whole system."""
