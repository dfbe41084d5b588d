"""Tells from outside whether a stack's process is ready, and whether it has hung."""

import contextlib
import http.client
import re
import time
from pathlib import Path
from urllib.parse import urlsplit

from roundtrip.bus.capacity import is_disk_full
from roundtrip.tools.stack.topology import NATS, Role

PROBE_EVERY_S = 2.0
HUNG_S = 15.0
"""A process that shows no progress at all for this long has hung. A slow one shows some."""
_HUNG_AT_START_S = 120.0
_PROBE_S = 4.0
# A thread serves the metrics even while the event loop is stuck, but only the loop counts these.
_HEARTBEATS = "roundtrip_loop_lag_seconds_count"
_STORE_FAILED = re.compile(rb"write error|not enabled")


def is_ready(role: Role) -> bool:
    if role.service == NATS:
        return _fetch(role, "/healthz")[0] == http.HTTPStatus.OK
    # This says what gRPC health says, and needs no certificate when the gateway has TLS.
    return bool(_metric(role, "roundtrip_ready"))


class Watchdog:
    """Of one process. The folder is on the disk of NATS's store."""

    def __init__(self, role: Role, folder: Path) -> None:
        self._role = role
        self._folder = folder
        self._has_started = False
        self._heartbeats = 0.0
        self._stuck_s = 0.0
        self._probed_at = time.monotonic()

    def probe(self) -> str:
        """Why the process must be restarted, if it must."""
        fault = self._probe_nats() if self._role.service == NATS else self._probe_service()
        self._probed_at = time.monotonic()
        return fault

    def excuse(self) -> None:
        self._stuck_s = 0.0

    def _probe_service(self) -> str:
        heartbeats = _metric(self._role, _HEARTBEATS)
        has_progressed = heartbeats > self._heartbeats
        self._heartbeats = max(heartbeats, self._heartbeats)
        self._has_started |= has_progressed
        return self._count(has_progressed)

    def _probe_nats(self) -> str:
        status, page = _fetch(self._role, "/healthz")
        self._has_started |= status == http.HTTPStatus.OK
        if status == http.HTTPStatus.OK:
            status, _ = _fetch(self._role, "/jsz")  # Only this hangs when JetStream does, in 2.9.
        # A node that has no leader, or is catching up, says so, and a restart would not help it.
        fault = self._count(has_progressed=bool(status))
        if self._has_started and _STORE_FAILED.search(page):
            fault = "could no longer write to its disk"
        # NATS never recovers from a failed write by itself, and cannot start on a full disk.
        return "" if is_disk_full(self._folder) else fault

    def _count(self, has_progressed: bool) -> str:
        # Any longer, and it was this process that stood still, as when a laptop sleeps.
        passed_s = min(time.monotonic() - self._probed_at, PROBE_EVERY_S + _PROBE_S)
        self._stuck_s = 0.0 if has_progressed else self._stuck_s + passed_s
        return "hung" if self._stuck_s > (HUNG_S if self._has_started else _HUNG_AT_START_S) else ""


def _metric(role: Role, name: str) -> float:
    _, page = _fetch(role, f"/metrics?name[]={name}")
    found = re.search(rf"(?m)^{name} (\S+)$", page.decode(errors="replace"))
    return float(found[1]) if found else 0.0


def _fetch(role: Role, path: str) -> tuple[int, bytes]:
    """The status and the page, or 0 if there is no answer."""
    connection = http.client.HTTPConnection(urlsplit(role.metrics).netloc, timeout=_PROBE_S)
    with contextlib.closing(connection):
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException):
            return 0, b""
