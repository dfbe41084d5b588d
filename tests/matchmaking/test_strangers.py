"""What a public lobby shows to strangers, and what its host cannot do to them."""

from asyncio import sleep

import pytest
from tests.matchmaking.simulation import player, simulate
from tests.matchmaking.test_invitations import played, preview
from tests.matchmaking.test_lobbies import JOON, MINA, SORA, lobby_of, simulated
from tests.matchmaking.test_waiting import EASY_BOT, host_id

from roundtrip.gateway.roster import Roster
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import Player


async def configure(sim, host, **rules):
    return (await sim.call(sim.a.host_actions.configure, host.id, LobbyRules(**rules))).lobby


@pytest.mark.parametrize("rule", ["listed", "open_to_queue"])
def test_a_public_rematch_names_the_awaited_only_to_the_former_players(rule):
    async def scenario(sim):
        room_id = (await played(sim, MINA, JOON)).room_id
        code = (await sim.call(sim.a.player_actions.rematch, MINA, room_id)).lobby.code
        assert (await preview(sim, SORA, code)).lobby.awaited == [JOON]
        assert (await configure(sim, MINA, **{rule: True})).awaited == [JOON]
        assert (await preview(sim, JOON, code)).lobby.awaited == [JOON]
        assert not (await preview(sim, SORA, code)).lobby.awaited
        assert not any(each.awaited for each in sim.a.places.list_tables().lobbies)
        assert not (await sim.call(sim.b.player_actions.join_lobby, SORA, code)).lobby.awaited
        await configure(sim, MINA)
        assert not (await sim.place(SORA)).lobby.awaited

    simulate(scenario)


@pytest.mark.parametrize("rule", ["listed", "open_to_queue"])
def test_a_lobby_that_was_joined_in_public_stays_public(rule):
    async def scenario(sim):
        await lobby_of(sim, MINA, JOON, **{rule: True})
        assert Roster.of_lobby(await configure(sim, MINA)).is_public
        await sleep(125)
        assert await host_id(sim, JOON) == JOON.id
        room = (await sim.call(sim.a.host_actions.start, JOON.id)).room
        plan = sim.engine.plans[room.room_id]
        assert (plan.public, plan.listed) == (True, False)

    simulate(scenario)


@simulated
async def test_friends_can_list_their_lobby_late_and_make_it_private_again(sim):
    await lobby_of(sim, MINA, JOON)
    await sleep(400)
    assert (await configure(sim, MINA, listed=True)).public
    await sleep(100)
    assert not Roster.of_lobby(await configure(sim, MINA)).is_public
    await sleep(400)
    assert await host_id(sim, JOON) == MINA.id


@simulated
async def test_nothing_that_others_do_gives_an_idle_host_more_time(sim):
    code, actions = (await lobby_of(sim, MINA, listed=True)).code, sim.b.player_actions
    await sleep(200)
    sim.report_presence(connected=[JOON, SORA])
    await sim.call(actions.join_lobby, JOON, code)
    await sleep(100)
    await sim.call(actions.join_lobby, Player(id=JOON.id, nickname="Renamed"), code)
    await sim.call(actions.join_lobby, SORA, code)
    await sim.call(actions.withdraw, SORA.id)
    await sleep(15)
    assert await host_id(sim, JOON) == MINA.id
    await sleep(10)
    assert await host_id(sim, JOON) == JOON.id
    await sleep(110)
    assert await host_id(sim, JOON) == JOON.id


@simulated
async def test_a_hosts_own_changes_give_them_five_minutes_at_most(sim):
    await lobby_of(sim, MINA, JOON, listed=True)
    for _ in range(3):
        await sleep(97)
        bot = (await sim.call(sim.a.host_actions.add_bot, MINA.id, EASY_BOT)).lobby.members[-1]
        await sim.call(sim.a.host_actions.remove, MINA.id, bot.id)
    await sleep(12)
    assert await host_id(sim, JOON) == JOON.id


@simulated
async def test_the_list_leaves_out_a_lobby_whose_host_blocks_the_viewer(sim):
    await lobby_of(sim, MINA, SORA, listed=True)
    for blocked in (JOON, SORA):
        await sim.call(sim.a.block_lists.block, MINA, blocked.id)
    await sleep(1)
    viewers = (JOON.id, SORA.id, player("theo").id, "")
    assert [len(sim.b.places.list_tables(each).lobbies) for each in viewers] == [0, 1, 1, 1]
