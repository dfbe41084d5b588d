"""Reads a stream by sequence, from its leader, with no consumer: the caller keeps its place."""

import asyncio
from collections.abc import Iterable

from roundtrip.bus.store import Store, StoredMessage, store_errors


class StreamReader:
    """Its methods raise StoreUnavailable."""

    def __init__(self, store: Store, stream: str) -> None:
        self._store = store
        self._stream = stream

    async def bounds(self) -> tuple[int, int]:
        """The first sequence that is still stored, and the last that was given out."""
        with store_errors():
            state = (await self._store.call(f"STREAM.INFO.{self._stream}"))["state"]
        return state["first_seq"], state["last_seq"]

    async def read(self, sequences: Iterable[int]) -> list[StoredMessage]:
        """Those that are still stored."""
        reads = (self._store.message(self._stream, seq=sequence) for sequence in sequences)
        return [message for message in await asyncio.gather(*reads) if message]
