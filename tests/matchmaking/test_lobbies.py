"""The rules of lobbies and the queue, with their default times."""

import contextlib
from asyncio import gather, sleep
from functools import partial

import pytest
from tests.matchmaking.simulation import player, simulate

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
from roundtrip.v1.matchmaking_state_pb2 import Reservation
from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD, BOT_LEVEL_NORMAL, Player

MINA, JOON, SORA = player("mina"), player("joon"), player("sora")


def simulated(scenario):
    return lambda: simulate(scenario)


@contextlib.contextmanager
def refused(name):
    with pytest.raises(Refused) as caught:
        yield
    assert code_name(caught.value.code) == name


async def lobby_of(sim, host, *guests, **rules):
    sim.report_presence(connected=[host, *guests])
    request = CreateLobbyRequest(rules=LobbyRules(game="travel", **rules))
    place = await sim.call(sim.a.player_actions.create_lobby, host, request)
    for guest in guests:
        place = await sim.call(sim.b.player_actions.join_lobby, guest, place.lobby.code)
    return place.lobby


async def queue(sim, who, seats=2, humans_only=False):
    sim.report_presence(connected=[who])
    criteria = JoinQueueRequest(game="travel", seats=seats, humans_only=humans_only)
    return await sim.call(sim.a.player_actions.join_queue, who, criteria)


async def members(sim, who):
    return [member.id for member in (await sim.place(who)).lobby.members]


@simulated
async def test_a_private_lobby_stays_whole_for_ten_minutes_with_nobody_connected(sim):
    lobby = await lobby_of(sim, MINA, JOON)
    sim.report_presence(disconnected=[MINA])
    await sleep(300)
    sim.report_presence(disconnected=[JOON])
    await sleep(595)
    assert await members(sim, JOON) == [MINA.id, JOON.id]
    await sleep(10)
    assert await sim.place(MINA) == Place()
    with refused("room_gone"):
        await sim.call(sim.a.player_actions.join_lobby, SORA, lobby.code)


@simulated
async def test_a_listed_lobby_passes_from_an_absent_host_after_a_minute(sim):
    await lobby_of(sim, MINA, JOON, listed=True)
    await lobby_of(sim, SORA)
    sim.report_presence(disconnected=[MINA])
    await sleep(55)
    [listed] = sim.b.places.list_tables().lobbies
    assert [member.connected for member in listed.members] == [False, True]
    await sleep(10)
    assert (await sim.place(JOON)).lobby.host_id == JOON.id


@simulated
async def test_only_the_host_changes_a_lobby_and_the_role_passes_on(sim):
    await lobby_of(sim, MINA, JOON)
    with refused("not_host"):
        await sim.call(sim.a.host_actions.start, JOON.id)
    await sim.call(sim.a.player_actions.withdraw, MINA.id)
    with refused("too_few_players"):
        await sim.call(sim.a.host_actions.start, JOON.id)
    with refused("bad_hold"):
        await sim.call(sim.a.host_actions.configure, JOON.id, LobbyRules(hold_ms=600_001))
    await sim.call(sim.a.host_actions.configure, JOON.id, LobbyRules(hold_ms=600_000, listed=True))
    await sim.call(sim.a.host_actions.add_bot, JOON.id, AddBotRequest(level=BOT_LEVEL_HARD))
    room = (await sim.call(sim.b.host_actions.start, JOON.id)).room
    plan = sim.engine.plans[room.room_id]
    assert (plan.hold_ms, plan.occupants[1].bot, plan.rated) == (600_000, BOT_LEVEL_HARD, False)
    assert [game.room_id for game in sim.b.places.list_tables().games] == [room.room_id]


@simulated
async def test_a_removed_player_is_told_and_cannot_come_back(sim):
    lobby = await lobby_of(sim, MINA, JOON)
    await sleep(1)
    sim.notified.clear()
    for _ in range(2):
        await sim.call(sim.a.host_actions.remove, MINA.id, JOON.id)
    await sleep(1)
    assert set(sim.notified) == {MINA.id, JOON.id}
    with refused("removed_by_host"):
        await sim.call(sim.a.player_actions.join_lobby, JOON, lobby.code)


@simulated
async def test_repeats_at_once_make_one_bot_and_one_game(sim):
    await lobby_of(sim, MINA)
    bot = AddBotRequest(request_id=new_id(), level=BOT_LEVEL_HARD)
    await gather(*(sim.call(each.host_actions.add_bot, MINA.id, bot) for each in sim.replicas))
    assert len(await members(sim, MINA)) == 2
    start = CreateLobbyRequest(
        request_id=new_id(), rules=LobbyRules(game="travel"), bots=[BOT_LEVEL_HARD], start=True
    )
    places = await gather(
        *(sim.call(each.player_actions.create_lobby, MINA, start) for each in sim.replicas)
    )
    assert [place.room.room_id for place in places] == list(sim.engine.plans) * 2


