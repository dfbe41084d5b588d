"""Background tasks, at most one for each key. A later round retries whatever fails."""

import asyncio
from collections.abc import Awaitable, Callable, Collection

import structlog

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.runtime.tasks import Tasks

log = structlog.get_logger()

_MAX_CONCURRENT = 32
_MOST_KEYS = 4096


class KeyedTasks:
    def __init__(self, tasks: Tasks) -> None:
        self.busy: set[str] = set()
        self._tasks = tasks
        self._semaphore = asyncio.Semaphore(_MAX_CONCURRENT)

    def start(self, keys: Collection[str], work: Callable[[], Awaitable[object]]) -> None:
        """Does nothing while one of the keys is being worked on, or too many are."""
        if len(self.busy) < _MOST_KEYS and self.busy.isdisjoint(keys):
            self.busy.update(keys)
            self._tasks.spawn(self._run(keys, work))

    async def _run(self, keys: Collection[str], work: Callable[[], Awaitable[object]]) -> None:
        try:
            async with self._semaphore:
                await work()
        except (Conflict, StoreUnavailable, Refused) as error:
            log.debug("background work was postponed", cause=repr(error))
        finally:
            self.busy.difference_update(keys)
