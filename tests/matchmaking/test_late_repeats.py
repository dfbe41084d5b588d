"""A request for a game is safe to repeat, even once that game is over."""

import asyncio

import pytest
from tests.matchmaking.simulation import player, simulate

from roundtrip.ids import new_id
from roundtrip.v1.matchmaking_pb2 import CreateLobbyRequest, JoinQueueRequest, LobbyRules
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY

MINA = player("mina")
REQUESTS = {
    "create_lobby": CreateLobbyRequest(
        request_id=new_id(), rules=LobbyRules(game="travel"), bots=[BOT_LEVEL_EASY], start=True
    ),
    "join_queue": JoinQueueRequest(request_id=new_id(), game="travel"),
}


@pytest.mark.parametrize("method", REQUESTS)
def test_a_repeat_that_comes_after_the_game_starts_no_other(method):
    async def scenario(sim):
        sim.report_presence(connected=[MINA])
        await sim.call(getattr(sim.a.player_actions, method), MINA, REQUESTS[method])
        await asyncio.sleep(30)
        (room_id,) = sim.engine.plans
        sim.engine.end(room_id)
        await sim.a.record_outcome(Outcome(room_id=room_id))

        repeat = getattr(sim.b.player_actions, method)
        assert (await sim.call(repeat, MINA, REQUESTS[method])).WhichOneof("kind") is None

        another = type(REQUESTS[method])()
        another.CopyFrom(REQUESTS[method])
        another.request_id = new_id()
        assert (await sim.call(repeat, MINA, another)).WhichOneof("kind") in ("room", "ticket")

    simulate(scenario)
