"""Nobody waits on an absent or idle player, and a removed one stays out, with the default times."""

from asyncio import sleep

import pytest
from tests.matchmaking.simulation import TRAVEL, player, simulate
from tests.matchmaking.test_invitations import played
from tests.matchmaking.test_lobbies import (
    JOON,
    MINA,
    SORA,
    lobby_of,
    members,
    queue,
    refused,
    simulated,
)

from roundtrip.mesh.node import GRACE_S
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.matchmaking_pb2 import AddBotRequest, LobbyRules, Place
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_NORMAL

EASY_BOT = AddBotRequest(level=BOT_LEVEL_EASY)


async def seat_a_ticket(sim, seats=3, **ticket):
    await lobby_of(sim, MINA, seats=seats, open_to_queue=True)
    await queue(sim, SORA, seats, **ticket)
    await sleep(3)
    assert await members(sim, SORA) == [MINA.id, SORA.id]


async def occupants(sim, who):
    plan = sim.engine.plans[(await sim.place(who)).room.room_id]
    return [each.player.id or each.bot for each in plan.occupants]


async def host_id(sim, who):
    return (await sim.place(who)).lobby.host_id


@simulated
async def test_a_ticket_in_a_lobby_whose_host_never_starts_plays_on_time(sim):
    await seat_a_ticket(sim)
    assert 10_000 < (await sim.place(SORA)).lobby.starts_in_ms < 12_500
    await sleep(14)
    assert await occupants(sim, SORA) == [MINA.id, SORA.id, BOT_LEVEL_NORMAL]


@simulated
async def test_a_host_cannot_change_the_game_under_a_ticket(sim):
    await seat_a_ticket(sim)
    configure = sim.b.host_actions.configure
    await sim.call(configure, MINA.id, LobbyRules(seats=3, listed=True))
    for rules in (LobbyRules(seats=4), LobbyRules(seats=3, hold_ms=600_000)):
        with refused("promised_to_queue"):
            await sim.call(configure, MINA.id, rules)
    await sim.call(sim.a.host_actions.start, MINA.id)
    assert len(await occupants(sim, SORA)) == 3


@pytest.mark.parametrize("rules", [{"options": {"pace": "slow"}}, {"hold_ms": 600_000}])
def test_a_lobby_with_other_rules_gets_no_ticket(rules, monkeypatch):
    pace = GameInfo.Option(name="pace", default_value="usual", choices=["usual", "slow"])
    game = GameInfo(options=[pace])
    game.MergeFrom(TRAVEL)
    monkeypatch.setattr("tests.matchmaking.simulation.TRAVEL", game)

    async def scenario(sim):
        await lobby_of(sim, MINA, seats=2, open_to_queue=True, **rules)
        await queue(sim, SORA)
        await sleep(17)
        assert await occupants(sim, SORA) == [SORA.id, BOT_LEVEL_NORMAL]

    simulate(scenario)


@pytest.mark.parametrize("mishap", ["host goes", "host removes"])
def test_a_ticket_whose_lobby_fails_it_still_plays_on_time(mishap):
    async def scenario(sim):
        await seat_a_ticket(sim)
        await sleep(9)
        if mishap == "host goes":
            sim.report_presence(disconnected=[MINA])
        else:
            await sim.call(sim.b.host_actions.remove, MINA.id, SORA.id)
        await sleep(6)
        assert await occupants(sim, SORA) == [SORA.id, BOT_LEVEL_NORMAL, BOT_LEVEL_NORMAL]
        assert await members(sim, MINA) == [MINA.id]

    simulate(scenario)


@simulated
async def test_a_ticket_in_a_lobby_is_told_that_the_service_is_full(sim):
    await seat_a_ticket(sim)
    sim.engine.refuses_one_in = 1
    await sleep(17)
    assert (await sim.place(SORA)).HasField("refusal")


