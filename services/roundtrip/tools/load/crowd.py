"""The generator's processes. Each plays its share of the rooms, and answers its cues."""

import asyncio
import contextlib
import gc
import multiprocessing
import signal
import time
from collections.abc import Sequence
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import Any

import uvloop

from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.load.load import Load, Target
from roundtrip.tools.load.room import PATIENCE_S, Hall, Room
from roundtrip.tools.load.tally import Tally, Window, total

_REPLY_S = 4 * PATIENCE_S


class _Cue(Enum):
    REPORT = auto()
    BEGIN = auto()
    OPEN_WINDOW = auto()
    CLOSE_WINDOW = auto()
    FINISH = auto()


class Crowd:
    """Starts to fill the rooms at once. Its methods raise CannotRun if a process has failed."""

    def __init__(self, load: Load, targets: Sequence[Target]) -> None:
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

    def report(self) -> Tally:
        return total(self._cue(_Cue.REPORT))

    def begin(self) -> None:
        self._cue(_Cue.BEGIN)

    def open_window(self) -> None:
        self._cue(_Cue.OPEN_WINDOW)

    def close_window(self) -> Window:
        window = Window()
        for share in self._cue(_Cue.CLOSE_WINDOW):
            window.add(share)
        return window

    def finish(self) -> Tally:
        """Sees the moves in flight through. The players stay connected."""
        return total(self._cue(_Cue.FINISH))

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.join()
        for pipe in self._pipes:
            pipe.close()

    def _cue(self, cue: _Cue) -> list[Any]:
        with contextlib.suppress(EOFError, OSError):
            for pipe in self._pipes:
                pipe.send(cue)
            if all(pipe.poll(_REPLY_S) for pipe in self._pipes):
                return [pipe.recv() for pipe in self._pipes]
        raise CannotRun("A process of the load generator has failed.")


def _work(pipe: Connection, load: Load, targets: Sequence[Target], share: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the process that gives the cues.
    # A pause of the generator's would be counted against the servers.
    gc.set_threshold(100_000)
    uvloop.run(_follow_cues(pipe, Hall(load), targets, share))


async def _follow_cues(pipe: Connection, hall: Hall, targets: Sequence[Target], share: int) -> None:
    indexes = range(share, hall.load.rooms, hall.load.processes)
    rooms = [Room(hall, targets[index % len(targets)], index) for index in indexes]
    playing = asyncio.gather(*(room.run() for room in rooms))
    opened_cpu_s = 0.0
    with contextlib.suppress(EOFError, ConnectionError):
        while cue := await asyncio.to_thread(pipe.recv):
            reply: Tally | Window | None = hall.tally
            match cue:
                case _Cue.BEGIN:
                    hall.began_at = time.monotonic()
                case _Cue.OPEN_WINDOW:
                    hall.window, opened_cpu_s = Window(), time.process_time()
                case _Cue.CLOSE_WINDOW if hall.window:
                    hall.window.cpu_s.append(time.process_time() - opened_cpu_s)
                    for room in rooms:
                        room.record_overdue()
                    reply, hall.window = hall.window, None
                case _Cue.FINISH:
                    hall.is_closing = True
            if cue in (_Cue.BEGIN, _Cue.FINISH):
                for room in rooms:
                    room.notice()
            if cue is _Cue.FINISH or playing.done():
                await playing
            pipe.send(reply)
