"""A stack restarts a process that hangs, and no other."""

import asyncio
import http.server
import itertools
import os
import signal
import threading
from dataclasses import replace

import pytest
from tests.fixtures.stacks import RunningStack, eventually

from roundtrip.tools.stack import health, process
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.topology import NATS, Role


async def test_a_hung_service_or_nats_is_restarted_unless_it_was_frozen(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "PROBE_EVERY_S", 0.2)
    said = []
    settings = StackSettings(data=tmp_path, replicas=2)
    with RunningStack(settings, ["clock"], said.append) as stack:
        nats, hung, frozen = stack.processes
        await asyncio.sleep(1)  # Each is probed, and seen to have started.
        monkeypatch.setattr(health, "HUNG_S", 2)
        monkeypatch.setattr(health, "_PROBE_S", 1)
        frozen.freeze()
        for each in (nats, hung):
            os.kill(each.pid, signal.SIGSTOP)
        await eventually(lambda: len(said) > 1)
        monkeypatch.undo()
        frozen.thaw()
        await asyncio.to_thread(stack.await_ready)
    assert sorted(said) == [f"{name} hung and was started again." for name in ("clock-1", "nats-1")]


@pytest.fixture
def faults(tmp_path, monkeypatch):
    """`faults(service, pages)`: what a watchdog says of each page, 5 s after the one before."""
    answers = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, page = (200, "{}") if self.path == "/jsz" else answers.pop(0)
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(page.encode())

    def faults(service, pages):
        answers.extend(pages)
        watchdog = health.Watchdog(replace(role, service=service), tmp_path)
        found = []
        for _ in pages:
            watchdog._probed_at -= 5
            found.append(watchdog.probe())
        return found

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        role = Role("", "", [], "", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield faults
        server.shutdown()


def heartbeats(*counts):
    return [(200, f"roundtrip_loop_lag_seconds_count {each}.0\n") for each in counts]


def test_a_stuck_loop_is_a_hang_but_a_slow_loop_or_start_is_not(faults):
    assert faults("engine", heartbeats(1, 1, 1, 1)) == ["", "", "", "hung"]
    assert not any(faults("engine", heartbeats(1, 1, 1, 2, 2, 2, 3)))
    assert not any(faults("engine", heartbeats(*itertools.repeat(0, 15))))


def test_nats_is_restarted_after_a_failed_write_once_its_disk_has_room(faults, monkeypatch):
    healthy, failed = (200, "ok"), (503, "stream write error: no space left on device")
    assert not any(faults(NATS, [healthy, *[(503, "no contact with a meta leader")] * 9]))
    assert faults(NATS, [healthy, failed]) == ["", "could no longer write to its disk"]
    monkeypatch.setattr(health, "is_disk_full", lambda _folder: True)
    assert not any(faults(NATS, [healthy, failed, failed]))