@simulated
async def test_a_refused_join_keeps_the_place_before(sim):
    full = await lobby_of(sim, MINA, JOON, seats=2)
    await queue(sim, SORA)
    with refused("room_full"):
        await sim.call(sim.a.player_actions.join_lobby, SORA, full.code)
    assert (await sim.place(SORA)).HasField("ticket")


@simulated
async def test_a_full_service_leaves_the_lobby_open(sim):
    await lobby_of(sim, MINA, JOON)
    sim.engine.refuses_one_in = 1
    with refused("service_full"):
        await sim.call(sim.a.host_actions.start, MINA.id)
    assert not (await sim.place(JOON)).lobby.starting
    sim.engine.refuses_one_in = 0
    assert (await sim.call(sim.a.host_actions.start, MINA.id)).HasField("room")


@simulated
async def test_a_full_service_ends_a_ticket_and_says_why_for_a_while(sim):
    sim.engine.refuses_one_in = 1
    await gather(queue(sim, MINA), queue(sim, JOON))
    await sleep(3)
    for who in (MINA, JOON):
        assert code_name((await sim.place(who)).refusal.code) == "service_full"
    sim.notified.clear()
    await sleep(20)
    assert set(sim.notified) == {MINA.id, JOON.id}
    assert sim.buckets.reservations.values(Reservation) == {}


def test_a_cancel_at_any_moment_of_a_match_leaves_a_game_or_nothing():
    seated = set()

    async def scenario(sim, delay_s):
        await gather(queue(sim, MINA), queue(sim, JOON))
        await sleep(delay_s)
        told = await sim.call(sim.b.player_actions.withdraw, MINA.id)
        await sleep(12)
        assert await sim.place(MINA) == told
        if told.HasField("room"):
            assert await sim.place(JOON) == told
            assert list(sim.engine.plans) == [told.room.room_id]
        else:
            assert (told, sim.engine.plans) == (Place(), {})
            assert (await sim.place(JOON)).HasField("ticket")
        seated.add(told.HasField("room"))

    for step in range(100):
        simulate(partial(scenario, delay_s=step / 100), seed=step)
    assert seated == {False, True}


@simulated
async def test_the_players_of_a_damaged_lobby_are_not_put_back_in_the_queue(sim):
    await gather(queue(sim, MINA), queue(sim, JOON))
    await sleep(3)
    [(code, (revision, _))] = sim.buckets.lobbies.keys.items()
    await sim.buckets.lobbies.put(code, b"\x78\x01", revision)
    assert await sim.place(MINA) == Place()
    await sleep(100)
    assert len(sim.engine.plans) == 1
    assert sim.buckets.reservations.keys == sim.buckets.lobbies.keys == {}


@simulated
async def test_bots_fill_the_seats_after_fifteen_seconds_unless_humans_only(sim):
    await gather(queue(sim, MINA, 4), queue(sim, JOON, 4), queue(sim, SORA, 4, True))
    await sleep(14)
    assert 13_500 < (await sim.place(MINA)).ticket.waited_ms < 15_000
    await sleep(3)
    plan = sim.engine.plans[(await sim.place(JOON)).room.room_id]
    assert plan.rated
    assert [each.bot for each in plan.occupants] == [0, 0, BOT_LEVEL_NORMAL, BOT_LEVEL_NORMAL]
    await sleep(100)
    assert (await sim.place(SORA)).ticket.humans_only


@simulated
async def test_a_game_with_a_load_test_in_it_is_unrated(sim):
    await gather(queue(sim, MINA), queue(sim, Player(id=new_load_test_id())))
    await sleep(3)
    assert [plan.rated for plan in sim.engine.plans.values()] == [False]


@simulated
async def test_a_ticket_dies_with_its_connection_but_not_with_its_gateway(sim):
    await gather(queue(sim, MINA, 4, True), queue(sim, JOON, 4, True))
    for replica in sim.replicas:
        replica.on_peer_down(Peer("gateway", GATEWAY, ""))
    await sleep(60)
    sim.report_presence(full=True)
    await sleep(2)
    sim.report_presence(connected=[MINA])
    await sleep(6)
    assert (await sim.place(MINA)).HasField("ticket")
    assert await sim.place(JOON) == Place()


@pytest.mark.parametrize(("has_left", "grace_s"), [(True, 30), (False, 120)])
def test_a_ticket_outlasts_the_search_for_another_gateway(has_left, grace_s):
    async def scenario(sim):
        await queue(sim, MINA, 4, True)
        sim.report_presence(disconnected=[MINA])
        for replica in sim.replicas:
            replica.on_peer_down(Peer("another", GATEWAY, "", has_left=has_left))
        await sleep(grace_s - 3)
        assert (await sim.place(MINA)).HasField("ticket")
        await sleep(8)
        assert await sim.place(MINA) == Place()

    simulate(scenario)


