"""`make check-nats`: every release of nats-server that Debian has and the services accept."""

import functools
import signal
import subprocess
import sys

import nats
import pytest
from nats.js.api import StreamConfig
from tests.bus.fence import race
from tests.services.gameplay import ROLL, mover, sit_down

from roundtrip.bus import versions
from roundtrip.bus.store import Store
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.stack import nats_server

SUITES = {(2, 9): "bookworm", (2, 10): "trixie", versions.SHIPPED: "unstable"}


@functools.cache
def server(version):
    program = nats_server.fetch(SUITES[version])
    assert nats_server.version_of(program) == version
    return program


@pytest.fixture
def start_old_cluster(start_stack, monkeypatch):
    """Starts what is now refused, as an earlier release of Roundtrip did."""

    def start():
        with monkeypatch.context() as patch:
            patch.setattr(versions, "OLDEST_THAT_REPLICATES", versions.OLDEST)
            return start_stack(services=(), nats_nodes=3, nats_server=server((2, 9)))

    return start


@pytest.mark.parametrize(
    ("version", "copies"),
    [((2, 9), 1), *((each, copies) for each in SUITES if each > (2, 9) for copies in (1, 3))],
    ids=str,
)
async def test_the_fence_holds(start_stack, version, copies):
    stack = start_stack(services=(), nats_nodes=copies, nats_server=server(version))
    assert await race(stack.nats_url, copies, 5000) == 0


async def test_the_race_breaks_the_fence_that_is_refused(start_old_cluster, monkeypatch):
    monkeypatch.setattr(Store, "check_copies", lambda *_: None)
    url = start_old_cluster().nats_url
    assert await race(url, 3, 3000) > 0

    # The stream is there now, and a replica that asks for one copy would keep all three.
    monkeypatch.undo()
    async with await nats.connect(url.split(",")) as client:
        with pytest.raises(CannotRun, match="3 copies"):
            await Store(client, 1).declare(StreamConfig(name="RACED", subjects=["raced.*"]))


def test_a_service_refuses_to_replicate_on_an_older_server(start_old_cluster):
    flags = [f"--nats={start_old_cluster().nats_url}", "--store-replicas=3"]
    command = [sys.executable, "-m", "roundtrip", "serve", "engine", *flags]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert ended.returncode == 1
    assert [line for line in ended.stderr.splitlines() if not line.startswith("{")] == [
        "nats-server 2.9 can lose moves in a stream of 3 copies: use 2.10 or later."
    ]


@pytest.mark.parametrize("version", [(2, 9), (2, 10)], ids=str)
async def test_a_game_goes_on_from_an_older_servers_folder(
    stack_factory, connect, tmp_path, version
):
    with stack_factory(data=tmp_path, nats_server=server(version)) as stack:
        clients = [await connect(stack) for _ in range(2)]
        room_id = await sit_down(clients)
        assert await mover(clients)[0].move(ROLL)
        number = max(each.state.update.number for each in clients)
    with stack_factory(data=tmp_path, nats_server=server(versions.SHIPPED)) as stack:
        back = await connect(stack, token=clients[0].token)
        update = await back.wait_for_update()
        assert update.room_id == room_id
        assert update.number >= number


async def test_an_older_clusters_streams_open(start_old_cluster, start_stack):
    old = start_old_cluster()
    async with await nats.connect(old.nats_url.split(",")) as client:
        store, config = Store(client, 3), StreamConfig(name="KEPT", subjects=["kept"])
        add = functools.partial(store.jetstream.add_stream, config, num_replicas=3)
        await store.retry_at_startup("the stream", add)
        sequence = await store.append("kept", b"move")
    old.__exit__()
    new = start_stack(services=(), nats_nodes=3, data=old.data_dir.path)
    async with await nats.connect(new.nats_url.split(",")) as client:
        store = Store(client, 3)
        await store.declare(config)
        assert await store.last("KEPT", "kept") == (sequence, b"move")


async def test_a_cluster_is_upgraded_one_node_at_a_time(start_stack):
    stack = start_stack(services=(), nats_nodes=3, nats_server=server((2, 10)))
    for node, process in enumerate(stack.processes):
        assert await race(stack.nats_url, 3, 500) == 0
        process.role.command[0] = str(server(versions.SHIPPED))
        await stack.kill("nats", node, signal.SIGTERM)
    assert await race(stack.nats_url, 3, 500) == 0
