"""A replica or a stream that has only just come."""

import asyncio

import nats
from tests.fixtures.stacks import eventually
from tests.services.tables import table_of
from tests.services.wires import Socket

from roundtrip.bus.connection import BEATS
from roundtrip.mesh.node import LAPSE_S
from roundtrip.v1.gateway_pb2 import Say
from roundtrip.v1.mesh_pb2 import Beat


async def test_a_new_stream_can_chat_before_the_engine_has_shown_its_seat(start_stack, connect):
    stack = start_stack()
    player, other = await table_of(connect, stack, 2)
    async with stack.down("engine"):
        socket = await Socket.open(stack.web)
        socket.hello(player.token)
        assert (await socket.next("place")).room.room_id == player.state.room_id

        socket.send(say=Say(id="a-line-of-chat", text="hello"))

        await socket.until(lambda: socket.heard("chat") or socket.heard("refusal"))
        assert not socket.heard("refusal")
        assert not socket.heard("update")
    assert (await other.wait_for_chat()).say.text == "hello"


async def test_a_replica_with_another_partition_count_stops_none_that_rejoins(start_stack):
    stack = start_stack(services=["clock"])
    clock = stack.member("clock")
    pid = clock.pid
    client = await nats.connect(stack.nats_url)
    stray = Beat(replica="clock-stray", service="clock", serving=True, partitions=7)
    lives = set()

    async def answer_with_a_stray_beat(message):
        beat = Beat.FromString(message.data)
        if beat.replica != stray.replica:
            lives.add((beat.life, beat.serving))
            await client.publish(BEATS, stray.SerializeToString())

    async with client:
        await client.subscribe(BEATS, cb=answer_with_a_stray_beat)
        clock.freeze()
        await asyncio.sleep(LAPSE_S)
        clock.thaw()
        await eventually(lambda: any(life and serving for life, serving in lives))

    assert clock.pid == pid
