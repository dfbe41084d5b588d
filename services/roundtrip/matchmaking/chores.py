"""Background work on keys. Whatever fails is found again on a later round."""

import asyncio
from collections.abc import Awaitable, Callable, Collection

import structlog

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.runtime.tasks import Tasks

log = structlog.get_logger()

_MOST_AT_ONCE = 32
_MOST_KEYS = 4096


class Chores:
    def __init__(self, tasks: Tasks) -> None:
        self.busy: set[str] = set()
        self._tasks = tasks
        self._slots = asyncio.Semaphore(_MOST_AT_ONCE)

    def start(self, keys: Collection[str], work: Callable[[], Awaitable[object]]) -> None:
        """Does nothing while one of the keys is being worked on, or too many are."""
        if len(self.busy) < _MOST_KEYS and self.busy.isdisjoint(keys):
            self.busy.update(keys)
            self._tasks.spawn(self._run(keys, work))

    async def _run(self, keys: Collection[str], work: Callable[[], Awaitable[object]]) -> None:
        try:
            async with self._slots:
                await work()
        except (Conflict, StoreUnavailable, Refused) as error:
            log.debug("background work was put off", cause=repr(error))
        finally:
            self.busy.difference_update(keys)
