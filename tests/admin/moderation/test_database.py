"""Farm flags, retention and paging, on both databases with no other service."""

import pytest
from sqlalchemy import func, select
from tests.admin.operators import NOON_MS
from tests.admin.sample_events import JOON, MINA, game, said, seen

from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.moderation import tables
from roundtrip.admin.moderation.export import read_page
from roundtrip.admin.moderation.redaction import remove_player
from roundtrip.admin.moderation.report_intake import add_report
from roundtrip.admin.retention import prune
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.admin_pb2 import GetStatsRequest, ListAuditEntriesRequest
from roundtrip.v1.records_pb2 import IndexedDataQuery
from roundtrip.v1.report_pb2 import StoredReport
from roundtrip.v1.table_pb2 import Player


async def win(local, winner, losers, first_minute=0, rounds=12):
    for minute, loser in enumerate(losers, first_minute):
        at_ms = NOON_MS + minute * 60_000
        events = game(f"{winner.id}-{minute}", winner, loser, at_ms=at_ms, rated=True)
        events[1].game_ended.outcome.round = rounds
        await local.index(*events)


async def flags(local):
    found = (await local.call(api.ListFarmFlagsRequest())).flags
    return {each.player.id: (list(each.signs), each.suspect_wins) for each in found}


def report(at_ms=NOON_MS, **fields):
    line = said("room-0001", MINA, "hello there", at_ms).line_said.line
    about = {"reporter_id": JOON.id, "reported": MINA, "room_id": "room-0001", "lines": [line]}
    return StoredReport(id=f"report-{at_ms}", at_ms=at_ms, **about | fields)


async def test_each_kind_of_farm_is_flagged_and_an_honest_winner_is_not(local):
    regulars = [Player(id=f"app-regular-{number}") for number in range(5)]
    friend, breeder, quick, honest = (Player(id=f"player-{x}") for x in ("f", "b", "q", "h"))
    await win(local, friend, [regulars[0]] * 5 + regulars[1:3])
    await win(local, breeder, [Player(id=f"guest-{number}") for number in range(6)])
    await win(local, quick, regulars, rounds=2)
    await win(local, honest, [*regulars, *(Player(id=f"visitor-{n}") for n in range(5))])
    assert await flags(local) == {
        friend.id: (["same_opponent"], 5),
        breeder.id: (["fresh_guests"], 6),
        quick.id: (["thrown_games"], 5),
    }

    local.now_ms += DAY_MS
    await local.call(api.DismissFarmFlagRequest(player_id=friend.id))
    await win(local, friend, [regulars[0]] * 4, first_minute=1500)
    assert friend.id not in await flags(local)
    await win(local, friend, [regulars[0]], first_minute=1600)
    assert (await flags(local))[friend.id] == (["same_opponent"], 5)


async def test_what_has_been_kept_for_long_enough_is_dropped(local):
    await add_report(local.context, report())
    await win(local, MINA, [JOON] * 5)
    sanction = {"player_id": MINA.id, "kind": 4, "at_ms": NOON_MS, "sanction_id": "s"}
    sanction |= dict.fromkeys(("reason", "operator", "report_id", "lifted_by"), "")
    async with local.context.database.write() as connection:
        rows = [sanction | {"ends_ms": ends_ms} for ends_ms in (NOON_MS, None)]
        await connection.execute(tables.sanctions.insert(), rows)

    async def rows_after(days):
        local.now_ms = NOON_MS + days * DAY_MS
        await prune(local.context)
        kept = (tables.rated_wins, tables.farm_flags, tables.reports, tables.report_lines)
        async with local.context.database.read() as connection:
            counts = (select(func.count()).select_from(x) for x in (*kept, tables.sanctions))
            return [await connection.scalar(each) for each in counts]

    assert await rows_after(29) == [5, 1, 1, 1, 2]
    assert await rows_after(179) == [0, 0, 1, 1, 2]
    assert await rows_after(181) == [0, 0, 0, 0, 1]


async def test_a_line_that_was_pushed_out_of_the_evidence_is_put_back(local):
    insult = said("room-0001", MINA, "the insult", NOON_MS - 1000)
    await local.index(insult)
    await add_report(local.context, filed := report(line_id=insult.line_said.line.say.id))
    lines = (await local.call(api.GetReportRequest(report_id=filed.id))).lines
    assert [(x.line.say.text, x.HasField("at")) for x in lines] == [
        ("the insult", True),
        ("hello there", False),
    ]


async def test_a_long_record_is_exported_whole_and_nothing_late_brings_it_back(local):
    lines = [said("room-0001", MINA, f"line {n}", NOON_MS + n) for n in range(400)]
    await local.index(seen(MINA), *lines, *game("room-0001", MINA, JOON))

    async def exported():
        pages, query = [], IndexedDataQuery(player_ids=[MINA.id])
        while not pages or query.after:
            pages.append(await read_page(local.context, query))
            query.after = pages[-1].next
        return pages[0].data.player.nickname, [x.text for it in pages for x in it.data.chat]

    assert await exported() == (MINA.nickname, [f"line {n}" for n in range(400)])
    await remove_player(local.context, MINA.id, NOON_MS + DAY_MS)
    await local.index(seen(MINA), *lines[:2])
    await add_report(local.context, filed := report(comment="She said hello there"))
    assert await exported() == ("", [])
    evidence = await local.call(api.GetReportRequest(report_id=filed.id))
    assert not (evidence.lines or evidence.comment or evidence.nickname)


async def test_every_text_under_the_reported_id_is_put_back(local):
    told = [said("room-0001", MINA, text, NOON_MS - 9) for text in ("hi", "the insult", "hi")]
    told[1].at_ms += 1
    assert len({event.id for event in told}) == 2
    await local.index(*told, said("room-0001", MINA, "under another id", NOON_MS - 8))
    await add_report(local.context, filed := report(line_id=told[0].line_said.line.say.id))
    evidence = await local.call(api.GetReportRequest(report_id=filed.id))
    marked = [x.line.say.text for x in evidence.lines if x.line.say.id == evidence.line_id]
    assert marked == ["hi", "the insult"]


async def test_reading_a_report_is_audited_under_its_player_and_room(local):
    await add_report(local.context, filed := report())
    await local.call(api.GetReportRequest(report_id=filed.id))
    await local.call(api.ResolveReportRequest(report_id=filed.id, state="dismissed"))
    found = await local.call(ListAuditEntriesRequest(player_id=MINA.id, room_id="room-0001"))
    assert [each.method for each in found.entries] == ["ResolveReport", "GetReport"]


@pytest.mark.parametrize(
    ("days_ago", "expected"),
    [([2], [(1, 0), (0, 0), (0, 0)]), ([0, 2], [(1, 0), (0, 0), (0, 1)])],
)
async def test_visits_indexed_after_a_deletion_count_a_player_as_new_once(
    local, days_ago, expected
):
    await remove_player(local.context, MINA.id, NOON_MS)
    await local.index(*(seen(MINA, NOON_MS - each * DAY_MS) for each in days_ago))
    days = (await local.call(GetStatsRequest())).days[-3:]
    assert [(day.new_players, day.returning_players) for day in days] == expected
