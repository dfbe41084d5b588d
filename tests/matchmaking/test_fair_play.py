"""Leavers, farmers, idle hosts and private games, with two gateways and two matchmakers."""

import asyncio

import nats
import pytest
from tests.matchmaking.rated_games import past_game, quick_match, take_defaults
from tests.services.gameplay import catch_up, choices, offer, refusal, sit_down

from roundtrip.bus.kv import NatsBucket
from roundtrip.bus.store import Store
from roundtrip.client import has_ended
from roundtrip.matchmaking.kv import TypedBucket
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill


@pytest.fixture(scope="module")
def pair(stack_factory):
    limits = dict.fromkeys(
        ("calls_per_minute", "commands_per_minute", "messages_per_minute"), 10**5
    )
    times = {"queue_bots_after_seconds": 6, "keep_host_seconds": 1, "batch_window_ms": 0}
    services = ("gateway", "matchmaking", "engine", "clock")
    with stack_factory(services, replicas=2, **limits, **times) as stack:
        yield stack


@pytest.fixture
async def two(pair, connect):
    """One over the first gateway's WebSocket, and one over the second's gRPC."""
    return await connect(pair.web), await connect(pair.gateways[1])


async def test_a_game_that_both_leave_is_in_both_records_and_costs_the_first(two):
    first, second = two
    room_id, seated = await quick_match(*two)
    await take_defaults(seated, until=lambda update: update.table.round == 4)
    cost = await first.get_leave_cost(room_id)
    await first.leave()
    assert await second.get_leave_cost(room_id) == api.GetLeaveCostResponse(rated=True)
    await second.leave()

    lost, kept = [await past_game(each, room_id) for each in two]
    assert (lost.rank, lost.points_gained, kept.rank, kept.points_gained) == (2, -105, 1, 0)
    assert cost.points == 105
    assert [at.points for at in (await first.get_profile()).histories[0].points] == [1000, 895]


async def test_a_guest_who_trades_all_its_cash_away_earns_the_winner_nothing(two):
    farmer, guest = two
    room_id, seated = await quick_match(*two)
    at, own = guest.state.update.own.seat - 1, farmer.state.update.own.seat

    def can_give(update):
        return update.table.prompt.kind == "roll" and update.game.travel.players[at].cash

    while not has_ended(update := guest.state.update):
        terms = offer(own, give_cash=update.game.travel.players[at].cash)
        await catch_up(two, await guest.move(terms, aside=True))
        await catch_up(two, await farmer.choose(choices(farmer.state.update, "accept")[0]))
        await take_defaults(seated, until=can_give)

    won, lost = [await past_game(each, room_id) for each in two]
    assert (won.rank, won.points_gained, won.no_change) == (1, 0, api.NO_CHANGE_GIVEN_AWAY)
    assert lost.points_gained < 0
    line = await farmer.get_own_rank("travel")
    assert (line.rating.points, line.rating.provisional) == (1000, True)


async def test_a_lost_seat_gains_nothing_from_a_much_stronger_one(pair, two):
    weak, strong = two
    async with await nats.connect(pair.nats_url) as connection:
        profiles = TypedBucket(NatsBucket(Store(connection, 1), "profiles"), Profile)
        room_id, seated = await quick_match(*two)
        skills = {"travel": Skill(mu=45, sigma=3, games=40)}
        await profiles.put(await profiles.get(strong.player.id), Profile(skills=skills))
    await take_defaults(seated, until=lambda update: update.table.round == 6)
    await strong.leave()
    await weak.leave()
    past = await past_game(weak, room_id)
    assert (past.points_gained, past.no_change) == (0, api.NO_CHANGE_LOST_SEAT)


async def test_a_ticket_gets_its_game_on_time_from_a_host_who_never_starts(two):
    host, ticket = two
    await host.create_lobby(LobbyRules(game="highway", seats=3, open_to_queue=True))
    await ticket.join_queue("highway", 3)
    lobby = (await ticket.wait_for_place(lambda place: place.HasField("lobby"))).lobby
    assert lobby.HasField("starts_in_ms")
    for rules in (LobbyRules(game="travel"), LobbyRules(options={"minutes": "120"})):
        rules.seats = 3
        changed = await refusal(host.configure_lobby(rules))
        assert changed.code in (
            codes.REFUSAL_CODE_PROMISED_TO_QUEUE,
            codes.REFUSAL_CODE_ALREADY_STARTED,
        )
    plan = (await ticket.wait_for_update()).table.setup.plan
    assert (plan.game, plan.options["minutes"], len(plan.occupants)) == ("highway", "30", 3)


async def test_a_stranger_sees_public_games_and_nothing_of_a_private_one(pair, two, connect):
    mina, joon = two
    private_id = await sit_down(two)
    for each in two:
        await each.leave()
    await past_game(mina, private_id)
    stranger = await connect(pair.gateways[0])
    public_id, _ = await quick_match(mina, stranger)
    for each in (stranger, mina):
        await each.leave()
    await past_game(mina, public_id)

    profile = await stranger.get_profile(mina.player.id)
    assert [game.room_id for game in profile.games] == [public_id]
    seen = f"{profile} {await stranger.list_tables()} {await stranger.get_leaderboard('travel')}"
    assert private_id not in seen
    assert joon.player.id not in seen
    assert await stranger.get_history(private_id)


async def test_a_removed_player_stays_out_until_the_next_host_lets_them_back(pair, two, connect):
    host, removed = two
    heir = await connect(pair.gateways[1])
    code = (await host.create_lobby(LobbyRules(game="travel"))).lobby.code
    for each in (removed, heir):
        await each.join_lobby(code)
    await host.remove_member(removed.player.id)
    for _ in range(33):
        await host.remove_member((await host.add_bot()).lobby.members[-1].id)
    assert (await refusal(removed.join_lobby(code))).code == codes.REFUSAL_CODE_REMOVED_BY_HOST

    await host.disconnect()
    place = await heir.wait_for_place(lambda it: it.lobby.host_id == heir.player.id)
    assert list(place.lobby.removed) == [removed.player]
    await heir.readmit_player(removed.player.id)
    assert (await removed.join_lobby(code)).lobby.code == code


async def test_a_second_abandon_earns_a_wait_while_the_games_still_run(pair, two, connect):
    quitter, victim = two
    await quick_match(quitter, victim)
    await quitter.leave()
    room_id, _ = await quick_match(quitter, await connect(pair.gateways[0]))
    assert (await quitter.get_leave_cost(room_id)).queue_wait_ms == 60_000
    await quitter.leave()
    told = await refusal(quitter.join_queue("highway", 2))
    assert (told.code, told.arguments) == (codes.REFUSAL_CODE_QUEUE_WAIT, {"minutes": "1"})

    await asyncio.gather(pair.kill("matchmaking", 0), pair.kill("matchmaking", 1))
    later = await refusal(quitter.join_queue("travel", 2))
    assert 0 < (await quitter.get_profile()).queue_wait_ms <= later.retry_after_ms
    assert later.retry_after_ms < told.retry_after_ms <= 60_000
    assert not (await victim.get_profile(quitter.player.id)).queue_wait_ms
    assert (await quitter.create_lobby(LobbyRules(game="travel"))).HasField("lobby")
