"""A fault of ours is never blamed on the request, and is always counted."""

from types import SimpleNamespace

import grpc
import pytest
from prometheus_client import REGISTRY
from tests.bots.positions import GAMES

from roundtrip.engine.live_room import Change, EngineContext, LiveRoom
from roundtrip.engine.pages import OpenPage
from roundtrip.runtime.rpc import add_handlers, method_of, path_of, refusal_of
from roundtrip.table import step
from roundtrip.table.setup import begin, new_room
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import ListGamesRequest
from roundtrip.v1.mesh_pb2 import RoutedCommand
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_INTERNAL
from roundtrip.v1.room_pb2 import Record
from roundtrip.v1.table_pb2 import PHASE_CLOSED, PHASE_RUNNING, Command, Occupant, Plan, Player


def counted():
    return REGISTRY.get_sample_value("roundtrip_internal_errors_total")


def fail(*_):
    raise ZeroDivisionError


def running_room(subscribers, sent):
    game, players = GAMES["travel"], [Player(id=f"player-{seat}") for seat in (1, 2)]
    plan = Plan(game="travel", occupants=[Occupant(player=each) for each in players])
    room = begin(game, new_room(game, "a-room-id", plan, bytes(32))).room
    room.phase = PHASE_RUNNING
    for seat in room.seats:
        seat.connected = True
    publisher = SimpleNamespace(outbox=None, send_update=lambda _, update: sent.append(update))
    context = EngineContext(None, publisher, None, float, 1, None, None)
    return LiveRoom(context, game, Record(room=room), 1, subscribers)


def closing(live):
    transition = step.close(live.game, live.room, 0)
    change = Change(transition.room, OpenPage(), transition)
    list(live.prepare(change))
    return change


def test_a_room_whose_private_views_raise_can_be_closed(monkeypatch):
    live = running_room({}, [])
    monkeypatch.setattr(live.game, "show_own", fail)

    live.adopt(closing(live), 2)

    assert live.room.phase == PHASE_CLOSED


def test_a_gateway_that_subscribes_during_a_write_gets_the_whole_update():
    sent, subscribers = [], {}
    early, late = running_room({"gateway": None}, sent), running_room(subscribers, sent)
    changes = closing(early), closing(late)
    subscribers["gateway"] = None

    early.adopt(changes[0], 2)
    late.adopt(changes[1], 2)

    assert sent == [changes[0].update] * 2


def test_rules_that_raise_on_a_legal_move_refuse_it_as_internal(monkeypatch):
    live, before = running_room({}, []), counted()
    game, room = live.game, live.room
    player = room.setup.plan.occupants[room.prompt.seat - 1].player
    roll = Command(id="a-command", prompt=room.prompt.id, move=Move(travel={"roll": {}}))
    monkeypatch.setattr(game, "answer", fail)

    answer, change = live.judge(RoutedCommand(player_id=player.id, command=roll))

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
