"""A record that cannot be read costs what it held, and nothing else."""

import json

import nats
import pytest
from tests.fixtures.stacks import eventually
from tests.services.gameplay import sit_down

from roundtrip.bus.outcomes import Outcomes
from roundtrip.bus.store import Store
from roundtrip.ids import new_id
from roundtrip.v1.matchmaking_pb2 import LobbyRules, Place
from roundtrip.v1.matchmaking_state_pb2 import Profile
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Occupant, Plan, Player, Result

TRAVEL = LobbyRules(game="travel")
either_damage = pytest.mark.parametrize(
    "data", [b"\xff not a record", b"\x78\x01"], ids=["unparsable", "of no format"]
)


@pytest.fixture(scope="module")
def own_stack(stack_factory):
    with stack_factory(("gateway", "matchmaking", "engine", "clock")) as stack:
        yield stack


@pytest.fixture
async def store(own_stack):
    async with await nats.connect(own_stack.nats_url) as connection:
        yield Store(connection, 1)


def damaged_keys(stack):
    lines = [line for line in stack.logs("matchmaking").splitlines() if "is damaged" in line]
    return {entry["key"] for entry in map(json.loads, lines) if entry["level"] == "error"}


@either_damage
async def test_a_damaged_lobby_frees_its_members(own_stack, store, connect, data):
    host, friend = [await connect(own_stack) for _ in range(2)]
    code = (await host.create_lobby(TRAVEL)).lobby.code
    await friend.join_lobby(code)
    await friend.wait_for_place(lambda place: place.HasField("lobby"))

    await store.append(f"$KV.lobbies.{code}", data)

    await friend.wait_for_place(lambda place: place == Place())
    await sit_down([host, friend])
    assert code in damaged_keys(own_stack)


@either_damage
async def test_a_damaged_reservation_is_replaced_and_the_code_leads_back(
    own_stack, store, connect, data
):
    host, friend = [await connect(own_stack) for _ in range(2)]
    code = (await host.create_lobby(TRAVEL)).lobby.code
    await friend.join_lobby(code)

    async def lose_the_place_and_come_back():
        place = await host.get_place()
        await store.append(f"$KV.claims.{host.player.id}", data)
        assert await host.get_place() == Place()
        await host.join_lobby(code)
        assert await host.get_place() == place

    await host.wait_for_place(lambda it: [m.connected for m in it.lobby.members] == [True] * 2)
    await lose_the_place_and_come_back()
    await host.start_game()
    await lose_the_place_and_come_back()
    assert host.player.id in damaged_keys(own_stack)


@either_damage
async def test_a_damaged_profile_and_leaderboard_start_afresh(own_stack, store, connect, data):
    mina, joon = [await connect(own_stack) for _ in range(2)]
    await store.append(f"$KV.profiles.{mina.player.id}", data)
    await store.append("$KV.leaderboards.travel", data)
    assert not await mina.get_leaderboard("travel")
    occupants = [Occupant(player=each.player) for each in (mina, joon)]
    outcome = Outcome(
        room_id=new_id(),
        plan=Plan(game="travel", occupants=occupants, rated=True),
        result=Result(standings=[Result.Standing(seat=seat, rank=seat) for seat in (1, 2)]),
    )

    await Outcomes(store).enqueue(outcome)

    leaders = await eventually(lambda: mina.get_leaderboard("travel"))
    assert [line.player for line in leaders] == [mina.player, joon.player]
    for each in (mina, joon):
        assert [game.room_id for game in (await each.get_profile()).games] == [outcome.room_id]
    assert {mina.player.id, "travel"} <= damaged_keys(own_stack)


async def test_outcomes_that_cannot_be_counted_are_kept_and_stop_no_other(
    own_stack, store, connect
):
    mina = await connect(own_stack)
    newer = Player(id=new_id())
    await store.append(f"$KV.profiles.{newer.id}", Profile(format=2).SerializeToString())

    def won_by(player):
        return Outcome(
            room_id=new_id(),
            plan=Plan(game="travel", occupants=[Occupant(player=player)]),
            result=Result(standings=[Result.Standing(seat=1, rank=1)]),
        )

    # JetStream's default is to deliver no more while 1,000 are unacknowledged.
    for outcome in [*(won_by(newer) for _ in range(1001)), won_by(mina.player)]:
        await Outcomes(store).enqueue(outcome)

    async def is_counted():
        return (await mina.get_profile()).games

    await eventually(is_counted)
    assert (await store.jetstream.stream_info("OUTCOMES")).state.messages >= 1001
