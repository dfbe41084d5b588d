"""Matchmaking as real processes: two gateways and two matchmakers."""

import asyncio
import contextlib
from collections import Counter

import nats
import pytest
from tests.fixtures.stacks import eventually

from roundtrip.bus.outcomes import Outcomes
from roundtrip.bus.store import Store
from roundtrip.client import Client
from roundtrip.ids import new_id
from roundtrip.refusal import Refused, code_name
from roundtrip.v1.matchmaking_pb2 import NO_CHANGE_ENDED_EARLY, LobbyRules, Place
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, Occupant, Plan, Result

TRAVEL = LobbyRules(game="travel")
GAUGES = ("lobbies", "tickets", "rooms", "rooms_watched", "rooms_followed", "connections")


@pytest.fixture(scope="module")
def pair(stack_factory):
    settings = {"keep_public_lobby_seconds": 3, "queue_bots_after_seconds": 1}
    services = ("gateway", "matchmaking", "engine")
    with stack_factory(services, replicas=2, calls_per_minute=100_000, **settings) as stack:
        yield stack


@pytest.fixture
async def guests(pair, connect):
    """`await guests(n)`: connected through each gateway in turn, and withdrawn afterwards."""
    made = []

    async def guests(count):
        new = await asyncio.gather(*(connect(pair.gateways[n % 2]) for n in range(count)))
        made.extend(new)
        return new

    yield guests
    await asyncio.gather(*(each.withdraw() for each in made))


async def outcome_of(call):
    try:
        return (await call).WhichOneof("kind")
    except Refused as refused:
        return code_name(refused.code)


async def room_of(client):
    return (await client.wait_for_place(lambda place: place.HasField("room"))).room.room_id


async def players_in(client, room_id):
    plan = (await client.get_history(room_id))[0].table.setup.plan
    return sorted(each.player.id for each in plan.occupants)


def gauges(stack):
    """Those that are not at zero, with the engines' rooms under the names of their states."""
    found = Counter()
    for service in ("gateway", "matchmaking", "engine", "clock"):
        for sample in stack.metrics(service):
            name = sample.name.removeprefix("roundtrip_")
            if name in GAUGES:
                found[sample.labels.get("state", name)] += sample.value
    return {name: value for name, value in found.items() if value}


async def test_abandoned_lobbies_and_rooms_vanish_and_the_gauges_return(start_stack, connect):
    stack = start_stack(
        services=("gateway", "matchmaking", "engine", "clock"),
        replicas=2,
        time_scale=20,
        keep_public_lobby_seconds=3,
        keep_ticket_seconds=1,
        calls_per_minute=100_000,
    )
    assert gauges(stack) == {}
    queued, *players = [await connect(stack.gateways[n % 2]) for n in range(21)]
    await queued.join_queue("travel", 2, humans_only=True)
    brief = LobbyRules(game="travel", hold_ms=60_000)  # Or a solo game waits half an hour.
    for each in players:
        await each.create_lobby(brief, [BOT_LEVEL_EASY], start=True)
    busy = {"running": 20, "rooms_watched": 20, "rooms_followed": 20, "connections": 21}
    await eventually(lambda: gauges(stack) == busy | {"tickets": 1})
    await asyncio.gather(*(each.close() for each in (queued, *players)))

    async def abandon(gateway):
        async with contextlib.AsyncExitStack() as closing:
            host = Client(gateway)
            closing.push_async_callback(host.close)
            for _ in range(25):
                await host.create_guest()
                lobby = (await host.create_lobby(LobbyRules(game="travel", listed=True))).lobby
            return lobby.code

    codes = await asyncio.gather(*map(abandon, stack.gateways * 4))
    await eventually(lambda: "lobbies" in gauges(stack))
    host, joiner = [await connect(gateway) for gateway in stack.gateways]
    for _ in range(10):
        code = (await host.create_lobby(TRAVEL)).lobby.code
        joined, _ = await asyncio.gather(outcome_of(joiner.join_lobby(code)), host.withdraw())
        lobby = (await joiner.get_place()).lobby
        hosts = {"lobby": joiner.player.id, "room_gone": ""}
        assert (lobby.host_id, len(lobby.members)) == (hosts[joined], joined == "lobby")
        await joiner.withdraw()
    await asyncio.gather(host.close(), joiner.disconnect())
    # A closed room is kept for five minutes.
    await eventually(lambda: gauges(stack) == {"closed": 20})
    assert await outcome_of(joiner.join_lobby(codes[-1])) in ("room_gone", "bad_code")
    assert not (await joiner.list_tables()).lobbies


