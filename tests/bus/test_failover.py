"""When a replica leaves the NATS server that it uses, and when it stays."""

import asyncio
import contextlib
import signal
import subprocess
import time

import nats.errors
import pytest
from tests.fixtures.stacks import eventually
from tests.services.test_listeners import write_certificate

from roundtrip.bus import failover
from roundtrip.bus.connection import connect
from roundtrip.runtime.settings import Settings
from roundtrip.tools.stack.nats_server import find_nats_server
from roundtrip.tools.stack.network import Ports
from roundtrip.tools.stack.settings import StackSettings

LEAVE_S = (failover._PING_AFTER + failover._LEAVE_AFTER) * failover._ROUND_S


@contextlib.asynccontextmanager
async def two_servers(folder, *, tls=False):
    """Yields a client, and the servers by their ports."""
    program = StackSettings().nats_server or find_nats_server(print)
    cert, key = write_certificate(folder)
    flags = ["--tls", "--tlscert", cert, "--tlskey", key] if tls else []
    with contextlib.ExitStack() as cleanup:
        ports, servers = cleanup.enter_context(contextlib.closing(Ports())), {}
        for port in (ports.take(), ports.take()):
            ports.release_to_servers()
            command = [program, "-a", "127.0.0.1", "-p", str(port), *flags]
            servers[port] = cleanup.enter_context(start(command))
            cleanup.callback(servers[port].kill)
            await asyncio.to_thread(await_ready, servers[port])
        urls = ",".join(f"nats://127.0.0.1:{port}" for port in servers)
        client = await connect(Settings(nats=urls, nats_ca_file=cert if tls else None), "", 30, id)
        try:
            yield client, servers
        finally:
            await client.close()


def start(command):
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def await_ready(server):
    assert any("Server is ready" in line for line in server.stderr)


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
async def test_a_frozen_server_is_left_with_writes_unsent(tmp_path, monkeypatch, tls):
    monkeypatch.setattr(failover, "_GIVE_UP_AFTER", 1000)
    async with two_servers(tmp_path, tls=tls) as (client, servers):

        async def write():
            while True:
                with contextlib.suppress(nats.errors.OutboundBufferLimitError):
                    await client.publish("moves", bytes(100_000))
                await asyncio.sleep(0.005)

        frozen = client.connected_url.port
        servers[frozen].send_signal(signal.SIGSTOP)
        writing = asyncio.create_task(write())
        try:
            await eventually(lambda: client.is_connected and client.connected_url.port != frozen)
            await client.flush()
            assert not writing.done()
        finally:
            writing.cancel()
        assert client.stats["reconnects"] == 1
        assert LEAVE_S < 3

        # Nor does closing wait for a frozen server.
        servers[client.connected_url.port].send_signal(signal.SIGSTOP)
        await asyncio.wait_for(client.close(), 10)


async def test_neither_a_blocked_loop_nor_a_stall_of_every_server_is_a_reason_to_leave(tmp_path):
    async with two_servers(tmp_path) as (client, servers):
        for server in servers.values():
            server.send_signal(signal.SIGSTOP)
        await asyncio.sleep(LEAVE_S + 0.5)
        servers[client.connected_url.port].send_signal(signal.SIGCONT)
        await client.flush()
        for server in servers.values():
            server.send_signal(signal.SIGCONT)

        for _ in range(2):
            time.sleep(LEAVE_S / 2 + 0.2)  # noqa: ASYNC251
            await asyncio.sleep(0)
        await client.flush()
        assert client.stats["reconnects"] == 0
