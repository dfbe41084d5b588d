"""Starts a stack's processes, keeps them running, and stops them in order."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from roundtrip.mesh.membership import ADMIN, GATEWAY, SERVICES
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.stack.data_dir import DataDir
from roundtrip.tools.stack.network import Ports
from roundtrip.tools.stack.process import ManagedProcess
from roundtrip.tools.stack.reaper import Reaper
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.topology import NATS, Endpoints, Role, Topology, Via

_TRIM_LOGS_S = 10
_ADMIN_READY_S = 45


class Stack:
    """A context manager, entered once every process is ready. Raises CannotRun.

        with Stack(StackSettings(data=path, web_port=0)) as stack:
            stack.process("engine").restart()

    It watches from threads, so it serves plain and asynchronous programs alike.
    """

    def __init__(
        self,
        settings: StackSettings,
        services: Sequence[str] = SERVICES,
        report: Callable[[str], None] = lambda _line: None,
        via: Via | None = None,
        python: str = sys.executable,
    ) -> None:
        """With another installation's `python`, the services are that installation's."""
        self.settings = settings
        self.data_dir = DataDir(settings.data)
        self.processes: list[ManagedProcess] = []
        self.nats_url = ""
        self.lan: Endpoints | None = None
        self._services = services
        self._report = report
        self._via = via
        self._python = python
        self._cleanup = contextlib.ExitStack()
        self._running = False
        self._given_up: set[ManagedProcess] = set()
        self._run_file_lock = threading.Lock()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as cleanup:
            try:
                self._start(cleanup)
            except OSError as error:
                raise CannotRun(f"Cannot start in {self.data_dir.path}: {error}") from None
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def web(self) -> str:
        """The first gateway's page."""
        return self.process(GATEWAY).role.web

    @property
    def grpc(self) -> str:
        """The first gateway's gRPC address."""
        return self.process(GATEWAY).role.address

    @property
    def gateways(self) -> list[str]:
        """Every gateway's gRPC address."""
        return [process.role.address for process in self.replicas(GATEWAY)]

    @property
    def admin(self) -> Role | None:
        """The first admin replica, unless there is none or it could not start."""
        running = (each.role for each in self.replicas(ADMIN) if each not in self._given_up)
        return next(running, None)

    @property
    def admin_key_file(self) -> Path:
        return self.settings.admin_key_file or self.data_dir.admin_key_file()

    def replicas(self, service: str) -> list[ManagedProcess]:
        """The processes of a service, or of `nats`."""
        return [process for process in self.processes if process.role.service == service]

    def process(self, service: str, replica: int = 0) -> ManagedProcess:
        return self.replicas(service)[replica]

    def await_ready(self) -> None:
        """Waits for every process that is not stopped."""
        for process in self.processes:
            if not process.stopped:
                process.await_ready()

    def stop_all(self, number: int = signal.SIGTERM) -> None:
        """Ends the services, and then NATS, which they need in order to hand over."""
        nats = self.replicas(NATS)
        for processes in ([each for each in self.processes if each not in nats], nats):
            for process in processes:
                process.stop(number, wait=False)
            for process in processes:
                process.await_end()

    def start_all(self) -> None:
        """Starts all that is stopped, and waits until it is ready."""
        starting: list[ManagedProcess] = []

        def check() -> None:
            for process in starting:
                if process.role.service != ADMIN:
                    process.check_startup()

        stopped = [process for process in self.processes if process.stopped]
        nats = [process for process in stopped if process.role.service == NATS]
        for processes in (nats, [each for each in stopped if each not in nats]):
            for process in processes:
                process.start()
                starting.append(process)
            for process in processes:
                if process.role.service == ADMIN:
                    self._await_admin(process)
                else:
                    process.await_ready(check)

    def _await_admin(self, process: ManagedProcess) -> None:
        """People can play without it."""
        self._given_up.discard(process)
        try:
            process.await_ready(process.check_startup, _ADMIN_READY_S)
        except CannotRun as failure:
            self._report(f"{failure}. Going on without it.")
            if process.has_failed:
                process.stop()
                self._given_up.add(process)

    def _start(self, cleanup: contextlib.ExitStack) -> None:
        lock = self.data_dir.lock()
        cleanup.callback(os.close, lock)
        self.data_dir.remove_run_file()
        ports = cleanup.enter_context(contextlib.closing(Ports()))
        topology = Topology(
            self.settings,
            self._services,
            self.data_dir,
            ports,
            self._report,
            self._via,
            self._python,
        )
        ports.release_to_servers()
        self.nats_url, self.lan = topology.nats_url, topology.lan
        reaper = cleanup.enter_context(contextlib.closing(Reaper(lock)))
        self.processes = [
            ManagedProcess(role, self.data_dir.logs, reaper.group, self._started)
            for role in topology.roles
        ]
        cleanup.callback(self.stop_all)
        self.start_all()

        stopped = threading.Event()
        cleanup.callback(stopped.set)
        threading.Thread(target=self._trim_logs, args=[stopped], daemon=True).start()
        cleanup.callback(self._set_running, False)
        self._set_running(True)

    def _trim_logs(self, stopped: threading.Event) -> None:
        while not stopped.wait(_TRIM_LOGS_S):
            for process in self.processes:
                process.trim_log()

    def _started(self, role: Role, cause: str) -> None:
        # Neither a full disk nor a closed terminal may end the thread that restarts a process.
        with self._run_file_lock:
            with contextlib.suppress(OSError):
                if self._running:
                    self._write_run_file()
            with contextlib.suppress(OSError):
                if self._running and cause:
                    self._report(f"{role.name} {cause} and was started again.")

    def _set_running(self, running: bool) -> None:
        with self._run_file_lock:
            self._running = running
            if running:
                self._write_run_file()
            else:
                self.data_dir.remove_run_file()

    def _write_run_file(self) -> None:
        processes = [
            {"service": process.role.service, "pid": process.pid, "metrics": process.role.metrics}
            | ({"web": process.role.web, "grpc": process.role.address} if process.role.web else {})
            for process in self.processes
            if process not in self._given_up
        ]
        endpoints = {"web": self.web, "grpc": self.grpc} if self.replicas(GATEWAY) else {}
        if admin := self.admin:
            key_file = str(self.admin_key_file.absolute())
            endpoints |= {
                "admin": admin.console,
                "admin_grpc": admin.address,
                "admin_key_file": key_file,
            }
        # The address of somebody else's NATS may hold a password.
        nats = {"nats": self.nats_url} if self.settings.runs_nats else {}
        self.data_dir.write_run_file({**endpoints, **nats, "processes": processes})