async def test_two_taps_and_two_tabs_make_one_ticket_and_one_game(pair, guests, connect):
    mina, joon = await guests(2)
    tab = await connect(pair.gateways[1], token=mina.token)
    taps = [each.join_queue("travel", 2, humans_only=True) for each in (mina, mina, tab)]
    assert await asyncio.gather(*map(outcome_of, taps)) == ["ticket"] * 3
    await eventually(lambda: pair.metric("matchmaking", "roundtrip_tickets") == 1)
    await joon.join_queue("travel", 2, humans_only=True)
    [room_id] = {await room_of(each) for each in (mina, tab, joon)}
    assert await players_in(mina, room_id) == sorted([mina.player.id, joon.player.id])
    assert await outcome_of(tab.join_queue("travel", 2)) == "already_playing"


async def test_a_cancel_as_the_match_forms_leaves_a_game_or_nothing(guests):
    early, *late = await guests(3)
    racers = await guests(24)
    clients = [early, *late, *racers]

    async def join_and_withdraw(client, delay_s):
        await client.join_queue("highway", 2, humans_only=True)
        await asyncio.sleep(delay_s)
        return await client.withdraw()

    # One cancel surely comes before any match and two after theirs. The rest fall as they may.
    told = [await join_and_withdraw(early, 0)]
    for each in late:
        await each.join_queue("highway", 2, humans_only=True)
    room_id = await room_of(late[0])
    told += [await each.withdraw() for each in late]
    assert told == [Place(), *[Place(room=Place.Seated(room_id=room_id, game="highway"))] * 2]
    told += await asyncio.gather(
        *(join_and_withdraw(each, n * 0.04) for n, each in enumerate(racers))
    )
    assert [await each.get_place() for each in clients] == told
    rooms = {}
    for client, place in zip(clients, told, strict=True):
        if place != Place():
            rooms.setdefault(place.room.room_id, []).append(client.player.id)
    for room_id, player_ids in rooms.items():
        assert await players_in(clients[0], room_id) == sorted(player_ids)


async def test_one_of_ten_takes_the_last_seat_and_two_starts_make_one_game(guests):
    host, *rivals = await guests(11)
    lobby = (await host.create_lobby(LobbyRules(game="travel", seats=2))).lobby
    heard = await asyncio.gather(*(outcome_of(each.join_lobby(lobby.code)) for each in rivals))
    assert Counter(heard) == {"lobby": 1, "room_full": 9}
    places = await asyncio.gather(host.start_game(), host.start_game())
    winner = rivals.pop(heard.index("lobby"))
    assert [place.room.room_id for place in places] == [await room_of(winner)] * 2
    assert await players_in(host, lobby.room_id) == sorted([host.player.id, winner.player.id])
    assert [await each.get_place() for each in rivals] == [Place()] * 9


