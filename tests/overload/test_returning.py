"""A crowd need not return at all after an outage of NATS, and returns cheaply after another."""

import pytest
from tests.services.connections import RawSocket
from tests.services.gameplay import ROLL, mover, table_of


@pytest.fixture(scope="module")
def lone(stack_factory):
    with stack_factory() as stack:
        yield stack


async def test_a_gateway_keeps_its_sessions_while_nats_is_away(lone, connect):
    clients = await table_of(connect, lone, 2)
    messages = []
    for client in clients:
        client.observers.append(lambda message: messages.append(message.WhichOneof("kind")))

    async with lone.down("nats"):
        for client in clients:
            await client.wait_until(lambda client=client: client.state.stalled)
    for client in clients:
        await client.wait_until(lambda client=client: not client.state.stalled)

    assert await mover(clients)[0].move(ROLL)
    assert not {"goodbye", "welcome"} & set(messages)


async def test_a_hello_that_names_its_room_gets_its_place_without_matchmaking(lone, connect):
    player, _ = await table_of(connect, lone, 2)
    place = await player.get_place()

    async with lone.down("matchmaking"):
        socket = await RawSocket.open(lone.web)
        socket.hello(player.token, place.room.room_id)

        assert await socket.next("place") == place
        assert (await socket.next("update")).own.seat == 1
        socket.close()
