"""The rules of lobbies and the queue, with their default times."""

import contextlib
from asyncio import gather, sleep
from functools import partial

import pytest
from tests.matchmaking.world import player, simulate

from roundtrip.ids import ACCOUNT, new_id, new_load_test_id
from roundtrip.mesh.membership import GATEWAY, Peer
from roundtrip.refusal import Refused, code_name
from roundtrip.v1.matchmaking_pb2 import (
    AddBotRequest,
    CreateLobbyRequest,
    JoinQueueRequest,
    LobbyRules,
    Place,
)
from roundtrip.v1.matchmaking_state_pb2 import Claim
from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD, BOT_LEVEL_NORMAL, Player

MINA, JOON, SORA = player("mina"), player("joon"), player("sora")


def simulated(story):
    return lambda: simulate(story)


@contextlib.contextmanager
def refused(name):
    with pytest.raises(Refused) as caught:
        yield
    assert code_name(caught.value.code) == name


async def lobby_of(world, host, *guests, **rules):
    world.attend(connected=[host, *guests])
    request = CreateLobbyRequest(rules=LobbyRules(game="travel", **rules))
    place = await world.call(world.a.doors.create, host, request)
    for guest in guests:
        place = await world.call(world.b.doors.join, guest, place.lobby.code)
    return place.lobby


async def queue(world, who, seats=2, humans_only=False):
    world.attend(connected=[who])
    wish = JoinQueueRequest(game="travel", seats=seats, humans_only=humans_only)
    return await world.call(world.a.tickets.take, who, wish)


async def members(world, who):
    return [member.id for member in (await world.place(who)).lobby.members]


@simulated
async def test_a_private_lobby_stays_whole_for_ten_minutes_with_nobody_connected(world):
    lobby = await lobby_of(world, MINA, JOON)
    world.attend(disconnected=[MINA])
    await sleep(300)
    world.attend(disconnected=[JOON])
    await sleep(595)
    assert await members(world, JOON) == [MINA.id, JOON.id]
    await sleep(10)
    assert await world.place(MINA) == Place()
    with refused("room_gone"):
        await world.call(world.a.doors.join, SORA, lobby.code)


@simulated
async def test_a_listed_lobby_passes_from_an_absent_host_after_a_minute(world):
    await lobby_of(world, MINA, JOON, listed=True)
    await lobby_of(world, SORA)
    world.attend(disconnected=[MINA])
    await sleep(55)
    [listed] = world.b.places.list_tables().lobbies
    assert [member.connected for member in listed.members] == [False, True]
    await sleep(10)
    assert (await world.place(JOON)).lobby.host_id == JOON.id


@simulated
async def test_only_the_host_changes_a_lobby_and_the_role_passes_on(world):
    await lobby_of(world, MINA, JOON)
    with refused("not_host"):
        await world.call(world.a.hosting.start, JOON.id)
    await world.call(world.a.doors.withdraw, MINA.id)
    with refused("too_few_players"):
        await world.call(world.a.hosting.start, JOON.id)
    with refused("bad_hold"):
        await world.call(world.a.hosting.configure, JOON.id, LobbyRules(hold_ms=600_001))
    await world.call(world.a.hosting.configure, JOON.id, LobbyRules(hold_ms=600_000, listed=True))
    await world.call(world.a.hosting.add_bot, JOON.id, AddBotRequest(level=BOT_LEVEL_HARD))
    room = (await world.call(world.b.hosting.start, JOON.id)).room
    plan = world.engine.plans[room.room_id]
    assert (plan.hold_ms, plan.occupants[1].bot, plan.rated) == (600_000, BOT_LEVEL_HARD, False)
    assert [game.room_id for game in world.b.places.list_tables().games] == [room.room_id]


@simulated
async def test_a_removed_player_is_told_and_cannot_come_back(world):
    lobby = await lobby_of(world, MINA, JOON)
    await sleep(1)
    world.nudged.clear()
    for _ in range(2):
        await world.call(world.a.hosting.remove, MINA.id, JOON.id)
    await sleep(1)
    assert set(world.nudged) == {MINA.id, JOON.id}
    with refused("removed_by_host"):
        await world.call(world.a.doors.join, JOON, lobby.code)


