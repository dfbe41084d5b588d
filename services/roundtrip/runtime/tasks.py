"""Background work that is neither lost to the garbage collector nor silent when it fails."""

import asyncio
from collections.abc import Coroutine
from typing import Any

import structlog

from roundtrip.runtime.metrics import INTERNAL_ERRORS

log = structlog.get_logger()


class Tasks:
    def __init__(self) -> None:
        self._running: dict[asyncio.Task[None], None] = {}

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running[task] = None
        task.add_done_callback(self._finish)
        return task

    async def cancel(self) -> None:
        # A library can swallow a cancellation that meets its own answer, so once is not enough.
        while tasks := list(self._running):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.05)

    def _finish(self, task: asyncio.Task[None]) -> None:
        del self._running[task]
        if not task.cancelled() and (error := task.exception()):
            INTERNAL_ERRORS.inc()
            log.error("background task failed", exc_info=error)
