"""One process of a stack, which is started again whenever it ends or hangs."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path

from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.stack.health import PROBE_EVERY_S, Watchdog, is_ready
from roundtrip.tools.stack.topology import Role

READY_S = 90.0
MOST_LOG_BYTES = 16 * 1024 * 1024
_STOP_S = 10.0
_POLL_S = 0.1
_STEADY_S = 2.0
_FIRST_BACKOFF_S = 0.05
_LONGEST_BACKOFF_S = 5.0


class ManagedProcess:
    """Any thread may call these methods. Those that wait belong in `asyncio.to_thread`."""

    def __init__(
        self, role: Role, logs: Path, group: int, started: Callable[[Role, str], None]
    ) -> None:
        """`started` hears of each new process, with what became of the one before, if it failed."""
        self.role = role
        self.log = logs / f"{role.name}.log"
        self._group = group
        self._started = started
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = threading.Event()
        self._stopped.set()
        self._watcher: threading.Thread | None = None
        self._last_exit: int | None = None
        self._frozen: subprocess.Popen[bytes] | None = None
        self._fault = ""

    @property
    def pid(self) -> int:
        """Of its latest process."""
        return self._process.pid if self._process else 0

    @property
    def stopped(self) -> bool:
        return self._stopped.is_set()

    @property
    def has_failed(self) -> bool:
        """Whether it has ended since `start`."""
        return self._last_exit is not None

    def start(self) -> None:
        """Starts a process that is new or was stopped, without waiting until it is ready."""
        if not self.stopped:
            return
        self.await_end()
        with self._lock:
            self._stopped.clear()
            self._last_exit = None
            process = self._spawn()
            self._watcher = threading.Thread(target=self._watch, args=[process], daemon=True)
            self._watcher.start()
        self._started(self.role, "")

    def kill(self, number: int = signal.SIGKILL) -> None:
        """Ends the process, which comes back as after any death."""
        if process := self._process:
            _end(process, number)
            _await(process)

    def stop(self, number: int = signal.SIGKILL, wait: bool = True) -> None:
        """Ends the process, and keeps it stopped until `start`."""
        with self._lock:
            self._stopped.set()
            if self._process:
                _end(self._process, number)
        if wait:
            self.await_end()

    def await_end(self) -> None:
        """Waits for a process that is stopped to end, and kills it if it takes too long."""
        if self._process:
            _await(self._process)
        if self._watcher:
            self._watcher.join()

    def restart(self, number: int = signal.SIGKILL) -> None:
        """Ends the process, and waits until the next one is ready."""
        self.stop(number)
        self.start()
        self.await_ready()

    def freeze(self) -> None:
        """Until `thaw`, the process is not restarted for hanging."""
        self._frozen = self._process
        if self._process:
            self._process.send_signal(signal.SIGSTOP)
            # The signal takes a moment to stop every thread.
            with contextlib.suppress(ChildProcessError):
                os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def thaw(self) -> None:
        self._frozen = None
        if self._process:
            self._process.send_signal(signal.SIGCONT)

    def is_ready(self) -> bool:
        return is_ready(self.role)

    def await_ready(
        self, check: Callable[[], None] = lambda: None, most_s: float = READY_S
    ) -> None:
        """`check` is called between probes, and may raise. Raises CannotRun after `most_s`."""
        deadline = time.monotonic() + most_s
        while not self.is_ready():
            check()
            if time.monotonic() > deadline:
                raise CannotRun(f"{self.role.name} was not ready in {most_s:g} s: see {self.log}")
            time.sleep(_POLL_S)

    def check_startup(self) -> None:
        """At start-up a death means bad settings or a broken store, which no restart mends."""
        if self._last_exit is not None:
            lines = self.log.read_bytes()[-2000:].decode(errors="replace").strip().splitlines()
            cause = lines[-1] if lines else describe_exit(self._last_exit)
            raise CannotRun(f"{self.role.name} could not start: {cause} (see {self.log})")

    def trim_log(self) -> None:
        """Keeps a log and the one before it. The process appends, so it follows the cut."""
        with contextlib.suppress(OSError):
            if self.log.stat().st_size > MOST_LOG_BYTES:
                shutil.copyfile(self.log, self.log.with_suffix(".old.log"))
                self.log.write_bytes(b"")

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self.role.command,
                env=self.role.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=self._group,
            )
        self._fault = ""
        threading.Thread(target=self._end_if_hung, args=[self._process], daemon=True).start()
        return self._process

    def _end_if_hung(self, process: subprocess.Popen[bytes]) -> None:
        watchdog = Watchdog(self.role, self.log.parent)
        while not self._stopped.wait(PROBE_EVERY_S) and process.returncode is None:
            fault = watchdog.probe()
            if self._frozen is process:
                watchdog.excuse()
            elif fault and process.returncode is None and not self.stopped:
                self._fault = fault
                process.kill()
                return

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        backoff = _FIRST_BACKOFF_S
        while True:
            began = time.monotonic()
            status = self._last_exit = process.wait()
            cause = self._fault or f"ended ({describe_exit(status)})"
            steady = time.monotonic() - began > _STEADY_S
            backoff = _FIRST_BACKOFF_S if steady else min(backoff * 2, _LONGEST_BACKOFF_S)
            self._stopped.wait(backoff)
            with self._lock:
                if self.stopped:
                    return
                try:
                    process = self._spawn()
                except OSError:
                    continue  # The machine is short of something: try again after a longer backoff.
            self._started(self.role, cause)


def describe_exit(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"


def _end(process: subprocess.Popen[bytes], number: int) -> None:
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)


def _await(process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(_STOP_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
