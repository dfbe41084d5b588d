"""Blocks, renames and links in matchmaking, with two replicas on simulated time."""

from asyncio import sleep

import pytest
from tests.matchmaking.simulation import player, simulate
from tests.matchmaking.test_invitations import played
from tests.matchmaking.test_lobbies import JOON, MINA, SORA, lobby_of, refused, simulated

from roundtrip.matchmaking.account_links import MOST_LINKED_GUESTS
from roundtrip.matchmaking.block_lists import MOST_BLOCKED
from roundtrip.matchmaking.pairing import Candidate, pair
from roundtrip.matchmaking.restriction_expiry import KEEP_RENAME_S
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1.matchmaking_pb2 import JoinQueueRequest, Place
from roundtrip.v1.matchmaking_state_pb2 import Profile
from roundtrip.v1.table_pb2 import Player

ACCOUNT = Player(id="app-account-1", nickname="From the app")
WATCH_S = 0.5


async def block(sim, who, whom):
    await sim.call(sim.a.block_lists.block, who, whom.id)
    await sleep(WATCH_S)


async def queue(sim, *players, seats=2, humans_only=True):
    sim.report_presence(connected=players)
    request = JoinQueueRequest(game="travel", seats=seats, humans_only=humans_only)
    for each in players:
        await sim.call(sim.b.player_actions.join_queue, each, request)
    await sleep(3)


async def rated_game(sim, *players):
    await queue(sim, *players)
    await sim.a.record_outcome(sim.engine.end((await sim.place(players[0])).room.room_id))


async def leaders(sim):
    players = [each.player for each in (await sim.b.leaderboards.get("travel")).entries]
    await sim.b.nicknames.look_up(players)
    return {each.id: each.nickname for each in players}


def test_a_run_passes_over_players_who_block_each_other():
    a, c, d = (Candidate(name, 1000, 1, True) for name in "acd")
    b = Candidate("b", 1000, 1, True, blocked_by={"c"})
    assert pair([b, c], 2, 15) == []
    assert pair([a, b, c, d], 3, 15) == [[a, b, d]]


@simulated
async def test_quick_match_keeps_two_apart_whoever_blocks(sim):
    await block(sim, MINA, JOON)
    await queue(sim, JOON, MINA)
    assert not sim.engine.plans
    await queue(sim, SORA)
    [seated] = sim.engine.holders.values()
    assert SORA.id in seated and len(seated) == 2


@simulated
async def test_a_lobby_is_not_filled_with_anybody_kept_from_its_players(sim):
    theo = player("theo")
    await block(sim, JOON, MINA)
    await block(sim, SORA, theo)
    lobby = await lobby_of(sim, MINA, seats=4, open_to_queue=True)
    sim.report_presence(connected=[MINA])
    await queue(sim, JOON, SORA, theo, seats=4, humans_only=False)
    place = await sim.place(MINA)
    assert place.lobby.code == lobby.code
    assert [each.id for each in place.lobby.members] == [MINA.id, SORA.id]


@simulated
async def test_a_blockers_lobby_answers_as_one_that_has_closed(sim):
    closed = await lobby_of(sim, MINA)
    lobby = await lobby_of(sim, MINA)
    await block(sim, MINA, JOON)
    for call in (sim.b.player_actions.get_invitation, sim.b.player_actions.join_lobby):
        answers = []
        for code in (closed.code, lobby.code):
            with pytest.raises(Refused) as caught:
                await sim.call(call, JOON, code)
            answers.append(caught.value.refusal)
        assert answers[0] == answers[1]

    await sim.call(sim.b.block_lists.unblock, MINA, JOON.id)
    assert (await sim.call(sim.b.player_actions.join_lobby, JOON, lobby.code)).lobby.code


@simulated
async def test_neither_sees_the_others_rematch(sim):
    for first, second in ((MINA, JOON), (JOON, MINA)):
        await sim.call(sim.a.block_lists.unblock, MINA, JOON.id)
        await sleep(WATCH_S)
        room_id = (await played(sim, MINA, JOON, SORA)).room_id
        await block(sim, MINA, JOON)
        opened = (await sim.call(sim.a.player_actions.rematch, first, room_id)).lobby
        await sleep(WATCH_S)
        assert await sim.place(second) == Place()
        # The blocked player waits for the blocker as for anybody who does not answer.
        assert (second in opened.awaited) == (first == JOON)

        apart = (await sim.call(sim.b.player_actions.rematch, second, room_id)).lobby
        await sleep(WATCH_S)
        assert apart.code != opened.code and not (await sim.place(first)).rematch_of
        assert (
            await sim.call(sim.b.player_actions.rematch, SORA, room_id)
        ).lobby.code == opened.code
        for each in (MINA, JOON, SORA):
            await sim.call(sim.a.player_actions.withdraw, each.id)
        await sleep(WATCH_S)


@simulated
async def test_the_block_list_has_a_limit_and_takes_a_repeat(sim):
    for number in range(MOST_BLOCKED):
        await sim.call(sim.a.block_lists.block, MINA, f"player-{number}")
    assert len(await sim.call(sim.b.block_lists.block, MINA, "player-0")) == MOST_BLOCKED
    with refused("too_many"):
        await block(sim, MINA, JOON)
    for player_id in (MINA.id, "a.b.>", ""):
        with refused("malformed"):
            await sim.call(sim.a.block_lists.block, MINA, player_id)


