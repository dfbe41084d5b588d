"""Matches that an app's backend asks for, and what is told of their ratings."""

import asyncio
import contextlib

import pytest
from tests.matchmaking.simulation import player, simulate
from tests.services.gameplay import refusal

from roundtrip.matchmaking import ratings
from roundtrip.refusal import Refused
from roundtrip.room_codes import new_code, new_room_id
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.outbox import Outbox
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import CreateLobbyRequest, JoinQueueRequest, LobbyRules
from roundtrip.v1.records_pb2 import StartMatchRequest
from roundtrip.v1.table_pb2 import Occupant, Plan

MINA, JOON, SORA = map(player, ("mina", "joon", "sora"))
LOBBY = CreateLobbyRequest(rules=LobbyRules(game="travel"))


def match_of(*players, rated=False):
    plan = Plan(game="travel", occupants=[Occupant(player=x) for x in players], rated=rated)
    return StartMatchRequest(room_id=new_room_id(new_code()), plan=plan)


@pytest.mark.parametrize("seed", range(10))
def test_repeats_that_race_and_crash_make_one_room_with_everybody_in_it(seed):
    async def scenario(sim):
        async def insist(replica):
            while True:
                with contextlib.suppress(StoreUnavailable):
                    try:
                        return await sim.call(replica.matches.start, match)
                    except Refused as refused:
                        assert refused.code == codes.REFUSAL_CODE_UNAVAILABLE

        await sim.call(sim.a.player_actions.create_lobby, MINA, LOBBY)
        waits = JoinQueueRequest(game="travel", humans_only=True)
        await sim.call(sim.a.player_actions.join_queue, JOON, waits)
        match, sim.failure_rate = match_of(MINA, JOON, SORA), 0.03
        await asyncio.gather(*map(insist, sim.replicas))
        sim.failure_rate = 0
        await asyncio.sleep(20)
        for who in (MINA, JOON, SORA):
            assert (await sim.place(who)).room.room_id == match.room_id

        await sim.a.record_outcome(sim.engine.end(match.room_id))
        await insist(sim.b)
        assert list(sim.engine.plans) == [match.room_id]
        assert not (await sim.place(MINA)).WhichOneof("kind")

    simulate(scenario, seed)


def test_a_refusal_names_who_is_playing_and_costs_nobody_their_lobby():
    async def scenario(sim):
        first, second = match_of(JOON, SORA), match_of(MINA, JOON)
        await sim.call(sim.a.matches.start, first)
        await sim.call(sim.a.player_actions.create_lobby, MINA, LOBBY)

        refused = await refusal(sim.call(sim.b.matches.start, second))
        assert refused.code == codes.REFUSAL_CODE_ALREADY_PLAYING
        assert refused.arguments == {"player_id": JOON.id, "room_id": first.room_id}
        assert (await sim.place(MINA)).HasField("lobby")

        sim.engine.holders[first.room_id].remove(JOON.id)
        await sim.call(sim.b.matches.start, second)
        assert (await sim.place(JOON)).room.room_id == second.room_id

    simulate(scenario)


def test_an_outcome_comes_again_until_its_rating_changes_are_stored():
    class Stream(Outbox):
        is_up, told = False, ()

        def add(self, event, on_stored=lambda: None):
            if self.is_up:
                self.told += (event,)
                on_stored()

    async def scenario(sim):
        match, stream = match_of(MINA, JOON, rated=True), Stream()
        sim.a._node.outbox = stream
        await sim.call(sim.a.matches.start, match)
        outcome = sim.engine.end(match.room_id)
        with pytest.raises(StoreUnavailable):
            await sim.a.record_outcome(outcome)
        assert not (await sim.place(MINA)).WhichOneof("kind")
        wanted = {}
        for who in (MINA, JOON):
            profile = (await sim.a.profiles.read(who.id)).value
            wanted[who.id] = (
                ratings.points(profile.skills["travel"]),
                profile.games[0].points_gained,
            )
        assert wanted[MINA.id][1] > 0 > wanted[JOON.id][1]

        await sim.call(sim.b.matches.start, later := match_of(JOON, MINA, rated=True))
        await sim.b.record_outcome(sim.engine.end(later.room_id))
        stream.is_up = True
        await sim.a.record_outcome(outcome)
        told = {
            x.player_id: (x.rating_changed.points, x.rating_changed.change) for x in stream.told
        }
        assert told == wanted

    simulate(scenario)
