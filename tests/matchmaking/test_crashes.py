"""Seeded runs in which calls race on two replicas and stop between any two writes."""

import asyncio
import contextlib

import pytest
from tests.matchmaking.simulation import player, simulate
from tests.matchmaking.test_matches import match_of

from roundtrip.ids import new_id
from roundtrip.matchmaking.fulfilled import FULFILLED_TTL_S
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1.matchmaking_pb2 import (
    AddBotRequest,
    CreateLobbyRequest,
    JoinQueueRequest,
    LobbyRules,
)
from roundtrip.v1.matchmaking_state_pb2 import Profile, StoredLobby
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, Occupant, Plan, Result

PLAYERS = [player(name) for name in ("mina", "joon", "sora", "hana")]


def any_call(sim, who):
    rng, replica = sim.rng, sim.rng.choice(sim.replicas)
    code = rng.choice([*sim.buckets.lobbies.values(StoredLobby), "BBBBBB"])
    rules = LobbyRules(game="travel", seats=rng.choice((2, 3)), open_to_queue=rng.random() < 0.3)
    create = CreateLobbyRequest(
        request_id=new_id(), rules=rules, bots=[BOT_LEVEL_EASY], start=rng.random() < 0.2
    )
    join = (replica.player_actions.join_lobby, who, code)
    queue = (
        replica.player_actions.join_queue,
        who,
        JoinQueueRequest(game="travel", seats=rng.choice((2, 3))),
    )
    return rng.choice(
        [
            *(join, join, join, queue, queue),
            (replica.player_actions.create_lobby, who, create),
            (replica.player_actions.withdraw, who.id),
            (replica.player_actions.rematch, who, rng.choice([*sim.engine.plans, new_id()])),
            (replica.host_actions.start, who.id),
            (replica.host_actions.add_bot, who.id, AddBotRequest(level=BOT_LEVEL_EASY)),
            (replica.host_actions.remove, who.id, rng.choice(PLAYERS).id),
            (replica.places.get, who.id),
            (replica.matches.start, match_of(*rng.sample(PLAYERS, 2))),
        ]
    )


async def deliver(sim, outcome):
    while True:
        with contextlib.suppress(Refused, StoreUnavailable):
            return await sim.rng.choice(sim.replicas).record_outcome(outcome)


@pytest.mark.parametrize("seed", range(25))
def test_nobody_has_two_places_and_nothing_is_left_behind(seed):
    async def scenario(sim):
        async def tab(who):
            for _ in range(20):
                await asyncio.sleep(sim.rng.uniform(0, 0.4))
                with contextlib.suppress(Refused, StoreUnavailable):
                    await sim.call(*any_call(sim, who))

        async def end_games():
            while True:
                await asyncio.sleep(0.7)
                for room_id in [each for each in engine.plans if each not in engine.ended]:
                    if sim.rng.random() < 0.3:
                        engine.holders[room_id].discard(sim.rng.choice(PLAYERS).id)
                    else:
                        sim.tasks.spawn(deliver(sim, engine.end(room_id)))

        engine = sim.engine
        sim.failure_rate, engine.refuses_one_in = 0.02, 5
        sim.report_presence(connected=PLAYERS)
        sim.tasks.spawn(end_games())
        await asyncio.gather(*(tab(who) for who in PLAYERS * 3))
        sim.failure_rate = 0
        sim.report_presence(disconnected=PLAYERS)
        await asyncio.sleep(FULFILLED_TTL_S + 120)  # A lone host is kept for 30 s.
        assert sim.buckets.reservations.keys == sim.buckets.lobbies.keys == {}
        for replica in sim.replicas:
            assert replica.reservations.entries == replica.lobbies.entries == {}
        profiles = sim.buckets.guests.values(Profile)
        for who in PLAYERS:
            seated = Occupant(player=who)
            played = [room for room, plan in engine.plans.items() if seated in plan.occupants]
            counted = [game.room_id for game in profiles.get(who.id, Profile()).games]
            assert sorted(counted) == sorted(played)

    simulate(scenario, seed, keep_private_lobby_seconds=10, keep_public_lobby_seconds=10)


@pytest.mark.parametrize("seed", range(10))
def test_a_result_counted_through_crashes_gives_the_ratings_of_one_clean_count(seed):
    plan = Plan(game="travel", occupants=[Occupant(player=who) for who in PLAYERS], rated=True)
    standings = [Result.Standing(seat=seat, rank=5 - seat) for seat in (4, 3, 2, 1)]
    outcomes = [
        Outcome(room_id=f"BBBBBBroom{n}", plan=plan, result=Result(standings=standings))
        for n in range(3)
    ]
    leaderboards = []

    def count(failure_rate, copies):
        async def scenario(sim):
            sim.failure_rate = failure_rate
            for outcome in outcomes:
                await asyncio.gather(*(deliver(sim, outcome) for _ in range(copies)))
            await deliver(sim, outcomes[0])
            sim.failure_rate = 0
            await asyncio.sleep(5)
            leaderboard = (await sim.a.leaderboards.get("travel")).entries
            for line in leaderboard:
                assert (await sim.a.profiles.get(line.player, "")).ratings == [line.rating]
            leaderboards.append(list(leaderboard))

        simulate(scenario, seed)

    count(failure_rate=0, copies=1)
    count(failure_rate=0.08, copies=3)
    clean, crashed = leaderboards
    assert crashed == clean
    assert [line.player for line in clean] == PLAYERS[::-1]
    assert [(line.rating.games, line.rating.wins) for line in clean] == [(3, 3), *[(3, 0)] * 3]
