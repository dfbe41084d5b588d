"""Reads a stream into the index, exactly once.

The cursor moves in the transaction that indexes what it passes, and only from where it was read.
So a crash repeats nothing, and of two replicas that read the same messages one indexes them. An
event that was published twice is known by its id.
"""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import structlog
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin import metrics
from roundtrip.admin.context import Context
from roundtrip.admin.database import insert, insert_new
from roundtrip.admin.index import index_event, writing_index
from roundtrip.admin.tables import cursors, indexed_events
from roundtrip.bus.store import StoredMessage
from roundtrip.bus.stream_reader import StreamReader
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.v1.events_pb2 import ServiceEvent

log = structlog.get_logger()

_BATCH = 100
_POLL_S = 0.25
_RETRY_S = 1.0


class _Cursor(NamedTuple):
    sequence: int = 0
    checksum: str = ""
    """Of the message at that sequence, if there was one."""


class Indexer:
    def __init__(
        self, context: Context, stream: str, decode: Callable[[StoredMessage], ServiceEvent]
    ) -> None:
        self.caught_up = asyncio.Event()
        self.behind = 0
        self.on_gap: Callable[[], None] = lambda: None
        self._context = context
        self._stream = stream
        self._decode = decode
        self._reader = StreamReader(context.bus.store, stream)
        self._cursor = _Cursor()

    async def run(self) -> None:
        """Follows the stream for ever."""
        while True:
            try:
                await self.catch_up()
            except StoreUnavailable as error:
                log.debug("indexing waits", cause=str(error))
                await asyncio.sleep(_RETRY_S)
            except Exception:
                internal_error("indexing failed")
                await asyncio.sleep(_RETRY_S)
            await asyncio.sleep(_POLL_S)

    async def catch_up(self) -> None:
        """Raises StoreUnavailable."""
        while await self._index_batch():
            self.caught_up.clear()
        self.caught_up.set()

    async def _index_batch(self) -> bool:
        """Returns whether more is known to be waiting."""
        first, last = await self._reader.bounds()
        self.behind = max(0, last - max(self._cursor.sequence, first - 1))
        if self.caught_up.is_set() and last == self._cursor.sequence:
            return False
        async with self._context.database.read() as connection:
            cursor = self._cursor = await self._read_cursor(connection)
        if await self._was_rewound(cursor):
            log.warning("a stream was replaced or restored, and is read again", stream=self._stream)
            await self._commit(cursor, _Cursor(), [])
            return True
        if cursor.sequence >= last:
            self.behind = 0
            return False
        start = max(cursor.sequence + 1, first)
        end = min(last, start + _BATCH - 1)
        messages = await self._reader.read(range(start, end + 1))
        at_end = _checksum(messages[-1]) if messages and messages[-1].sequence == end else ""
        if not await self._index(cursor, _Cursor(end, at_end), messages):
            return True
        if 0 < cursor.sequence < first - 1:
            self.on_gap()
        self.behind = last - end
        return end < last

    async def _was_rewound(self, cursor: _Cursor) -> bool:
        """After a restore or a power cut, a stream gives the same sequences to other messages."""
        if not cursor.sequence:
            return False
        if found := await self._reader.read([cursor.sequence]):
            return _checksum(found[0]) != cursor.checksum
        return (await self._reader.bounds())[1] < cursor.sequence

    async def _index(self, old: _Cursor, new: _Cursor, messages: Sequence[StoredMessage]) -> bool:
        """Finds a message that cannot be indexed by halving, and passes over that one alone."""
        try:
            return await self._commit(old, new, messages)
        except StoreUnavailable:
            raise
        except Exception:
            if len(messages) <= 1:
                internal_error("an event cannot be indexed", stream=self._stream, at=new.sequence)
                return await self._commit(old, new, [])
        early, late = messages[: len(messages) // 2], messages[len(messages) // 2 :]
        middle = _Cursor(early[-1].sequence, _checksum(early[-1]))
        return await self._index(old, middle, early) and await self._index(middle, new, late)

    async def _commit(self, old: _Cursor, new: _Cursor, messages: Sequence[StoredMessage]) -> bool:
        """False if another replica has moved the cursor."""
        indexed, now_ms = [], self._context.now_ms()
        async with writing_index(self._context.database) as connection:
            if await self._read_cursor(connection) != old:
                return False
            for event in map(self._decode, messages):
                if await insert_new(connection, indexed_events, id=event.id, indexed_ms=now_ms):
                    await index_event(connection, event)
                    indexed.append(event)
            await connection.execute(
                insert(connection, cursors)
                .values(stream=self._stream, **new._asdict())
                .on_conflict_do_update(index_elements=["stream"], set_=new._asdict())
            )
        self._cursor = new
        for event in indexed:
            metrics.INDEXED.labels(event.WhichOneof("kind") or "unknown").inc()
        return True

    async def _read_cursor(self, connection: AsyncConnection) -> _Cursor:
        query = select(cursors.c.sequence, cursors.c.checksum)
        row = (await connection.execute(query.where(cursors.c.stream == self._stream))).first()
        return _Cursor(*row) if row else _Cursor()


def _checksum(message: StoredMessage) -> str:
    return hashlib.sha256(message.data).hexdigest()[:16]
