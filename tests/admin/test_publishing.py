"""Events reach the stream at least once, and play never depends on it."""

import asyncio
import contextlib
import json
import signal
import subprocess

import nats
import pytest
from tests.admin.sample_events import MINA, seen
from tests.fixtures.stacks import eventually
from tests.services.gameplay import sit_down, table_of
from tests.stored.snapshots import finish

from roundtrip.bus.events import EVENTS, stored_event
from roundtrip.bus.store import Store
from roundtrip.bus.stream_reader import StreamReader
from roundtrip.engine.room_events import EndEvent
from roundtrip.runtime import outbox as outboxes
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.outbox import RetryingOutbox
from roundtrip.tools.stack.nats_server import find_nats_server
from roundtrip.tools.stack.network import Ports
from roundtrip.v1.room_pb2 import Room


async def test_an_outbox_is_bounded_and_an_end_that_it_dropped_is_offered_again(monkeypatch):
    monkeypatch.setattr(outboxes, "MOST_PENDING", 3)
    failures, stored = [StoreUnavailable()], []

    async def publish(event):
        if failures:
            raise failures.pop()
        stored.append(event.id)

    outbox, told = RetryingOutbox(publish), [seen(MINA) for _ in range(4)]
    for event in told:
        outbox.add(event)
    end = EndEvent(outbox, Room(id="the-room"))
    running = asyncio.create_task(outbox.run())
    await eventually(lambda: len(stored) == 3)

    assert not end.settle()
    await outbox.drain()
    assert end.settle()
    assert stored == [*(event.id for event in told[:3]), "ended.the-room"]
    running.cancel()


@pytest.fixture
def guarded_nats(tmp_path):
    """A server whose user may not publish events, and a function that lifts that."""
    with contextlib.closing(Ports()) as ports:
        address = f"127.0.0.1:{ports.take()}"
        ports.release_to_servers()

        def configure(denied):
            user = {"user": "u", "password": "p", "permissions": {"publish": {"deny": [denied]}}}
            config = {
                "listen": address,
                "jetstream": {"store_dir": str(tmp_path), "max_file_store": 2**30},
                "authorization": {"users": [user]},
            }
            (tmp_path / "nats.conf").write_text(json.dumps(config, indent=2))

        def allow_events():
            configure("nothing")
            server.send_signal(signal.SIGHUP)

        configure("roundtrip.event.>")
        command = [find_nats_server(print), "-c", tmp_path / "nats.conf"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            yield f"nats://u:p@{address}", allow_events
            server.kill()


async def test_play_goes_on_without_the_stream_and_the_next_engine_tells_all(
    guarded_nats, start_stack, connect
):
    url, allow_events = guarded_nats
    stack = start_stack(nats=url, services=("gateway", "matchmaking", "engine", "clock"))
    pair = await table_of(connect, stack, 2)
    room_id = pair[0].state.room_id
    await pair[0].say("안녕")
    await finish(pair)
    for service in ("gateway", "engine"):
        await eventually(lambda name=service: "events cannot be published" in stack.logs(name))
    second_id = await sit_down([await connect(stack) for _ in range(2)])
    assert stack.metric("gateway", "roundtrip_stalls_total") == 0

    async with stack.down("engine"):
        allow_events()

    async with await nats.connect(url) as client:
        reader = StreamReader(Store(client, 1), EVENTS)

        async def has_all():
            messages = await reader.read(range(1, (await reader.bounds())[1] + 1))
            told = {stored_event(each).id for each in messages}
            has_line = any(each.startswith(f"said.{room_id}") for each in told)
            return has_line and {f"ended.{room_id}", f"began.{second_id}"} <= told

        await eventually(has_all)
