"""The bucket of restrictions, for any service that watches or changes them."""

from roundtrip.bus.kv import NatsBucket
from roundtrip.bus.store import Store


async def open_restrictions(store: Store) -> NatsBucket:
    """No key expires by itself, since some restrictions are for good."""
    bucket = NatsBucket(store, "restrictions")
    await bucket.declare()
    return bucket
