"""Key-value buckets that change by compare-and-set, and can be watched.

A key is deleted by writing an empty value, a tombstone, so that a deletion is fenced like any
other write. nats-py's own buckets are not used: their reads can be stale in a cluster, and their
watches stall for many seconds after a server restarts.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Protocol

import nats.errors
import structlog
from nats.aio.msg import Msg
from nats.js import api

from roundtrip.bus.store import TIMEOUT_S, Store, StoredMessage, store_errors
from roundtrip.runtime.errors import StoreFull, StoreUnavailable

log = structlog.get_logger()

LOBBIES = "lobbies"
"""Matchmaking's bucket of lobbies by their codes, which the operator reads too."""
PROFILES, ACCOUNTS = "profiles", "accounts"
PROFILE_BUCKETS = (PROFILES, ACCOUNTS)
"""Its buckets of guests' and of accounts' profiles, which the admin service reads too."""

_HEARTBEAT_S = 1.0
_SILENT_ROUNDS = 5
"""Of half a heartbeat each. A round for which the event loop was blocked is still one."""
_PAUSE_S = 0.1
_CREATE_TIMEOUTS_S = (0.5, 0.5, 0.5, 0.5, TIMEOUT_S)
"""Mostly short: a consumer can be placed on a node that has just died, which never answers."""


def stream_of(bucket: str) -> str:
    return f"KV_{bucket}"


class Watcher(Protocol):
    def load(self, everything: dict[str, tuple[int, bytes]]) -> None:
        """Every key's revision and value, in place of all that was known."""

    def note(self, key: str, revision: int, data: bytes) -> None:
        """A write since then."""


class NatsBucket:
    def __init__(self, store: Store, name: str, keep_s: float | None = None) -> None:
        """With `keep_s`, a key goes when it has not been written for that long."""
        self._store = store
        self._stream = stream_of(name)
        self._prefix = f"$KV.{name}."
        self._keep_s = keep_s

    async def declare(self) -> None:
        await self._store.declare(
            api.StreamConfig(
                name=self._stream,
                subjects=[f"{self._prefix}>"],
                max_msgs_per_subject=1,
                max_age=self._keep_s,
                discard=api.DiscardPolicy.NEW,
            )
        )

    async def get(self, key: str) -> tuple[int, bytes]:
        """A key's revision and value, from the leader. A key that is not there has revision 0."""
        return await self._store.last(self._stream, self._prefix + key) or (0, b"")

    async def message(self, key: str) -> StoredMessage | None:
        """As `get`, with when it was written."""
        return await self._store.message(self._stream, last_by_subj=self._prefix + key)

    async def keys(self) -> list[str]:
        """Tombstones included."""
        subjects = await self._store.subjects(self._stream, f"{self._prefix}>")
        return [subject.removeprefix(self._prefix) for subject in subjects]

    async def put(self, key: str, data: bytes, after: int) -> int:
        """Writes if the key's revision is still `after`, or else raises Conflict."""
        if data and self._store.capacity.is_full:
            raise StoreFull("the store's disk takes no more")
        return await self._store.append(self._prefix + key, data, after)

    async def drop(self, revision: int) -> None:
        """Removes one write, if it is still there. A later write to its key is untouched."""
        await self._store.delete(self._stream, revision)

    async def watch(self, watcher: Watcher) -> None:
        """Keeps a watcher up to date until cancelled, loading afresh after any gap or silence."""
        while True:
            for timeout_s in _CREATE_TIMEOUTS_S:
                with contextlib.suppress(StoreUnavailable), store_errors():
                    await self._watch_until_gap(watcher, timeout_s)
                    log.info("reading a bucket again", bucket=self._stream)
                    await asyncio.sleep(_PAUSE_S)
                    break
                await asyncio.sleep(_PAUSE_S)

    async def _watch_until_gap(self, watcher: Watcher, timeout_s: float) -> None:
        client = self._store.client
        stream = _WatchStream(watcher, self._prefix, client.publish)
        inbox = client.new_inbox()
        subscription = await client.subscribe(inbox, cb=stream.on_message)
        try:
            config = api.ConsumerConfig(
                deliver_subject=inbox,
                ack_policy=api.AckPolicy.NONE,
                flow_control=True,
                idle_heartbeat=_HEARTBEAT_S,
                inactive_threshold=5,
                mem_storage=True,
                num_replicas=1,
            )
            made = await self._store.call(
                f"CONSUMER.CREATE.{self._stream}",
                timeout_s,
                stream_name=self._stream,
                config=config.as_dict(),
            )
            if not made["num_pending"] and not made["delivered"]["consumer_seq"]:
                stream.catch_up()
            while not stream.broken and stream.silent_rounds < _SILENT_ROUNDS:
                stream.silent_rounds += 1
                await asyncio.sleep(_HEARTBEAT_S / 2)
        finally:
            stream.broken = True
            with contextlib.suppress(nats.errors.Error):
                await subscription.unsubscribe()


class _WatchStream:
    """One consumer's messages, for as long as none is missing."""

    def __init__(
        self, watcher: Watcher, prefix: str, publish: Callable[[str], Awaitable[None]]
    ) -> None:
        self.broken = False
        self.silent_rounds = 0
        self._watcher = watcher
        self._prefix = prefix
        self._publish = publish
        self._delivered = 0
        self._backlog: dict[str, tuple[int, bytes]] | None = {}

    async def on_message(self, message: Msg) -> None:
        if self.broken:
            return
        self.silent_rounds = 0
        if message.headers and api.Header.STATUS in message.headers:
            await self._on_status(message.reply, message.headers)
            return
        metadata = message.metadata
        self._delivered += 1
        if metadata.sequence.consumer != self._delivered:
            self.broken = True
            return
        key = message.subject.removeprefix(self._prefix)
        if self._backlog is None:
            self._watcher.note(key, metadata.sequence.stream, message.data)
        else:
            self._backlog[key] = (metadata.sequence.stream, message.data)
            if not metadata.num_pending:
                self.catch_up()

    def catch_up(self) -> None:
        if self._backlog is not None:
            backlog, self._backlog = self._backlog, None
            self._watcher.load(backlog)

    async def _on_status(self, reply: str, headers: dict[str, str]) -> None:
        """A heartbeat, or the server's question whether it may send more."""
        if waiting := reply or headers.get(api.Header.CONSUMER_STALLED):
            await self._publish(waiting)
        elif headers.get(api.Header.LAST_CONSUMER) == str(self._delivered):
            self.catch_up()
        else:
            self.broken = True
