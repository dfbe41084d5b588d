"""The generator's processes. Each plays its share of the rooms, and is called over a pipe."""

import asyncio
import contextlib
import gc
import multiprocessing
import signal
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any, Literal

import uvloop

from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.load.config import LoadConfig, Target
from roundtrip.tools.load.room import TIMEOUT_S, LoadRoom, WorkerState
from roundtrip.tools.load.stats import Counters, Window, total

_REPLY_S = 4 * TIMEOUT_S
_Method = Literal["report", "begin", "open_window", "close_window", "finish"]


class WorkerPool:
    """Starts to fill the rooms at once. Its methods raise CannotRun if a process has failed."""

    def __init__(self, load: LoadConfig, targets: Sequence[Target]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipes = []
        self._processes = []
        for share in range(load.processes):
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(theirs, load, targets, share))
            process.start()
            theirs.close()
            self._pipes.append(ours)
            self._processes.append(process)

    def report(self) -> Counters:
        return total(Counters(), self._call("report"))

    def begin(self) -> None:
        self._call("begin")

    def open_window(self) -> None:
        self._call("open_window")

    def close_window(self) -> Window:
        return total(Window(), self._call("close_window"))

    def finish(self) -> Counters:
        """Waits for the moves in flight. The players stay connected."""
        return total(Counters(), self._call("finish"))

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.join()
        for pipe in self._pipes:
            pipe.close()

    def _call(self, method: _Method) -> list[Any]:
        with contextlib.suppress(EOFError, OSError):
            for pipe in self._pipes:
                pipe.send(method)
            if all(pipe.poll(_REPLY_S) for pipe in self._pipes):
                return [pipe.recv() for pipe in self._pipes]
        raise CannotRun("A process of the load generator has failed.")


def _work(pipe: Connection, load: LoadConfig, targets: Sequence[Target], share: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent process.
    # A pause of the generator's would be counted against the servers.
    gc.set_threshold(100_000)
    uvloop.run(_serve(pipe, WorkerState(load), targets, share))


async def _serve(
    pipe: Connection, worker: WorkerState, targets: Sequence[Target], share: int
) -> None:
    indexes = range(share, worker.load.rooms, worker.load.processes)
    rooms = [LoadRoom(worker, targets[index % len(targets)], index) for index in indexes]
    playing = asyncio.gather(*(room.run() for room in rooms))
    opened_cpu_s = 0.0
    with contextlib.suppress(EOFError, ConnectionError):
        while method := await asyncio.to_thread(pipe.recv):
            reply: Counters | Window | None = worker.counters
            match method:
                case "begin":
                    worker.began_at = time.monotonic()
                case "open_window":
                    worker.window, opened_cpu_s = Window(), time.process_time()
                case "close_window" if worker.window:
                    worker.window.cpu_s.append(time.process_time() - opened_cpu_s)
                    for room in rooms:
                        room.record_overdue()
                    reply, worker.window = worker.window, None
                case "finish":
                    worker.is_stopping = True
            if method in ("begin", "finish"):
                for room in rooms:
                    room.notify()
            if method == "finish" or playing.done():
                await playing
            pipe.send(reply)
