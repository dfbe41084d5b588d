"""Starts a stack's processes, keeps them running, and stops them in order."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Sequence
from typing import Self

from roundtrip.mesh.membership import GATEWAY, SERVICES
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.stack.folder import Folder
from roundtrip.tools.stack.guard import Guard
from roundtrip.tools.stack.layout import NATS, Entrance, Layout
from roundtrip.tools.stack.member import Member, describe_exit
from roundtrip.tools.stack.network import Ports
from roundtrip.tools.stack.settings import StackSettings

_TRIM_LOGS_S = 10


class Stack:
    """A context manager, entered once every process is ready. Raises CannotRun.

        with Stack(StackSettings(data=folder, web_port=0)) as stack:
            with stack.member("engine").down():
                ...

    It watches from threads, so it serves plain and asynchronous programs alike.
    """

    def __init__(
        self,
        settings: StackSettings,
        services: Sequence[str] = SERVICES,
        report: Callable[[str], None] = lambda _line: None,
    ) -> None:
        self.settings = settings
        self.folder = Folder(settings.data)
        self.members: list[Member] = []
        self.nats_url = ""
        self.lan: Entrance | None = None
        self._services = services
        self._report = report
        self._cleanup = contextlib.ExitStack()
        self._running = False
        self._publishing = threading.Lock()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as cleanup:
            try:
                self._start(cleanup)
            except OSError as error:
                raise CannotRun(f"Cannot start in {self.folder.path}: {error}") from None
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def web(self) -> str:
        """The first gateway's page."""
        return self.member(GATEWAY).role.web

    @property
    def grpc(self) -> str:
        """The first gateway's gRPC address."""
        return self.member(GATEWAY).role.address

    @property
    def gateways(self) -> list[str]:
        """Every gateway's gRPC address."""
        return [member.role.address for member in self.replicas(GATEWAY)]

    def replicas(self, service: str) -> list[Member]:
        """The processes of a service, or of `nats`."""
        return [member for member in self.members if member.role.service == service]

    def member(self, service: str, replica: int = 0) -> Member:
        return self.replicas(service)[replica]

    def await_ready(self) -> None:
        """Waits for every process that is not held down."""
        for member in self.members:
            if not member.held:
                member.await_ready()

    def hold_all(self, number: int = signal.SIGTERM) -> None:
        """Ends the services, and then NATS, which they need in order to hand over."""
        nats = self.replicas(NATS)
        for members in ([each for each in self.members if each not in nats], nats):
            for member in members:
                member.hold(number, wait=False)
            for member in members:
                member.await_end()

    def start_all(self) -> None:
        """Starts all that is held down, and waits until it is ready."""
        starting: list[Member] = []

        def check() -> None:
            for member in starting:
                member.check_first_life()

        held = [member for member in self.members if member.held]
        nats = [member for member in held if member.role.service == NATS]
        for members in (nats, [each for each in held if each not in nats]):
            for member in members:
                member.start()
                starting.append(member)
            for member in members:
                member.await_ready(check)

    def _start(self, cleanup: contextlib.ExitStack) -> None:
        lock = self.folder.lock()
        cleanup.callback(os.close, lock)
        self.folder.withdraw()
        ports = cleanup.enter_context(contextlib.closing(Ports()))
        layout = Layout(self.settings, self._services, self.folder, ports, self._report)
        ports.hand_over()
        self.nats_url, self.lan = layout.nats_url, layout.lan
        guard = cleanup.enter_context(contextlib.closing(Guard(lock)))
        self.members = [
            Member(role, self.folder.logs, guard.group, self._started) for role in layout.roles
        ]
        cleanup.callback(self.hold_all)
        self.start_all()

        stopped = threading.Event()
        cleanup.callback(stopped.set)
        threading.Thread(target=self._trim_logs, args=[stopped], daemon=True).start()
        cleanup.callback(self._set_running, False)
        self._set_running(True)

    def _trim_logs(self, stopped: threading.Event) -> None:
        while not stopped.wait(_TRIM_LOGS_S):
            for member in self.members:
                member.trim_log()

    def _started(self, member: Member, status: int | None) -> None:
        # Neither a full disk nor a closed terminal may end the thread that restarts a process.
        with self._publishing, contextlib.suppress(OSError):
            if self._running:
                self._publish()
                if status is not None:
                    cause = describe_exit(status)
                    self._report(f"{member.role.name} ended ({cause}) and was started again.")

    def _set_running(self, running: bool) -> None:
        with self._publishing:
            self._running = running
            if running:
                self._publish()
            else:
                self.folder.withdraw()

    def _publish(self) -> None:
        processes = [
            {"service": member.role.service, "pid": member.pid, "metrics": member.role.metrics}
            | ({"web": member.role.web, "grpc": member.role.address} if member.role.web else {})
            for member in self.members
        ]
        entrance = {"web": self.web, "grpc": self.grpc} if self.replicas(GATEWAY) else {}
        # The address of somebody else's NATS may hold a password.
        nats = {"nats": self.nats_url} if self.settings.runs_nats else {}
        self.folder.publish({**entrance, **nats, "processes": processes})
