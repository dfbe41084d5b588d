"""The public keys last fetched from an issuer, for a gateway that starts while its URL is down."""

import hashlib

from roundtrip.bus.kv import NatsBucket
from roundtrip.bus.store import Store


class StoredKeySet:
    def __init__(self, store: Store, issuer: str) -> None:
        self._bucket = NatsBucket(store, "issuer_keys")
        self._key = hashlib.sha256(issuer.encode()).hexdigest()

    async def declare(self) -> None:
        await self._bucket.declare()

    async def load(self) -> bytes:
        return (await self._bucket.get(self._key))[1]

    async def save(self, content: bytes) -> None:
        revision, stored = await self._bucket.get(self._key)
        if content != stored:
            await self._bucket.put(self._key, content, revision)
