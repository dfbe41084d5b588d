"""Finds out whether this engine is on the side of a split in NATS that has no store.

There it would go on showing rooms that the other side is changing. A room where nobody can move
never writes, so nothing else would tell.
"""

import asyncio
from collections.abc import Callable

from roundtrip.engine.storage import Storage
from roundtrip.runtime.errors import StoreUnavailable

_SUSPECT_S = 60
_PAUSE_S = 1
_UNREACHABLE_S = 8
"""Outlasts an election."""
_NO_ROOM = "split-check"


class SplitCheck:
    def __init__(
        self, storage: Storage, now: Callable[[], float], on_split: Callable[[], None]
    ) -> None:
        self._storage = storage
        self._now = now
        self._on_split = on_split
        self._suspected = asyncio.Event()
        self._suspect_until = 0.0

    def suspect(self) -> None:
        """A gateway has gone silent."""
        self._suspect_until = self._now() + _SUSPECT_S
        self._suspected.set()

    async def run(self) -> None:
        while await self._suspected.wait():
            reached_at = self._now()
            while self._now() < self._suspect_until:
                try:
                    await self._storage.last(_NO_ROOM)
                    reached_at = self._now()
                except StoreUnavailable:
                    if self._now() - reached_at > _UNREACHABLE_S:
                        self._on_split()
                await asyncio.sleep(_PAUSE_S)
            self._suspected.clear()