@simulated
async def test_a_ticket_for_humans_only_never_gets_a_bot_from_a_host(sim):
    await lobby_of(sim, MINA, JOON, seats=3, open_to_queue=True)
    await queue(sim, SORA, 3, humans_only=True)
    await sleep(3)
    await sim.call(sim.a.player_actions.withdraw, JOON.id)
    with refused("promised_to_queue"):
        await sim.call(sim.a.host_actions.add_bot, MINA.id, EASY_BOT)
    with refused("too_few_players"):
        await sim.call(sim.a.host_actions.start, MINA.id)
    await sleep(15)
    assert (await sim.place(SORA)).ticket.humans_only


@simulated
async def test_the_role_passes_from_a_host_who_has_gone_but_the_seat_stays(sim):
    await lobby_of(sim, MINA, JOON, SORA)
    await sleep(GRACE_S)
    sim.report_presence(disconnected=[MINA, JOON])
    await sleep(18)
    assert await host_id(sim, SORA) == MINA.id
    await sleep(5)
    assert await host_id(sim, SORA) == SORA.id
    assert await members(sim, SORA) == [MINA.id, JOON.id, SORA.id]
    assert (await sim.call(sim.b.host_actions.start, SORA.id)).HasField("room")


@pytest.mark.parametrize("listed", [False, True])
def test_a_host_who_is_sending_the_link_keeps_the_room(listed):
    async def scenario(sim):
        lobby = await lobby_of(sim, MINA, listed=listed)
        sim.report_presence(disconnected=[MINA])
        await sleep(150)
        assert not sim.a.places.list_tables().lobbies
        sim.report_presence(connected=[JOON])
        await sim.call(sim.b.player_actions.join_lobby, JOON, lobby.code)
        await sleep(15)
        sim.report_presence(connected=[MINA])
        await sleep(60)
        assert await host_id(sim, MINA) == MINA.id
        assert len(sim.a.places.list_tables().lobbies) == listed

    simulate(scenario)


@pytest.mark.parametrize(("listed", "host"), [(True, JOON), (False, MINA)])
def test_an_idle_host_keeps_friends_waiting_but_not_strangers(listed, host):
    async def scenario(sim):
        await lobby_of(sim, MINA, JOON, listed=listed)
        await sleep(115)
        assert await host_id(sim, JOON) == MINA.id
        await sleep(10)
        assert await host_id(sim, JOON) == host.id

    simulate(scenario)


@simulated
async def test_a_rematch_offer_lapses_with_its_maker(sim):
    room_id = (await played(sim, MINA, JOON)).room_id
    await sim.call(sim.a.player_actions.rematch, MINA, room_id)
    await sleep(GRACE_S)
    sim.report_presence(disconnected=[MINA])
    await sleep(18)
    assert (await sim.place(JOON)).rematch_of == room_id
    sim.notified.clear()
    await sleep(5)
    assert await sim.place(JOON) == Place()
    assert JOON.id in sim.notified


@simulated
async def test_no_number_of_removals_lets_a_removed_player_back_but_the_host_can(sim):
    code, host = (await lobby_of(sim, MINA, JOON)).code, sim.a.host_actions
    await sim.call(host.remove, MINA.id, JOON.id)
    for _ in range(40):
        bot = (await sim.call(host.add_bot, MINA.id, EASY_BOT)).lobby.members[-1]
        await sim.call(host.remove, MINA.id, bot.id)
    for guest in map(player, map(str, range(99))):
        await sim.call(sim.b.player_actions.join_lobby, guest, code)
        await sim.call(host.remove, MINA.id, guest.id)
    with refused("removed_by_host"):
        await sim.call(sim.b.player_actions.join_lobby, JOON, code)
    with refused("room_full"):
        await sim.call(sim.b.player_actions.join_lobby, SORA, code)

    assert (await sim.place(MINA)).lobby.removed[0] == JOON
    await sim.call(host.readmit, MINA.id, JOON.id)
    assert not (await sim.call(sim.b.player_actions.join_lobby, JOON, code)).lobby.removed
    with refused("not_host"):
        await sim.call(host.readmit, JOON.id, guest.id)
