"""Seeded runs in which calls race on two replicas and stop between any two writes."""

import asyncio
import contextlib

import pytest
from tests.matchmaking.world import player, simulate

from roundtrip.ids import new_id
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


def any_call(world, who):
    chance, replica = world.chance, world.chance.choice(world.replicas)
    code = chance.choice([*world.buckets.lobbies.values(StoredLobby), "BBBBBB"])
    rules = LobbyRules(
        game="travel", seats=chance.choice((2, 3)), open_to_queue=chance.random() < 0.3
    )
    create = CreateLobbyRequest(
        request_id=new_id(), rules=rules, bots=[BOT_LEVEL_EASY], start=chance.random() < 0.2
    )
    join = (replica.doors.join, who, code)
    queue = (
        replica.tickets.take,
        who,
        JoinQueueRequest(game="travel", seats=chance.choice((2, 3))),
    )
    return chance.choice(
        [
            *(join, join, join, queue, queue),
            (replica.doors.create, who, create),
            (replica.doors.withdraw, who.id),
            (replica.doors.rematch, who, chance.choice([*world.engine.plans, new_id()])),
            (replica.hosting.start, who.id),
            (replica.hosting.add_bot, who.id, AddBotRequest(level=BOT_LEVEL_EASY)),
            (replica.hosting.remove, who.id, chance.choice(PLAYERS).id),
            (replica.places.get, who.id),
        ]
    )


async def deliver(world, outcome):
    while True:
        with contextlib.suppress(Refused, StoreUnavailable):
            return await world.chance.choice(world.replicas).count(outcome)


@pytest.mark.parametrize("seed", range(25))
def test_nobody_has_two_places_and_nothing_is_left_behind(seed):
    async def story(world):
        async def tab(who):
            for _ in range(20):
                await asyncio.sleep(world.chance.uniform(0, 0.4))
                with contextlib.suppress(Refused, StoreUnavailable):
                    await world.call(*any_call(world, who))

        async def end_games():
            while True:
                await asyncio.sleep(0.7)
                for room_id in [each for each in engine.plans if each not in engine.ended]:
                    if world.chance.random() < 0.3:
                        engine.holders[room_id].discard(world.chance.choice(PLAYERS).id)
                    else:
                        world.tasks.spawn(deliver(world, engine.end(room_id)))

        engine = world.engine
        world.failure_rate, engine.refuses_one_in = 0.02, 5
        world.attend(connected=PLAYERS)
        world.tasks.spawn(end_games())
        await asyncio.gather(*(tab(who) for who in PLAYERS * 3))
        world.failure_rate = 0
        world.attend(disconnected=PLAYERS)
        await asyncio.sleep(100)
        assert world.buckets.claims.keys == world.buckets.lobbies.keys == {}
        for replica in world.replicas:
            assert replica.claims.seen == replica.lobbies.seen == {}
        profiles = world.buckets.guests.values(Profile)
        for who in PLAYERS:
            seated = Occupant(player=who)
            played = [room for room, plan in engine.plans.items() if seated in plan.occupants]
            counted = [game.room_id for game in profiles.get(who.id, Profile()).games]
            assert sorted(counted) == sorted(played)

    simulate(story, seed, keep_private_lobby_seconds=10, keep_public_lobby_seconds=10)


@pytest.mark.parametrize("seed", range(10))
def test_a_result_counted_through_crashes_gives_the_ratings_of_one_clean_count(seed):
    plan = Plan(game="travel", occupants=[Occupant(player=who) for who in PLAYERS], rated=True)
    standings = [Result.Standing(seat=seat, rank=5 - seat) for seat in (4, 3, 2, 1)]
    outcomes = [
        Outcome(room_id=f"BBBBBBroom{n}", plan=plan, result=Result(standings=standings))
        for n in range(3)
    ]
    boards = []

    def count(failure_rate, copies):
        async def story(world):
            world.failure_rate = failure_rate
            for outcome in outcomes:
                await asyncio.gather(*(deliver(world, outcome) for _ in range(copies)))
            await deliver(world, outcomes[0])
            world.failure_rate = 0
            await asyncio.sleep(5)
            board = (await world.a.leaderboards.show("travel")).entries
            for line in board:
                assert (await world.a.profiles.show(line.player, "")).ratings == [line.rating]
            boards.append(list(board))

        simulate(story, seed)

    count(failure_rate=0, copies=1)
    count(failure_rate=0.08, copies=3)
    clean, crashed = boards
    assert crashed == clean
    assert [line.player for line in clean] == PLAYERS[::-1]
    assert [(line.rating.games, line.rating.wins) for line in clean] == [(3, 3), *[(3, 0)] * 3]
