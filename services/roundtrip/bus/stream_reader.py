"""Reads a stream by sequence, from its leader, with no consumer: the caller keeps its place."""

import asyncio
from collections.abc import AsyncIterator, Iterable

from nats.js.errors import NotFoundError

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

    async def scan(self, subject: str = ">", after: int = 0) -> AsyncIterator[StoredMessage]:
        """One at a time to the very end, so that a message which is replaced is not missed."""
        while found := await self._store.message(self._stream, seq=after + 1, next_by_subj=subject):
            after = found.sequence
            yield found

    async def exists(self) -> bool:
        with store_errors():
            try:
                await self._store.call(f"STREAM.INFO.{self._stream}")
            except NotFoundError:
                return False
        return True
