"""The events that a backend reads from a cursor."""

import asyncio

import pytest
from sqlalchemy import delete
from tests.admin.operators import NOON_MS
from tests.admin.sample_events import JOON, MINA, game
from tests.services.gameplay import refusal

from roundtrip.admin.backend import event_log, expiry
from roundtrip.admin.backend.tables import backend_events, event_bounds
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.retention import prune
from roundtrip.engine.waiting_turn import WaitingTurn
from roundtrip.ids import new_load_test_id
from roundtrip.runtime import events
from roundtrip.runtime.outbox import Outbox
from roundtrip.tools.simulation.scheduler import run_on_simulated_time
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.backend_pb2 import ListEventsRequest
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, CONTROL_HUMAN, PHASE_RUNNING, Player
from roundtrip.v1.webhooks_pb2 import ListDeliveriesRequest, SetWebhookRequest


async def listed(local, **fields):
    return await local.call(ListEventsRequest(**fields))


async def test_a_cursor_skips_nothing_while_several_replicas_index(local):
    games = [game(f"BCDFGH-room-{at}", MINA, JOON) for at in range(12)]
    writing = asyncio.gather(*(local.index(*told) for told in games * 2))
    read, after, has_all = [], "", False
    while not has_all:
        was_written = writing.done()
        page = await listed(local, after=after, limit=5)
        read += [(each.data.match.room_id, each.type) for each in page.events]
        after, has_all = page.next, was_written and not page.more

    await writing
    rooms = [room_id for room_id, _ in read[::2]]
    assert sorted(rooms) == sorted(began.game_began.room_id for began, _ in games)
    assert read == [(room_id, kind) for room_id in rooms for kind in ("game.began", "game.ended")]
    only = await listed(local, types=["rating.changed"])
    assert (list(only.events), only.next) == ([], after)


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_an_end_has_the_result_and_a_load_test_has_no_events(local):
    await local.index(*game("BCDFGH-load", Player(id=new_load_test_id()), None))
    await local.index(*reversed(game("BCDFGH-room", MINA, None, winner=2, lost=[1])))

    began, ended = (each.data.match for each in (await listed(local)).events)
    assert (began.ending, ended.ending, ended.rounds) == ("", "last_round", 12)
    seats = [(x.player.id, bool(x.bot), x.rank, x.lost_seat) for x in ended.seats]
    assert seats == [(MINA.id, False, 2, True), ("", True, 1, False)]


async def test_old_events_go_and_a_cursor_before_them_is_told_so(local, monkeypatch):
    monkeypatch.setattr(expiry, "_AT_ONCE", 1)
    monkeypatch.setattr(events, "now_ms", lambda: local.now_ms)
    await local.call(SetWebhookRequest(name="app", url="http://127.0.0.1/hook"))
    await local.index(*game("BCDFGH-old", MINA, JOON))
    behind, up_to_date = [(await listed(local, limit=limit)).next for limit in (1, 2)]
    local.now_ms += 15 * DAY_MS
    await local.index(*game("BCDFGH-new", MINA, JOON))

    await prune(local.context)

    for after in ("", up_to_date):
        kept = (await listed(local, after=after)).events
        assert [each.data.match.room_id for each in kept] == ["BCDFGH-new"] * 2
    assert len((await local.call(ListDeliveriesRequest())).deliveries) == 2
    assert (await refusal(listed(local, after=behind))).code == codes.REFUSAL_CODE_CURSOR_EXPIRED
    for after in ("soon", "9" * 18):
        assert (await refusal(listed(local, after=after))).code == codes.REFUSAL_CODE_MALFORMED


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_a_cursor_outlasts_a_database_that_was_restored(local, monkeypatch):
    monkeypatch.setattr(events, "now_ms", lambda: local.now_ms)
    await local.index(*game("BCDFGH-lost", MINA, JOON))
    after = (await listed(local)).next
    async with local.context.database.write() as connection:
        for table in (backend_events, event_bounds):
            await connection.execute(delete(table))
    local.now_ms += 1000

    await local.index(events.rating_changed(MINA.id, "BCDFGH-next", "travel", 1010, 10, NOON_MS))
    assert [x.type for x in (await listed(local, after=after)).events] == [event_log.RATING_CHANGED]


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_a_game_that_is_indexed_late_has_no_events_that_would_have_expired(local):
    for days in (15, 13):
        room_id = f"BCDFGH-{days}-days"
        await local.index(*game(room_id, MINA, JOON, at_ms=NOON_MS - days * DAY_MS))
        async with local.context.database.write() as connection:
            await expiry.drop_history(local.context, connection, room_id)
    assert [x.data.match.room_id for x in (await listed(local)).events] == ["BCDFGH-13-days"] * 2


def test_a_turn_is_told_once_and_not_to_a_player_who_is_back_at_once():
    class Stream(Outbox):
        def add(self, event):
            told.append((event.player_id, event.turn_waiting.round))

    async def step(seat, connected, wait_s):
        room.prompt.seat, room.seats[0].connected = seat, connected
        assert watch.look_at(room) == (not connected)
        await asyncio.sleep(wait_s)

    async def scenario():
        for seat, connected, wait_s in ((1, False, 1), (1, True, 9), (2, False, 9), (3, False, 9)):
            await step(seat, connected, wait_s)
        assert not told
        room.round = 2
        for _ in range(3):
            await step(1, False, 9)
        room.round = 3
        await step(1, False, 1)
        watch.cancel()
        await asyncio.sleep(9)

    setup = game("BCDFGH-room", MINA, JOON, None)[0].game_began.setup
    seats = [Room.Seat(control=CONTROL_HUMAN, connected=True)] * 2 + [
        Room.Seat(control=CONTROL_BOT)
    ]
    room = Room(id="BCDFGH-room", setup=setup, seats=seats, round=1, phase=PHASE_RUNNING)
    told, watch = [], WaitingTurn(Stream(), time_scale=1)
    run_on_simulated_time(scenario(), 0)
    assert told == [(MINA.id, 2)]
