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


async def play_a_game(sim, method, *, asks_first=False):
    sim.report_presence(connected=[MINA])
    await sim.call(getattr(sim.a.player_actions, method), MINA, REQUESTS[method])
    await asyncio.sleep(30)
    (room_id,) = sim.engine.plans
    sim.engine.end(room_id)
    if asks_first:
        await sim.place(MINA)
    await sim.a.record_outcome(Outcome(room_id=room_id))


@pytest.mark.parametrize("method", REQUESTS)
@pytest.mark.parametrize("asks_first", [False, True])
@pytest.mark.parametrize("restarted", [False, True])
def test_a_repeat_that_comes_after_the_game_starts_no_other(method, asks_first, restarted):
    async def scenario(sim):
        await play_a_game(sim, method, asks_first=asks_first)

        replica = sim.start_replica("c") if restarted else sim.b
        repeat = getattr(replica.player_actions, method)
        assert (await sim.call(repeat, MINA, REQUESTS[method])).WhichOneof("kind") is None

        another = type(REQUESTS[method])()
        another.CopyFrom(REQUESTS[method])
        another.request_id = new_id()
        assert (await sim.call(repeat, MINA, another)).WhichOneof("kind") in ("room", "ticket")

    simulate(scenario)


@pytest.mark.parametrize("method", REQUESTS)
def test_nothing_of_a_request_is_stored_for_long(method):
    async def scenario(sim):
        await play_a_game(sim, method)
        assert sim.buckets.reservations.keys
        await asyncio.sleep(180)
        assert sim.buckets.reservations.keys == {}

    simulate(scenario)
