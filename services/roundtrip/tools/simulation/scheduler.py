"""Simulated time, and the machines that run on it.

Each replica has an event loop of its own, so it can be frozen, killed or given a wrong clock
without knowing. All of them take their turns from one queue, ordered by time and then by arrival,
which is what makes a run repeatable.
"""

import asyncio
import heapq
import itertools
import zlib
from collections.abc import Callable
from typing import Any, cast


class Violation(Exception):
    """An invariant was broken."""


class _Call:
    __slots__ = ("arguments", "function", "machine")

    def __init__(
        self, machine: "Machine | None", function: Callable[..., object], arguments: tuple[Any, ...]
    ) -> None:
        self.machine = machine
        self.function: Callable[..., object] | None = function
        self.arguments = arguments

    def cancel(self) -> None:
        self.function = None


class Scheduler:
    def __init__(self, tracer: Callable[[str], None] | None = None) -> None:
        """`tracer` is given each line of the trace."""
        self.now = 0.0
        self.digest = 0
        """Of the trace so far."""
        self.running: Machine | None = None
        self._tracer = tracer
        self._queue: list[tuple[float, int, _Call]] = []
        self._arrivals = itertools.count()
        self._violation: str | None = None

    def after(
        self,
        delay_s: float,
        function: Callable[..., object],
        *arguments: Any,
        on: "Machine | None" = None,
    ) -> _Call:
        call = _Call(on, function, arguments)
        heapq.heappush(self._queue, (self.now + delay_s, next(self._arrivals), call))
        return call

    def run_until(self, end: float) -> None:
        """Raises Violation."""
        queue = self._queue
        try:
            while queue and queue[0][0] <= end and not self._violation:
                self.now, _, call = heapq.heappop(queue)
                if call.function is None:
                    continue
                if call.machine:
                    call.machine.perform(call.function, *call.arguments, call=call)
                else:
                    call.function(*call.arguments)
        finally:
            self.running = None
            asyncio.events._set_running_loop(None)
        if self._violation:
            raise Violation(self._violation)
        self.now = end

    def trace(self, text: str) -> None:
        line = f"{self.now:9.4f} {text}"
        self.digest = zlib.crc32(line.encode(), self.digest)
        if self._tracer:
            self._tracer(line)

    def fail(self, text: str) -> None:
        """Ends the run. It does not raise, since the logic under test might catch that."""
        self._violation = self._violation or text


class Machine:
    """As much of an event loop as timers and tasks need."""

    def __init__(
        self, scheduler: Scheduler, name: str, offset_s: float = 0, rate: float = 1
    ) -> None:
        self.name = name
        self.is_alive = True
        self.is_frozen = False
        self._as_loop = cast(asyncio.AbstractEventLoop, self)
        self._scheduler = scheduler
        self._offset_s = offset_s
        self._rate = rate
        self._backlog: list[_Call] = []
        self._tasks: dict[asyncio.Task[Any], None] = {}

    def perform(
        self, function: Callable[..., object], *arguments: Any, call: _Call | None = None
    ) -> None:
        """Runs a function here: now, on thawing, or never."""
        if self.is_frozen:
            self._backlog.append(call or _Call(self, function, arguments))
        elif self.is_alive:
            if self._scheduler.running is not self:
                self._scheduler.running = self
                asyncio.events._set_running_loop(self._as_loop)
            function(*arguments)

    def thaw(self) -> None:
        self.is_frozen = False
        backlog, self._backlog = self._backlog, []
        for call in backlog:
            if call.function:
                self.perform(call.function, *call.arguments)

    def kill(self) -> None:
        self.is_alive = self.is_frozen = False
        self._backlog.clear()
        # Or their `finally` blocks would run whenever the garbage collector chose.
        for task in self._tasks:
            task.get_coro().close()
        self._tasks.clear()

    def time(self) -> float:
        return self._offset_s + self._scheduler.now * self._rate

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> Any:
        return self._scheduler.after(0, callback, *args, on=self)

    def call_later(self, delay: float, callback: Any, *args: Any, context: Any = None) -> Any:
        return self._scheduler.after(max(0, delay) / self._rate, callback, *args, on=self)

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> Any:
        return self.call_later(when - self.time(), callback, *args)

    def create_future(self) -> asyncio.Future[Any]:
        return asyncio.Future(loop=self._as_loop)

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        task = asyncio.Task(coro, loop=self._as_loop, **options)
        self._tasks[task] = None
        task.add_done_callback(self._finish)
        return task

    def get_debug(self) -> bool:
        return False

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        """Only the garbage collector calls this, about the tasks of a machine that was killed."""

    def _finish(self, task: asyncio.Task[Any]) -> None:
        del self._tasks[task]
        if not task.cancelled() and (error := task.exception()):
            raise error
