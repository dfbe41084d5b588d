"""The admin service: an index of the past in SQL, and the operators' API and console."""