@simulated
async def test_repeats_at_once_make_one_bot_and_one_game(world):
    await lobby_of(world, MINA)
    bot = AddBotRequest(request_id=new_id(), level=BOT_LEVEL_HARD)
    await gather(*(world.call(each.hosting.add_bot, MINA.id, bot) for each in world.replicas))
    assert len(await members(world, MINA)) == 2
    start = CreateLobbyRequest(
        request_id=new_id(), rules=LobbyRules(game="travel"), bots=[BOT_LEVEL_HARD], start=True
    )
    places = await gather(*(world.call(each.doors.create, MINA, start) for each in world.replicas))
    assert [place.room.room_id for place in places] == list(world.engine.plans) * 2


@simulated
async def test_a_refused_join_keeps_the_place_before(world):
    full = await lobby_of(world, MINA, JOON, seats=2)
    await queue(world, SORA)
    with refused("room_full"):
        await world.call(world.a.doors.join, SORA, full.code)
    assert (await world.place(SORA)).HasField("ticket")


@simulated
async def test_a_full_service_leaves_the_lobby_open(world):
    await lobby_of(world, MINA, JOON)
    world.engine.refuses_one_in = 1
    with refused("service_full"):
        await world.call(world.a.hosting.start, MINA.id)
    assert not (await world.place(JOON)).lobby.starting
    world.engine.refuses_one_in = 0
    assert (await world.call(world.a.hosting.start, MINA.id)).HasField("room")


@simulated
async def test_a_full_service_ends_a_ticket_and_says_why_for_a_while(world):
    world.engine.refuses_one_in = 1
    await gather(queue(world, MINA), queue(world, JOON))
    await sleep(3)
    for who in (MINA, JOON):
        assert code_name((await world.place(who)).refusal.code) == "service_full"
    world.nudged.clear()
    await sleep(20)
    assert set(world.nudged) == {MINA.id, JOON.id}
    assert world.buckets.claims.values(Claim) == {}


def test_a_cancel_at_any_moment_of_a_match_leaves_a_game_or_nothing():
    seated = set()

    async def story(world, delay_s):
        await gather(queue(world, MINA), queue(world, JOON))
        await sleep(delay_s)
        told = await world.call(world.b.doors.withdraw, MINA.id)
        await sleep(12)
        assert await world.place(MINA) == told
        if told.HasField("room"):
            assert await world.place(JOON) == told
            assert list(world.engine.plans) == [told.room.room_id]
        else:
            assert (told, world.engine.plans) == (Place(), {})
            assert (await world.place(JOON)).HasField("ticket")
        seated.add(told.HasField("room"))

    for step in range(100):
        simulate(partial(story, delay_s=step / 100), seed=step)
    assert seated == {False, True}


@simulated
async def test_the_players_of_a_damaged_lobby_are_not_put_back_in_the_queue(world):
    await gather(queue(world, MINA), queue(world, JOON))
    await sleep(3)
    [(code, (revision, _))] = world.buckets.lobbies.keys.items()
    await world.buckets.lobbies.put(code, b"\x78\x01", revision)
    assert await world.place(MINA) == Place()
    await sleep(100)
    assert len(world.engine.plans) == 1
    assert world.buckets.claims.keys == world.buckets.lobbies.keys == {}


@simulated
async def test_bots_fill_the_seats_after_fifteen_seconds_unless_humans_only(world):
    await gather(queue(world, MINA, 4), queue(world, JOON, 4), queue(world, SORA, 4, True))
    await sleep(14)
    assert 13_500 < (await world.place(MINA)).ticket.waited_ms < 15_000
    await sleep(3)
    plan = world.engine.plans[(await world.place(JOON)).room.room_id]
    assert plan.rated
    assert [each.bot for each in plan.occupants] == [0, 0, BOT_LEVEL_NORMAL, BOT_LEVEL_NORMAL]
    await sleep(100)
    assert (await world.place(SORA)).ticket.humans_only


@simulated
async def test_a_game_with_a_load_test_in_it_is_unrated(world):
    await gather(queue(world, MINA), queue(world, Player(id=new_load_test_id())))
    await sleep(3)
    assert [plan.rated for plan in world.engine.plans.values()] == [False]


@simulated
async def test_a_ticket_dies_with_its_connection_but_not_with_its_gateway(world):
    await gather(queue(world, MINA, 4, True), queue(world, JOON, 4, True))
    for replica in world.replicas:
        replica.on_peer_down(Peer("gateway", GATEWAY, ""))
    await sleep(60)
    world.attend(full=True)
    await sleep(2)
    world.attend(connected=[MINA])
    await sleep(6)
    assert (await world.place(MINA)).HasField("ticket")
    assert await world.place(JOON) == Place()


