"""Keyed background work on a few workers, so that a crowd does not cost a task each."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.tasks import Tasks

_RETRY_S = 0.5


class WorkQueue:
    """A key is queued once however often it is added, and never worked on twice at a time.

    Work that is refused, or finds the store unavailable, is tried again a little later.
    """

    def __init__(self, tasks: Tasks, workers: int, work: Callable[[str], Awaitable[None]]) -> None:
        self._tasks = tasks
        self._idle = workers
        self._work = work
        self._queued: OrderedDict[str, None] = OrderedDict()
        self._running: dict[str, bool] = {}
        """For each key, whether it must be done again afterwards."""

    def add(self, key: str) -> None:
        if key in self._running:
            self._running[key] = True
            return
        self._queued[key] = None
        if self._idle:
            self._idle -= 1
            self._tasks.spawn(self._run())

    async def _run(self) -> None:
        try:
            while self._queued:
                await self._do(self._queued.popitem(last=False)[0])
        finally:
            self._idle += 1

    async def _do(self, key: str) -> None:
        self._running[key] = False
        try:
            await self._work(key)
        except (Refused, StoreUnavailable):
            self._running[key] = False
            asyncio.get_running_loop().call_later(_RETRY_S, self.add, key)
        finally:
            if self._running.pop(key):
                self._queued[key] = None
