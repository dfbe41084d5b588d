"""Simulated time, and the machines that run on it.

One event loop serves every replica. Each call belongs to the machine that scheduled it, so a
replica can be frozen, starved, killed or given a wrong clock without knowing. Calls run in order
of time and then of arrival, which is what makes a run repeatable.
"""

import asyncio
import contextlib
import heapq
import itertools
import zlib
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from random import Random
from typing import Any, TypeVar
from unittest.mock import patch

Result = TypeVar("Result")


class Violation(Exception):
    """An invariant was broken."""


class Call:
    __slots__ = ("arguments", "function", "machine")

    def __init__(
        self, machine: "Machine", function: Callable[..., object], arguments: tuple[Any, ...]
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
        self.machines: list[Machine] = []
        self.running = self.outside = Machine(self, "")
        """`outside` runs all that is not a replica, and nothing ever happens to it."""
        self.ready: deque[Call] = deque()
        self.loop = _EventLoop(self)
        self._tracer = tracer
        self._queue: list[tuple[float, int, Call]] = []
        self._arrivals = itertools.count()
        self._violation: str | None = None

    def after(
        self,
        delay_s: float,
        function: Callable[..., object],
        *arguments: Any,
        on: "Machine | None" = None,
    ) -> Call:
        call = Call(on or self.outside, function, arguments)
        heapq.heappush(self._queue, (self.now + delay_s, next(self._arrivals), call))
        return call

    def run_until(self, end: float) -> None:
        """Raises Violation."""
        self.loop.enter(self._run, end)
        if self._violation:
            raise Violation(self._violation)
        self.now = end

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Runs a coroutine to its end, in which no wait takes real time."""
        task: asyncio.Task[Result] = self.loop.create_task(work)
        while not task.done():
            if not (self.ready or self._queue):
                raise Violation("everything is waiting for ever")
            self.run_until(self.now + 1)
        return task.result()

    def close(self) -> None:
        for machine in self.machines:
            self.loop.enter(machine.close_tasks)
        self.loop.close()

    def trace(self, text: str) -> None:
        self.digest = zlib.crc32(text.encode(), self.digest ^ int(self.now * 10_000))
        if self._tracer:
            self._tracer(f"{self.now:9.4f} {text}")

    def fail(self, text: str) -> None:
        """Ends the run. It does not raise, since the logic under test might catch that."""
        self._violation = self._violation or text

    def _run(self, end: float) -> None:
        ready, queue = self.ready, self._queue
        while not self._violation:
            if ready:
                call = ready.popleft()
            elif queue and queue[0][0] <= end:
                self.now, _, call = heapq.heappop(queue)
            else:
                break
            if call.function is None:
                continue
            if call.machine.holds:
                call.machine.backlog.append(call)
            else:
                self.running = call.machine
                call.function(*call.arguments)
        self.running = self.outside


class Machine:
    def __init__(
        self, scheduler: Scheduler, name: str, offset_s: float = 0, rate: float = 1
    ) -> None:
        self.name = name
        self.rate = rate
        self.holds = 0
        """How many faults are keeping its calls in the backlog."""
        self.backlog: deque[Call] = deque()
        self.tasks: dict[asyncio.Task[Any], None] = {}
        self._freezes = 0
        self._scheduler = scheduler
        self._offset_s = offset_s
        scheduler.machines.append(self)

    @property
    def is_frozen(self) -> bool:
        return self._freezes > 0

    def time(self) -> float:
        return self._offset_s + self._scheduler.now * self.rate

    def perform(self, function: Callable[..., object], *arguments: Any) -> None:
        """Runs a function here, from within the event loop: now, when it can, or never."""
        scheduler = self._scheduler
        if self.holds:
            self.backlog.append(Call(self, function, arguments))
        else:
            before, scheduler.running = scheduler.running, self
            function(*arguments)
            scheduler.running = before

    def freeze(self, for_s: float) -> None:
        self.holds += 1
        self._freezes += 1
        self._scheduler.after(for_s, self._thaw)

    def starve(self, turns_s: Iterator[float]) -> None:
        """Each turn of its loop takes the next of these times. What one schedules waits for it."""
        self.holds += 1
        self._wait_for_turn(turns_s)

    def kill(self) -> None:
        self.holds += 1
        self.backlog = deque(maxlen=0)
        self._scheduler.after(0, self.close_tasks)

    def close_tasks(self) -> None:
        """Or their `finally` blocks would run whenever the garbage collector chose."""
        self._scheduler.running = self
        while self.tasks:
            self.tasks.popitem()[0].get_coro().close()

    def _thaw(self) -> None:
        self._freezes -= 1
        self._release()

    def _release(self) -> None:
        self.holds -= 1
        if not self.holds:
            self._scheduler.ready.extend(self.backlog)
            self.backlog.clear()

    def _wait_for_turn(self, turns_s: Iterator[float]) -> None:
        if (turn_s := next(turns_s, None)) is None:
            self._release()
        else:
            self._scheduler.after(turn_s, self._turn, turns_s)

    def _turn(self, turns_s: Iterator[float]) -> None:
        for _ in range(0 if self.is_frozen else len(self.backlog)):
            call, self._scheduler.running = self.backlog.popleft(), self
            if call.function:
                call.function(*call.arguments)
        self._wait_for_turn(turns_s)


class _EventLoop(asyncio.SelectorEventLoop):
    """Hands every call to the scheduler, as one of the machine that is running."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self._scheduler = scheduler

    def enter(self, function: Callable[..., None], *arguments: Any) -> None:
        """Calls a function with this as the running loop."""
        errors: list[Exception] = []

        def call() -> None:
            try:
                function(*arguments)
            except Exception as error:
                errors.append(error)

        super().call_soon(call)
        self.stop()
        self.run_forever()
        if errors:
            raise errors[0]

    def time(self) -> float:
        return self._scheduler.running.time()

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        call = Call(self._scheduler.running, callback, args)
        self._scheduler.ready.append(call)
        return call

    def call_later(self, delay: float, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        if delay <= 0:
            return self.call_soon(callback, *args)
        machine = self._scheduler.running
        return self._scheduler.after(delay / machine.rate, callback, *args, on=machine)

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        return self.call_later(when - self.time(), callback, *args)

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        task, tasks = asyncio.Task(coro, loop=self, **options), self._scheduler.running.tasks
        tasks[task] = None
        task.add_done_callback(lambda done: tasks.pop(done, None))
        return task

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        """Only the garbage collector calls this, about the tasks of a machine that was killed."""


@contextlib.contextmanager
def seeded(random: Random) -> Iterator[None]:
    """Has the services draw their ids, codes, dice and pauses from this generator."""
    with (
        patch("secrets.choice", random.choice),
        patch("secrets.token_bytes", random.randbytes),
        patch("random.uniform", random.uniform),
    ):
        yield


def run_on_simulated_time(work: Coroutine[Any, Any, Result], seed: int = 0) -> Result:
    """As `asyncio.run`."""
    with seeded(Random(seed)), contextlib.closing(Scheduler()) as scheduler:
        return scheduler.run(work)