@simulated
async def test_friends_open_a_seat_to_the_queue_and_its_taker_may_leave_for_good(sim):
    await lobby_of(sim, MINA, JOON, seats=3, open_to_queue=True)
    await queue(sim, SORA, 3)
    await sleep(2)
    assert await members(sim, SORA) == [MINA.id, JOON.id, SORA.id]
    await sim.call(sim.a.player_actions.withdraw, SORA.id)
    await queue(sim, SORA, 3)
    await sleep(2)
    assert (await sim.place(SORA)).HasField("ticket")


@simulated
async def test_a_rematch_keeps_the_players_the_bots_and_the_rules(sim):
    lobby = await lobby_of(sim, MINA, JOON, hold_ms=120_000)
    await sim.call(sim.a.host_actions.add_bot, MINA.id, AddBotRequest(level=BOT_LEVEL_HARD))
    await sim.call(sim.a.host_actions.start, MINA.id)
    with refused("game_not_over"):
        await sim.call(sim.a.player_actions.rematch, MINA, lobby.room_id)
    await sim.a.record_outcome(sim.engine.end(lobby.room_id))
    with refused("not_seated"):
        await sim.call(sim.a.player_actions.rematch, SORA, lobby.room_id)
    await sim.call(sim.a.player_actions.rematch, MINA, lobby.room_id)
    offered = (await sim.place(MINA)).lobby
    assert await sim.place(JOON) == Place(rematch_of=lobby.room_id, rematch=offered)
    again = await sim.call(sim.b.player_actions.rematch, JOON, lobby.room_id)
    assert (again.lobby.host_id, again.rematch_of) == (MINA.id, "")
    room = (await sim.call(sim.a.host_actions.start, MINA.id)).room
    before, after = sim.engine.plans[lobby.room_id], sim.engine.plans[room.room_id]
    assert sorted(map(str, after.occupants)) == sorted(map(str, before.occupants))
    assert after.hold_ms == 120_000


@simulated
async def test_a_rematch_can_be_had_after_the_room_is_archived(sim):
    lobby = await lobby_of(sim, MINA, JOON)
    await sim.call(sim.a.host_actions.start, MINA.id)
    await sim.a.record_outcome(sim.engine.end(lobby.room_id))
    del sim.engine.plans[lobby.room_id]
    with refused("room_gone"):
        await sim.call(sim.a.player_actions.rematch, SORA, lobby.room_id)
    first = await sim.call(sim.a.player_actions.rematch, MINA, lobby.room_id)
    second = await sim.call(sim.b.player_actions.rematch, JOON, lobby.room_id)
    assert second.lobby.code == first.lobby.code != ""


@simulated
async def test_a_room_that_vanishes_without_an_outcome_leaves_nothing_behind(sim):
    await lobby_of(sim, MINA, JOON)
    await sim.call(sim.a.host_actions.start, MINA.id)
    sim.engine.ended.update(sim.engine.plans)
    await sleep(1000)
    assert sim.buckets.reservations.keys == sim.buckets.lobbies.keys == {}


@simulated
async def test_a_record_of_a_newer_format_is_left_unwritten(sim):
    newer = sim.buckets.reservations.keys[MINA.id] = (1, Reservation(format=2).SerializeToString())
    with refused("unavailable"):
        await queue(sim, MINA)
    assert sim.buckets.reservations.keys[MINA.id] == newer


@simulated
async def test_only_a_guests_profile_is_kept_where_idle_ones_expire(sim):
    account = Player(id=ACCOUNT + new_id())
    lobby = await lobby_of(sim, MINA, account)
    await sim.call(sim.a.host_actions.start, MINA.id)
    await sim.a.record_outcome(sim.engine.end(lobby.room_id))
    assert list(sim.buckets.guests.keys) == [MINA.id]
    assert list(sim.buckets.accounts.keys) == [account.id]
    assert (await sim.b.profiles.get(account, "")).games[0].rank == 2


@simulated
async def test_a_ticket_asked_for_again_after_its_game_began_gets_the_room(sim):
    sim.report_presence(connected=[MINA])
    request = JoinQueueRequest(request_id=new_id(), game="travel", seats=2)
    await sim.call(sim.a.player_actions.join_queue, MINA, request)
    await sleep(20)
    place = await sim.call(sim.b.player_actions.join_queue, MINA, request)
    assert [place.room.room_id] == list(sim.engine.plans)
    with refused("already_playing"):
        await queue(sim, MINA)
