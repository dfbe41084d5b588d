"""Typed records in a bucket, changed by compare-and-set.

A damaged record reads as a deleted one, so that the next write replaces it. Nothing can repair it,
and refusing to go on would lock its players out for good.
"""

import asyncio
import math
import random
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, Self, TypeVar

import structlog
from google.protobuf.message import DecodeError

from roundtrip.matchmaking.backlog import Backlog
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict
from roundtrip.v1 import refusal_pb2 as codes

log = structlog.get_logger()


class Versioned(Protocol):
    """A protobuf message that says which format it is in."""

    format: int

    @classmethod
    def FromString(cls, data: bytes, /) -> Self: ...

    def SerializeToString(self) -> bytes: ...


Record = TypeVar("Record", bound=Versioned)
Result = TypeVar("Result")

FORMAT = 1
_MOST_ATTEMPTS = 24
_BACKOFF_S = 0.004
_TOMBSTONES_AT_ONCE = 1024


class Bucket(Protocol):
    """A deleted key keeps a revision and an empty value: a tombstone. An absent key's is 0."""

    async def get(self, key: str) -> tuple[int, bytes]: ...

    async def put(self, key: str, data: bytes, after: int) -> int: ...

    async def drop(self, revision: int) -> None: ...

    async def watch(self, watcher: "CachedBucket[Any]") -> None: ...


@dataclass(frozen=True, slots=True)
class Entry(Generic[Record]):
    """A key as it was read. Its value is shared, so a change is made to a copy."""

    key: str
    revision: int = 0
    value: Record | None = None
    is_damaged: bool = False


class TypedBucket(Generic[Record]):
    def __init__(self, bucket: Bucket, kind: type[Record]) -> None:
        self._bucket = bucket
        self._kind = kind

    async def get(self, key: str) -> Entry[Record]:
        return self._parse(key, *await self._bucket.get(key))

    async def put(self, old: Entry[Record], value: Record | None) -> Entry[Record]:
        """Replaces what was read, or deletes it. Raises Conflict if it has changed since."""
        if value is not None:
            value.format = FORMAT
        data = b"" if value is None else value.SerializeToString()
        return Entry(old.key, await self._bucket.put(old.key, data, old.revision), value)

    def _parse(self, key: str, revision: int, data: bytes) -> Entry[Record]:
        if not data:
            return Entry(key, revision)
        try:
            value = self._kind.FromString(data)
        except DecodeError:
            value = None
        # Stray bytes can parse, as unknown fields.
        if value is None or not value.format:
            log.error("a record is damaged", kind=self._kind.__name__, key=key, revision=revision)
            return Entry(key, revision, is_damaged=True)
        if value.format > FORMAT:
            # The gateway then tries another replica, and one of them wrote this.
            log.warning("a record has a newer format", kind=self._kind.__name__)
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        return Entry(key, revision, value)


class CachedBucket(TypedBucket[Record]):
    """A bucket with a cache in memory, which a watch keeps up to date and which may lag.

    The cache says where there is work to do. Whatever is decided from it is confirmed by a
    compare-and-set on the cached revision.
    """

    def __init__(self, bucket: Bucket, kind: type[Record], now: Callable[[], float]) -> None:
        super().__init__(bucket, kind)
        self.loaded = False
        self.entries: dict[str, Entry[Record]] = {}
        self.on_change: Callable[[str, Record | None, Record | None], None] = lambda *_: None
        self._now = now
        self._deleted_at: OrderedDict[str, float] = OrderedDict()
        self._unloaded: dict[str, tuple[int, bytes]] = {}
        """What the watch has delivered of the whole bucket, and has yet to be cached."""
        self._loading = Backlog(self._load_some)

    def peek(self, key: str) -> Record | None:
        entry = self.entries.get(key)
        return entry.value if entry else None

    async def get(self, key: str) -> Entry[Record]:
        cached = self.entries.get(key)
        entry = await super().get(key)
        if entry.revision:
            self._cache_if_newer(entry)
        elif cached and self.entries.get(key) is cached:
            self._evict(key)
        return entry

    async def put(self, old: Entry[Record], value: Record | None) -> Entry[Record]:
        entry = await super().put(old, value)
        self._cache_if_newer(entry)
        return entry

    def load(self, everything: dict[str, tuple[int, bytes]]) -> None:
        self._unloaded = dict.fromkeys(self.entries, (0, b"")) | everything
        self.loaded |= not self._unloaded
        self._loading.add(self._unloaded)

    def note(self, key: str, revision: int, data: bytes) -> None:
        if key in self._unloaded:
            self._unloaded[key] = revision, data
        elif key not in self.entries or self.entries[key].revision < revision:
            self._cache_if_readable(key, revision, data)

    def has_tombstones(self, age_s: float) -> bool:
        return self._now() - next(iter(self._deleted_at.values()), math.inf) >= age_s

    async def drop_tombstones(self, age_s: float, owns: Callable[[str], bool]) -> None:
        """Removes old tombstones. Another replica's stay cached for longer, in case it dies."""
        now = self._now()
        for key, deleted_at in list(islice(self._deleted_at.items(), _TOMBSTONES_AT_ONCE)):
            if now - deleted_at < age_s:
                break
            if self._deleted_at.get(key) != deleted_at:
                continue
            tombstone = self.entries[key]
            if owns(key):
                await self._bucket.drop(tombstone.revision)
            elif now - deleted_at < 2 * age_s:
                continue
            if self.entries.get(key) is tombstone:
                self._evict(key)

    def _load_some(self, keys: list[str]) -> None:
        for key in filter(self._unloaded.__contains__, keys):
            revision, data = self._unloaded.pop(key)
            if not revision:
                self._evict(key)
            elif key not in self.entries or self.entries[key].revision != revision:
                self._cache_if_readable(key, revision, data)
        self.loaded |= not self._unloaded

    def _cache_if_readable(self, key: str, revision: int, data: bytes) -> None:
        try:
            entry = self._parse(key, revision, data)
        except Refused:
            self._evict(key)
        else:
            self._cache(entry)

    def _cache_if_newer(self, entry: Entry[Record]) -> None:
        if entry.key not in self.entries or self.entries[entry.key].revision < entry.revision:
            self._cache(entry)

    def _cache(self, entry: Entry[Record]) -> None:
        old = self.peek(entry.key)
        self.entries[entry.key] = entry
        self._deleted_at.pop(entry.key, None)
        if entry.value is None:
            self._deleted_at[entry.key] = self._now()
        if old != entry.value:
            self.on_change(entry.key, old, entry.value)

    def _evict(self, key: str) -> None:
        old = self.peek(key)
        self.entries.pop(key, None)
        self._deleted_at.pop(key, None)
        if old is not None:
            self.on_change(key, old, None)


async def retry_on_conflict(attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Repeats an attempt, reads and all, for as long as somebody else keeps writing first."""
    for number in range(_MOST_ATTEMPTS):
        try:
            return await attempt()
        except Conflict:
            await asyncio.sleep(random.uniform(0, _BACKOFF_S * number))
    raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