@simulated
async def test_a_ticket_outlasts_the_search_for_another_gateway(world):
    await queue(world, MINA, 4, True)
    world.attend(disconnected=[MINA])
    for replica in world.replicas:
        replica.on_peer_down(Peer("another", GATEWAY, ""))
    await sleep(12)
    assert (await world.place(MINA)).HasField("ticket")
    await sleep(8)
    assert await world.place(MINA) == Place()


@simulated
async def test_friends_open_a_seat_to_the_queue_and_its_taker_may_leave_for_good(world):
    await lobby_of(world, MINA, JOON, seats=3, open_to_queue=True)
    await queue(world, SORA, 3)
    await sleep(2)
    assert await members(world, SORA) == [MINA.id, JOON.id, SORA.id]
    await world.call(world.a.doors.withdraw, SORA.id)
    await queue(world, SORA, 3)
    await sleep(2)
    assert (await world.place(SORA)).HasField("ticket")


@simulated
async def test_a_rematch_keeps_the_players_the_bots_and_the_rules(world):
    lobby = await lobby_of(world, MINA, JOON, hold_ms=120_000)
    await world.call(world.a.hosting.add_bot, MINA.id, AddBotRequest(level=BOT_LEVEL_HARD))
    await world.call(world.a.hosting.start, MINA.id)
    with refused("game_not_over"):
        await world.call(world.a.doors.rematch, MINA, lobby.room_id)
    await world.a.count(world.engine.end(lobby.room_id))
    with refused("not_seated"):
        await world.call(world.a.doors.rematch, SORA, lobby.room_id)
    await world.call(world.a.doors.rematch, MINA, lobby.room_id)
    assert await world.place(JOON) == Place(rematch_of=lobby.room_id)
    again = await world.call(world.b.doors.rematch, JOON, lobby.room_id)
    assert (again.lobby.host_id, again.rematch_of) == (MINA.id, "")
    room = (await world.call(world.a.hosting.start, MINA.id)).room
    before, after = world.engine.plans[lobby.room_id], world.engine.plans[room.room_id]
    assert sorted(map(str, after.occupants)) == sorted(map(str, before.occupants))
    assert after.hold_ms == 120_000


@simulated
async def test_a_rematch_can_be_had_after_the_room_is_put_away(world):
    lobby = await lobby_of(world, MINA, JOON)
    await world.call(world.a.hosting.start, MINA.id)
    await world.a.count(world.engine.end(lobby.room_id))
    del world.engine.plans[lobby.room_id]
    with refused("room_gone"):
        await world.call(world.a.doors.rematch, SORA, lobby.room_id)
    first = await world.call(world.a.doors.rematch, MINA, lobby.room_id)
    second = await world.call(world.b.doors.rematch, JOON, lobby.room_id)
    assert second.lobby.code == first.lobby.code != ""


@simulated
async def test_a_room_that_vanishes_without_an_outcome_leaves_nothing_behind(world):
    await lobby_of(world, MINA, JOON)
    await world.call(world.a.hosting.start, MINA.id)
    world.engine.ended.update(world.engine.plans)
    await sleep(1000)
    assert world.buckets.claims.keys == world.buckets.lobbies.keys == {}


@simulated
async def test_a_record_of_a_newer_format_is_left_unwritten(world):
    newer = world.buckets.claims.keys[MINA.id] = (1, Claim(format=2).SerializeToString())
    with refused("unavailable"):
        await queue(world, MINA)
    assert world.buckets.claims.keys[MINA.id] == newer


@simulated
async def test_only_a_guests_profile_is_kept_where_idle_ones_expire(world):
    account = Player(id=ACCOUNT + new_id())
    lobby = await lobby_of(world, MINA, account)
    await world.call(world.a.hosting.start, MINA.id)
    await world.a.count(world.engine.end(lobby.room_id))
    assert list(world.buckets.guests.keys) == [MINA.id]
    assert list(world.buckets.accounts.keys) == [account.id]
    assert (await world.b.profiles.show(MINA, account.id)).games[0].rank == 2


@simulated
async def test_a_ticket_asked_for_again_after_its_game_began_gets_the_room(world):
    world.attend(connected=[MINA])
    request = JoinQueueRequest(request_id=new_id(), game="travel", seats=2)
    await world.call(world.a.tickets.take, MINA, request)
    await sleep(20)
    place = await world.call(world.b.tickets.take, MINA, request)
    assert [place.room.room_id] == list(world.engine.plans)
    with refused("already_playing"):
        await queue(world, MINA)
