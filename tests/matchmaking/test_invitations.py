"""What a code shows before a seat is taken, rematch offers, and the progress of listed games."""

from asyncio import gather, sleep

import pytest
from tests.matchmaking.test_lobbies import JOON, MINA, SORA, lobby_of, refused, simulated

from roundtrip.refusal import Refused, code_name
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.table_pb2 import PHASE_RUNNING


async def preview(sim, who, code):
    return await sim.call(sim.b.player_actions.get_invitation, who, code)


async def played(sim, *players, **rules):
    lobby = await lobby_of(sim, *players, **rules)
    await sim.call(sim.a.host_actions.start, players[0].id)
    await sim.a.record_outcome(sim.engine.end(lobby.room_id))
    return lobby


@simulated
async def test_an_invitation_shows_the_lobby_and_whether_it_can_be_joined(sim):
    lobby = await lobby_of(sim, MINA, seats=2)
    shown = await preview(sim, SORA, f"https://example.com/r/{lobby.code.lower()}")
    assert (shown.lobby, shown.HasField("refusal")) == (lobby, False)
    assert await sim.place(SORA) == Place()

    await sim.call(sim.a.player_actions.join_lobby, JOON, lobby.code)
    assert code_name((await preview(sim, SORA, lobby.code)).refusal.code) == "room_full"
    assert not (await preview(sim, JOON, lobby.code)).HasField("refusal")

    await sim.call(sim.a.host_actions.remove, MINA.id, JOON.id)
    with refused("removed_by_host"):
        await preview(sim, JOON, lobby.code)
    await sim.call(sim.a.player_actions.join_lobby, SORA, lobby.code)
    await sim.call(sim.a.host_actions.start, MINA.id)
    assert (await preview(sim, SORA, lobby.code)).refusal.arguments == {"room_id": lobby.room_id}
    with refused("bad_code"):
        await preview(sim, SORA, "ZZZZZZ")


@simulated
async def test_a_lobby_that_has_gone_says_why_long_after(sim):
    ended = await played(sim, MINA, JOON)
    left = await lobby_of(sim, MINA)
    await sim.call(sim.a.player_actions.withdraw, MINA.id)
    absent = await lobby_of(sim, JOON, listed=True)
    sim.report_presence(disconnected=[JOON])
    await sleep(300)

    for lobby, reason in ((ended, "ended"), (left, "left"), (absent, "absent")):
        assert lobby.code not in sim.buckets.lobbies.keys
        for call in (sim.a.player_actions.get_invitation, sim.a.player_actions.join_lobby):
            with pytest.raises(Refused, match=f"^room_gone reason={reason}$"):
                await sim.call(call, SORA, lobby.code)


@simulated
async def test_a_rematch_names_those_it_waits_for_until_they_come_or_decline(sim):
    room_id = (await played(sim, MINA, JOON, SORA)).room_id
    opened = await sim.call(sim.a.player_actions.rematch, MINA, room_id)
    assert list(opened.lobby.awaited) == [JOON, SORA]
    await sleep(2)

    sim.notified.clear()
    await sim.call(sim.a.player_actions.rematch, JOON, room_id)
    await sleep(2)
    assert SORA.id in sim.notified
    offer = (await sim.place(SORA)).rematch
    assert ([each.id for each in offer.members], offer.awaited) == ([MINA.id, JOON.id], [SORA])

    # The record of the rematch expires, and its lobby is still open.
    sim.buckets.rematches.keys.clear()
    for _ in range(2):
        assert await sim.call(sim.a.player_actions.decline_rematch, SORA.id, room_id) == Place()
    assert not (await sim.place(MINA)).lobby.awaited


@simulated
async def test_a_player_who_declined_can_still_come(sim):
    room_id = (await played(sim, MINA, JOON)).room_id
    opened = await sim.call(sim.a.player_actions.rematch, MINA, room_id)
    await sim.call(sim.b.player_actions.decline_rematch, JOON.id, room_id)
    joined = await sim.call(sim.b.player_actions.rematch, JOON, room_id)
    assert joined.lobby.code == opened.lobby.code


@simulated
async def test_progress_costs_one_read_however_many_ask_and_never_holds_up_the_list(sim):
    await lobby_of(sim, MINA, JOON, listed=True)
    await sim.call(sim.a.host_actions.start, MINA.id)
    reads, get_room = [], sim.engine.get_room

    async def get_room_slower_each_time(*arguments):
        reads.append(arguments)
        await sleep(100 * (len(reads) - 1))
        return await get_room(*arguments)

    async def phase():
        (game,) = (await sim.a.progress.add_to(sim.a.places.list_tables())).games
        return game.progress.phase

    sim.engine.get_room = get_room_slower_each_time
    for count in (1, 1, 2, 2):
        assert await gather(*(phase() for _ in range(50))) == [PHASE_RUNNING] * 50
        assert len(reads) == count
        await sleep(6)
