"""A replica or a stream that has only just come."""

import asyncio

import nats
from tests.fixtures.stacks import eventually
from tests.services.connections import RawSocket
from tests.services.gameplay import table_of

from roundtrip.bus.connection import HEARTBEATS
from roundtrip.mesh.node import PEER_TIMEOUT_S
from roundtrip.v1.gateway_pb2 import Say
from roundtrip.v1.mesh_pb2 import Heartbeat


async def test_a_new_stream_can_chat_before_the_engine_has_shown_its_seat(start_stack, connect):
    stack = start_stack()
    player, other = await table_of(connect, stack, 2)
    async with stack.down("engine"):
        socket = await RawSocket.open(stack.web)
        socket.hello(player.token)
        assert (await socket.next("place")).room.room_id == player.state.room_id

        socket.send(say=Say(id="a-line-of-chat", text="hello"))

        await socket.until(lambda: socket.received("chat") or socket.received("refusal"))
        assert not socket.received("refusal")
        assert not socket.received("update")
    assert (await other.wait_for_chat()).say.text == "hello"


async def test_a_replica_with_another_partition_count_stops_none_that_rejoins(start_stack):
    stack = start_stack(services=["clock"])
    clock = stack.process("clock")
    pid = clock.pid
    client = await nats.connect(stack.nats_url)
    stray = Heartbeat(replica="clock-stray", service="clock", serving=True, partitions=7)
    incarnations = set()

    async def answer_with_a_stray_heartbeat(message):
        heartbeat = Heartbeat.FromString(message.data)
        if heartbeat.replica != stray.replica:
            incarnations.add((heartbeat.incarnation, heartbeat.serving))
            await client.publish(HEARTBEATS, stray.SerializeToString())

    async with client:
        await client.subscribe(HEARTBEATS, cb=answer_with_a_stray_heartbeat)
        stack.process("nats").freeze()
        await asyncio.sleep(2 * PEER_TIMEOUT_S)
        stack.process("nats").thaw()
        await eventually(lambda: any(rejoined and serving for rejoined, serving in incarnations))

    assert clock.pid == pid
