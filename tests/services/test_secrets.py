from tests.fixtures.stacks import eventually
from tests.services.connections import RawSocket
from tests.services.gameplay import catch_up, choices, offer, play_until, table_of

from roundtrip.v1.gateway_pb2 import GetHistoryRequest, GetHistoryResponse
from roundtrip.v1.table_pb2 import Command

TRADE_EVENTS = ("offered", "accepted", "declined", "cancelled", "expired")


async def test_a_third_player_and_a_spectator_learn_no_secret(stack, connect):
    clients = proposer, receiver, third = await table_of(connect, stack, 3)
    room_id, spectator = third.state.room_id, await connect(stack)
    sockets = []

    async def listen():
        for client in (third, spectator):
            sockets.append(socket := await RawSocket.open(stack.web))
            socket.hello(client.token, room_id)
            await socket.next("update")

    await listen()
    await play_until(clients, lambda update: update.table.round == 3)
    before = third.state.update
    await catch_up(clients, await proposer.move(offer(2, give_cash=137), aside=True))
    terms = receiver.state.update.own.game.travel.offer
    assert terms.terms.give_cash == 137
    await listen()
    for socket, client in zip(sockets, (third, spectator), strict=False):
        steal = choices(receiver.state.update, "decline")[0].move
        socket.send(command=client.command(Command(move=steal), third.state.update))
        assert not (await socket.next("answer")).refusal.arguments
    await catch_up(clients, await receiver.choose(choices(receiver.state.update, "decline")[0]))
    reply = await sockets[1].call("GatewayService/GetHistory", GetHistoryRequest(room_id=room_id))
    last = third.state.update.number
    await eventually(lambda: all(each.received("update")[-1].number == last for each in sockets))
    heard = b"".join(frame for socket in sockets for frame in socket.frames)
    updates = [each for socket in sockets for each in socket.received("update")]
    updates += GetHistoryResponse.FromString(reply.response).updates

    for client in clients:
        await client.leave()
    seed = third.state.update.table.seed
    for socket in sockets:
        socket.close()

    assert len(seed) == 32
    assert seed not in heard
    assert seed.hex() not in stack.logs()
    assert third.token not in stack.logs()
    assert terms.SerializeToString() not in heard
    for update in updates:
        assert not update.own.game.travel.HasField("offer")
        assert not update.own.events
        assert not any(it.game.travel.WhichOneof("kind") in TRADE_EVENTS for it in update.events)
        if update.number > before.number:
            # While the offer came and went, nothing but time passed for anybody else.
            assert (list(update.events), update.game) == ([], before.game)
            assert update.table.seats == before.table.seats
            assert not update.own.seat or update.own == before.own
