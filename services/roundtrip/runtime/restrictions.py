"""The few players who are exceptions, kept in memory by a watch so that a check costs no read.

Any service changes a restriction by compare-and-set, and every replica that watches is told.
"""

import asyncio
import copy
import random
from collections.abc import Callable, Collection
from typing import Protocol

import structlog
from google.protobuf.message import DecodeError

from roundtrip.runtime.errors import Conflict, StoreUnavailable, internal_error
from roundtrip.v1.restriction_pb2 import Restriction

log = structlog.get_logger()

_NONE = Restriction()
_MOST_ATTEMPTS = 24
_BACKOFF_S = 0.004
_LOAD_S = 5


class RestrictionsBucket(Protocol):
    """As in bus/kv.py."""

    async def get(self, key: str) -> tuple[int, bytes]: ...

    async def put(self, key: str, data: bytes, after: int) -> int: ...

    async def drop(self, revision: int) -> None: ...

    async def watch(self, watcher: "Restrictions") -> None: ...


class Restrictions:
    def __init__(self, bucket: RestrictionsBucket, wall_time_s: Callable[[], float]) -> None:
        self.loaded = asyncio.Event()
        self.listeners: list[Callable[[str], None]] = []
        """Each is called with the key of every change, once `get` shows it."""
        self._bucket = bucket
        self._wall_time_s = wall_time_s
        self._stored: dict[str, tuple[int, bytes]] = {}
        self._blockers: dict[str, set[str]] = {}
        self._tombstones: list[int] = []

    def get(self, key: str) -> Restriction:
        """From memory. It is empty for nearly everybody, and must not be changed."""
        stored = self._stored.get(key)
        return Restriction.FromString(stored[1]) if stored else _NONE

    def restricted_keys(self) -> list[str]:
        return list(self._stored)

    def blockers_of(self, player_id: str) -> Collection[str]:
        return self._blockers.get(player_id, ())

    def blocks(self, player_id: str, other_id: str) -> bool:
        return player_id in self.blockers_of(other_id)

    def either_blocks(self, player_id: str, other_id: str) -> bool:
        return self.blocks(player_id, other_id) or self.blocks(other_id, player_id)

    async def read(self, key: str) -> Restriction:
        """From the store, which memory may be a moment behind."""
        return _parse(key, (await self._bucket.get(key))[1])

    async def change(self, key: str, edit: Callable[[Restriction], None]) -> Restriction:
        """Stores and returns what `edit` makes of a restriction. It may run again, or raise."""
        for attempt in range(_MOST_ATTEMPTS):
            revision, data = await self._bucket.get(key)
            old = _parse(key, data)
            edit(new := copy.copy(old))
            try:
                if new != old:
                    data = new.SerializeToString()
                    revision = await self._bucket.put(key, data, revision)
                    if not data:
                        self._tombstones.append(revision)
            except Conflict:
                await asyncio.sleep(random.uniform(0, _BACKOFF_S * attempt))
            else:
                self.note(key, revision, data)
                return new
        raise StoreUnavailable("too many writers")

    async def rename(self, player_id: str, nickname: str) -> None:
        """Every rename goes through here. Matchmaking then brings the profile up to date."""

        def edit(restriction: Restriction) -> None:
            restriction.rename.at, restriction.rename.nickname = self._wall_time_s(), nickname

        await self.change(player_id, edit)

    async def drop_tombstones(self) -> None:
        """Removes those made so far. Call it once every watch has had time to deliver them."""
        while self._tombstones:
            await self._bucket.drop(self._tombstones.pop())

    async def wait_until_loaded(self) -> None:
        """Until then a revoked token would pass. Raises TimeoutError, to be called again."""
        await asyncio.wait_for(self.loaded.wait(), _LOAD_S)

    async def watch(self) -> None:
        await self._bucket.watch(self)

    def load(self, everything: dict[str, tuple[int, bytes]]) -> None:
        self._tombstones = [revision for revision, data in everything.values() if not data]
        for key, stored in (dict.fromkeys(self._stored, (0, b"")) | everything).items():
            if stored != self._stored.get(key):
                self._cache(key, *stored)
        self.loaded.set()

    def note(self, key: str, revision: int, data: bytes) -> None:
        if revision > self._stored.get(key, (0, b""))[0]:
            self._cache(key, revision, data)

    def _cache(self, key: str, revision: int, data: bytes) -> None:
        old, new = self.get(key), _parse(key, data)
        if new.ByteSize():
            self._stored[key] = revision, data
        else:
            self._stored.pop(key, None)
        for blocked_id in set(old.blocked):
            self._blockers[blocked_id].remove(key)
            if not self._blockers[blocked_id]:
                del self._blockers[blocked_id]
        for blocked_id in new.blocked:
            self._blockers.setdefault(blocked_id, set()).add(key)
        for listener in self.listeners if new != old else ():
            try:
                listener(key)
            except Exception:
                internal_error("a restriction could not be applied", key=key)


def _parse(key: str, data: bytes) -> Restriction:
    try:
        return Restriction.FromString(data)
    except DecodeError:
        log.error("a record is damaged", kind="Restriction", key=key)
        return Restriction()
