"""The process in which reviews are worked out, so that they take no time from the bots."""

import asyncio
import os
import signal
import subprocess
import sys
from multiprocessing import Pipe

import structlog

from roundtrip.bots.review_service.job import Kind, SerializedReplay
from roundtrip.refusal import Refused
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import WorkerReply

log = structlog.get_logger()

NICENESS = 10
"""Above the bot runner's own. Against a busy process, it gets a tenth of a core, so the services
come first. At 19 it would get a seventieth, and other work on the machine would starve it."""
_PROGRAM = "roundtrip.bots.review_service.worker_main"
_ATTEMPTS = 2


class _Process:
    """Its methods block. `worker_main.py` is the other end."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        # The event loop's own way to start a process forks, which is not safe beside gRPC.
        with theirs:
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-m", _PROGRAM, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
            )
        os.setpriority(os.PRIO_PROCESS, self.popen.pid, os.nice(0) + NICENESS)

    def ask(self, kind: Kind, replay: SerializedReplay, most_cpu_s: float) -> WorkerReply:
        self._connection.send((kind, most_cpu_s, replay.board, len(replay.pages)))
        for page in replay.pages:
            self._connection.send_bytes(page)
        return WorkerReply.FromString(self._connection.recv_bytes())

    def wait(self) -> int:
        self.popen.communicate()
        return self.popen.returncode


class Worker:
    """Takes one job at a time. Its process starts with the first, and ends when none comes."""

    def __init__(
        self, tasks: Tasks, *, most_cpu_s: float = 180, most_s: float = 900, idle_s: float = 30
    ) -> None:
        """On a busy machine a job mostly waits for the CPU, so `most_s` is far the longer."""
        self._tasks = tasks
        self._most_cpu_s = most_cpu_s
        self._most_s = most_s
        self._idle_s = idle_s
        self._process: _Process | None = None
        self._idling: asyncio.Task[None] | None = None

    @property
    def pid(self) -> int | None:
        return self._process.popen.pid if self._process else None

    async def run(self, kind: Kind, replay: SerializedReplay) -> WorkerReply:
        """Raises Refused if no process can be started, or the machine is too busy for the job."""
        if self._idling:
            self._idling.cancel()
        try:
            async with asyncio.timeout(self._most_s):
                reply = await self._ask(kind, replay)
        except TimeoutError:
            await self.stop()
            log.warning("the review worker got too little CPU", seconds=self._most_s)
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE) from None
        except asyncio.CancelledError:
            await self.stop()
            raise
        self._idling = self._tasks.spawn(self._stop_when_idle())
        return reply

    async def stop(self) -> int | None:
        """Gives the process's exit status, if there was a process."""
        process, self._process = self._process, None
        if not process:
            return None
        process.popen.kill()
        return await asyncio.to_thread(process.wait)

    async def _ask(self, kind: Kind, replay: SerializedReplay) -> WorkerReply:
        for _ in range(_ATTEMPTS):
            process = self._process = self._process or await _start()
            try:
                return await asyncio.to_thread(process.ask, kind, replay, self._most_cpu_s)
            except (EOFError, OSError):
                status = await self.stop()
            if status == -signal.SIGPROF:
                return _failure(f"it took over {self._most_cpu_s:g} s of CPU")
            log.warning("the review worker died", status=status)
        return _failure(f"its worker died {_ATTEMPTS} times")

    async def _stop_when_idle(self) -> None:
        await asyncio.sleep(self._idle_s)
        await self.stop()


async def _start() -> _Process:
    try:
        return await asyncio.to_thread(_Process)
    except OSError as error:
        log.error("the review worker could not start", cause=str(error))
        raise Refused(codes.REFUSAL_CODE_UNAVAILABLE) from None


def _failure(cause: str) -> WorkerReply:
    return WorkerReply(refusal=codes.REFUSAL_CODE_REVIEW_FAILED, cause=cause)
