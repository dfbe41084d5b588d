"""A fault of ours is never blamed on the request, and is always counted."""

import grpc
import pytest
from prometheus_client import REGISTRY
from tests.bots.positions import GAMES

from roundtrip.engine.live_room import EngineContext, LiveRoom
from roundtrip.runtime.rpc import add_handlers, method_of, path_of, refusal_of
from roundtrip.table.setup import begin, new_room
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import ListGamesRequest
from roundtrip.v1.mesh_pb2 import RoutedCommand
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_INTERNAL
from roundtrip.v1.room_pb2 import Record
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Command, Occupant, Plan, Player


def counted():
    return REGISTRY.get_sample_value("roundtrip_internal_errors_total")


def fail(*_):
    raise ZeroDivisionError


def test_rules_that_raise_on_a_legal_move_refuse_it_as_internal(monkeypatch):
    game, players = GAMES["travel"], [Player(id=f"player-{seat}") for seat in (1, 2)]
    plan = Plan(game="travel", occupants=[Occupant(player=each) for each in players])
    room = begin(game, new_room(game, "a-room-id", plan, bytes(32))).room
    room.phase = PHASE_RUNNING
    seat = room.prompt.seat
    room.seats[seat - 1].connected = True
    before = counted()
    live = LiveRoom(
        EngineContext(None, None, None, float, 1, None, None), game, Record(room=room), 1, {}
    )
    roll = Command(id="a-command", prompt=room.prompt.id, move=Move(travel={"roll": {}}))
    monkeypatch.setattr(game, "answer", fail)

    answer, change = live.judge(RoutedCommand(player_id=players[seat - 1].id, command=roll))

    assert answer.refusal.code == REFUSAL_CODE_INTERNAL
    assert counted() == before + 1
    assert (change.room.number, change.room.game) == (room.number, room.game)


async def test_a_call_whose_handler_raises_is_refused_as_internal():
    server, before = grpc.aio.server(), counted()
    add_handlers(server, {ListGamesRequest: fail})
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
        with pytest.raises(grpc.aio.AioRpcError) as failed:
            await channel.unary_unary(path_of(method_of(ListGamesRequest)))(b"")
    await server.stop(None)

    assert failed.value.code() == grpc.StatusCode.INTERNAL
    assert refusal_of(failed.value).code == REFUSAL_CODE_INTERNAL
    assert counted() == before + 1