@simulated
async def test_a_new_name_is_everywhere_and_no_older_token_brings_the_old_one_back(sim):
    await rated_game(sim, MINA, JOON)
    assert (await leaders(sim))[MINA.id] == MINA.nickname
    await sim.a.restrictions.rename(MINA.id, "Renamed")
    await sleep(WATCH_S)
    assert (await leaders(sim))[MINA.id] == "Renamed"

    def age(restriction):
        restriction.rename.at -= KEEP_RENAME_S + 1

    await sim.a.restrictions.change(MINA.id, age)
    await sim.a.restriction_expiry.run_once()
    await sleep(10)
    assert not sim.b.restrictions.restricted_keys()
    await rated_game(sim, MINA, SORA)
    assert await sim.call(sim.b.nicknames.sync, MINA) == (await leaders(sim))[MINA.id] == "Renamed"
    games = (await sim.b.profiles.get(JOON, MINA.id)).games
    names = [{each.player.nickname for each in game.plan.occupants} for game in games]
    assert names == [{"Renamed", SORA.nickname}, {MINA.nickname, JOON.nickname}]


@simulated
async def test_lists_show_an_apps_latest_name_and_no_tables_number(sim):
    twin = Player(id=JOON.id, nickname=ACCOUNT.nickname)
    await rated_game(sim, ACCOUNT, twin)
    assert set((await leaders(sim)).values()) == {ACCOUNT.nickname}
    sim.a.nicknames.note_caller(Player(id=ACCOUNT.id, nickname="Changed"))
    await sleep(10)
    assert (await leaders(sim))[ACCOUNT.id] == "Changed"


@pytest.mark.parametrize("seed", range(12))
def test_a_link_that_is_repeated_after_any_crash_moves_the_record_once(seed):
    async def scenario(sim):
        await rated_game(sim, MINA, JOON)
        await block(sim, SORA, MINA)
        await sim.a.restrictions.rename(MINA.id, "A guest's name")
        await sleep(2)
        before = await sim.a.profiles.get(MINA, "")
        sim.failure_rate = 0.04
        while sim.failure_rate:
            try:
                await sim.call(
                    sim.rng.choice(sim.replicas).account_links.move_record, ACCOUNT, MINA.id
                )
                sim.failure_rate = 0
            except (StoreUnavailable, Refused):
                await sleep(0.1)
        await sleep(3)
        await sim.call(sim.a.nicknames.sync, MINA)

        after = await sim.b.profiles.get(ACCOUNT, "")
        assert (after.player, after.ratings, after.games) == (ACCOUNT, before.ratings, before.games)
        assert await leaders(sim) == {ACCOUNT.id: ACCOUNT.nickname, JOON.id: JOON.nickname}
        assert sim.b.restrictions.blocks(SORA.id, ACCOUNT.id)
        with refused("already_linked"):
            await sim.call(sim.a.account_links.move_record, Player(id="app-another"), MINA.id)

    simulate(scenario, seed)


@simulated
async def test_a_link_keeps_a_removal_and_the_abandons_of_both(sim):
    code = (await lobby_of(sim, MINA, JOON)).code
    await sim.call(sim.a.host_actions.remove, MINA.id, JOON.id)
    for who, times in ((JOON, [20]), (ACCOUNT, [30, 10])):
        left = [Profile.Abandon(room_id=f"room-{at}", at=at) for at in times]
        await sim.a.profiles.write(await sim.a.profiles.read(who.id), Profile(abandons=left))
    await sleep(WATCH_S)
    for _ in range(2):
        await sim.call(sim.b.account_links.move_record, ACCOUNT, JOON.id)
    profile = (await sim.a.profiles.read(ACCOUNT.id)).value
    assert [each.at for each in profile.abandons] == [30, 20, 10]
    with refused("removed_by_host"):
        await sim.call(sim.a.player_actions.join_lobby, ACCOUNT, code)
    [removed] = (await sim.place(MINA)).lobby.removed
    await sim.call(sim.a.host_actions.readmit, MINA.id, removed.id)
    assert (await sim.call(sim.a.player_actions.join_lobby, ACCOUNT, code)).lobby.code == code


@simulated
async def test_a_link_is_refused_in_a_game_and_onto_a_record(sim):
    await rated_game(sim, MINA, ACCOUNT)
    before = [await sim.a.profiles.get(each, "") for each in (MINA, ACCOUNT)]
    with refused("account_has_record"):
        await sim.call(sim.a.account_links.move_record, ACCOUNT, MINA.id)
    assert [await sim.a.profiles.get(each, "") for each in (MINA, ACCOUNT)] == before

    await queue(sim, MINA, JOON)
    with refused("already_playing"):
        await sim.call(sim.a.account_links.move_record, Player(id="app-another"), MINA.id)


@simulated
async def test_an_account_remembers_every_linked_guest_up_to_a_limit(sim):
    guest_ids = [f"guest-{number:03}" for number in range(MOST_LINKED_GUESTS)]
    for guest_id in (*guest_ids, guest_ids[0]):
        await sim.call(sim.a.account_links.move_record, ACCOUNT, guest_id)
    with refused("too_many"):
        await sim.call(sim.a.account_links.move_record, ACCOUNT, "one-guest-more")
    assert (await sim.b.profiles.read(ACCOUNT.id)).value.linked_from == guest_ids
