"""Roundtrip: Travel and Highway, online."""