async def test_the_host_changes_the_rules_and_removes_members(guests):
    host, friend = await guests(2)
    code = (await host.create_lobby(TRAVEL, [BOT_LEVEL_EASY])).lobby.code
    await friend.join_lobby(code)
    rules = LobbyRules(game="highway", seats=3, hold_ms=120_000)

    assert await outcome_of(friend.configure_lobby(rules)) == "not_host"
    assert await outcome_of(host.configure_lobby(LobbyRules(seats=2))) == "bad_seat_count"
    lobby = (await host.configure_lobby(rules)).lobby
    assert (lobby.rules.game, lobby.rules.seats, lobby.rules.hold_ms) == ("highway", 3, 120_000)
    await friend.wait_for_place(lambda place: place.lobby.rules == lobby.rules)

    assert await outcome_of(friend.remove_member(host.player.id)) == "not_host"
    assert await outcome_of(host.remove_member(new_id())) == "no_such_member"
    for member in lobby.members[1:]:
        left = (await host.remove_member(member.id)).lobby.members
    assert [member.id for member in left] == [host.player.id]
    await friend.wait_for_place(lambda place: place == Place())
    assert await outcome_of(friend.join_lobby(code)) == "removed_by_host"


async def test_lobbies_tickets_and_results_outlive_both_matchmakers(pair, guests):
    host, friend, mina, joon = await guests(4)
    lobby = (await host.create_lobby(TRAVEL)).lobby
    await mina.join_queue("travel", 2, humans_only=True)
    occupants = [Occupant(player=each.player) for each in (host, friend)]
    standings = [Result.Standing(seat=seat, rank=seat) for seat in (1, 2)]
    outcome = Outcome(
        room_id=new_id(),
        plan=Plan(game="travel", occupants=occupants, rated=True),
        result=Result(standings=standings),
    )
    async with await nats.connect(pair.nats_url) as connection:
        async with pair.down("matchmaking", 0), pair.down("matchmaking", 1):
            for _ in range(5):
                await Outcomes(Store(connection, 1)).enqueue(outcome)

        async def is_drained():
            return not (await connection.jetstream().stream_info("OUTCOMES")).state.messages

        await eventually(is_drained)

    [winner], [loser] = [(await each.get_profile()).ratings for each in (host, friend)]
    assert (winner.games, winner.wins, loser.games, loser.wins) == (1, 1, 1, 0)
    assert winner.points > 1000 > loser.points
    assert pair.metric("matchmaking", "roundtrip_results_counted_total") == 1
    assert [line.rating for line in await mina.get_leaderboard("travel")] == [winner, loser]

    await friend.join_lobby(lobby.code)
    await host.wait_for_place(lambda place: len(place.lobby.members) == 2)
    await joon.join_queue("travel", 2, humans_only=True)
    assert await room_of(mina) == await room_of(joon)


async def test_the_queue_goes_on_after_nats_is_killed(pair, guests):
    [mina] = await guests(1)
    await pair.kill("nats")
    await mina.join_queue("travel", 3)
    assert await players_in(mina, await room_of(mina)) == ["", "", mina.player.id]


async def test_a_leaver_is_free_at_once_and_ranks_last_and_the_players_get_a_rematch(
    fast_stack, connect
):
    mina, joon = [await connect(fast_stack) for _ in range(2)]
    for each in (mina, joon):
        await each.join_queue("travel", 2, humans_only=True)
    room_id = await room_of(mina)
    await joon.wait_for_update(lambda update: update.own.seat)
    await joon.leave()
    assert await outcome_of(joon.create_lobby(TRAVEL)) == "lobby"

    # Mina lets every prompt run out, and the bot in Joon's seat plays to win.
    await mina.wait_for_place(lambda place: place == Place())
    [won], [lost] = [(await each.get_profile()).games for each in (mina, joon)]
    assert (won.room_id, won.rank, lost.rank, lost.lost_seat) == (room_id, 1, 2, True)
    assert (won.points_gained, won.no_change) == (0, NO_CHANGE_ENDED_EARLY)
    assert lost.points_gained < 0

    await mina.rematch(room_id)
    await joon.wait_for_place(lambda place: place.rematch_of == room_id)
    assert len((await joon.rematch(room_id)).lobby.members) == 2
    await asyncio.gather(mina.withdraw(), joon.withdraw())
