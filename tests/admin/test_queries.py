"""What the API answers, given what was indexed."""

import csv
import io
import random
import unicodedata

import pytest
from sqlalchemy import update
from tests.admin.operators import NOON_MS, LocalAdmin
from tests.admin.sample_events import GAME_MS, JOON, MINA, game, said, seen
from tests.services.gameplay import refusal

from roundtrip.admin import tables
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.retention import prune
from roundtrip.ids import account_digest, account_id, new_load_test_id
from roundtrip.refusal import code_name
from roundtrip.runtime import events
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1.table_pb2 import Player

ROOM, OTHER_ROOM = "BCDFGH-room-one", "JKMNPQ-room-two"


async def names(local, text, **fields):
    found = await local.call(api.FindPlayersRequest(text=text, **fields))
    return [player.nickname for player in found.players]


async def room_ids(local, **fields):
    return [each.room_id for each in (await local.call(api.FindGamesRequest(**fields))).games]


async def test_players_are_found_by_any_name_id_or_sub_as_people_type_them(local):
    issuer = "https://app.example.com"
    local = LocalAdmin(Settings(issuer=issuer), local.context.database)
    account = Player(id=account_id(account_digest(issuer, "kim@example.com")), nickname="100%_Kim")
    await local.index(
        seen(MINA),
        seen(account),
        seen(JOON, NOON_MS + 2),
        seen(JOON, NOON_MS, nickname="Old name"),
        seen(JOON, NOON_MS + 3, id="player-joonho", nickname="Joonho"),
    )

    assert await names(local, " ＪＯＯＮ\n") == ["Joon", "Joonho"]
    assert await names(local, "oon") == ["Joonho", "Joon"]
    assert await names(local, "old  NAME") == ["Joon"]
    assert await names(local, unicodedata.normalize("NFD", "민아")) == ["민아"]
    assert await names(local, MINA.id) == ["민아"]
    for text in ("kim@example.com", "%", "_"):
        assert await names(local, text) == ["100%_Kim"]
    for text in ("/", "\\", "' OR 1=1 --", "Joon\nOld"):
        assert await names(local, text) == []
    latest = await local.call(api.FindPlayersRequest(limit=1))
    assert (latest.players[0].nickname, latest.more) == ("Joonho", True)


async def test_games_are_found_by_player_code_game_and_day_and_paged(local):
    same_moment = [f"RSTVWX-room-{number}" for number in range(5)]
    await local.index(
        *game(ROOM, MINA, JOON, at_ms=NOON_MS - DAY_MS, rated=True),
        game(OTHER_ROOM, JOON, None, at_ms=NOON_MS + 1, game="highway")[0],
        *(event for room_id in same_moment for event in game(room_id, MINA, None)),
        seen(MINA),
    )

    assert await room_ids(local, player_id=JOON.id) == [OTHER_ROOM, ROOM]
    assert await room_ids(local, player_id=JOON.id, game="travel") == [ROOM]
    assert await room_ids(local, game="highway") == [OTHER_ROOM]
    for code in ("bcd fgh", "https://play.example.com/r/BCDFGH", ROOM, f"http://x/replay/{ROOM}"):
        assert await room_ids(local, code=code) == [ROOM]
    assert await room_ids(local, from_day="2024-10-03", to_day="2024-10-03") == [ROOM]
    assert await room_ids(local, player_id=JOON.id, from_day="2024-10-04") == [OTHER_ROOM]
    for fields, wanted in (({}, [OTHER_ROOM]), ({"player_id": MINA.id}, [])):
        request = api.FindGamesRequest(limit=2, **fields)
        paged = []
        while (
            (page := await local.call(request)) and (paged := [*paged, *page.games]) and page.next
        ):
            request.after = page.next
        assert [each.room_id for each in paged] == [*wanted, *reversed(same_moment), ROOM]

    record = (await local.call(api.GetGameRecordRequest(room_id=ROOM))).game
    assert (record.code, record.kind, record.ending) == ("BCDFGH", "rated", "last_round")
    assert record.ended_at.ToMilliseconds() == NOON_MS - DAY_MS + GAME_MS
    assert [(x.occupant.player.nickname, x.rank) for x in record.seats] == [("민아", 1), ("", 2)]

    await local.index(events.guest_linked(JOON.id, "app-of-joon", NOON_MS))
    assert await room_ids(local, player_id="app-of-joon") == [OTHER_ROOM, ROOM]


async def test_the_statistics_are_the_same_whatever_the_order_and_repeats(local):
    yesterday = NOON_MS - DAY_MS
    repeatable = [
        *game(ROOM, MINA, None, at_ms=yesterday, winner=1, first_seat=2),
        *game(OTHER_ROOM, MINA, JOON, winner=2, first_seat=2, lost=[1], rated=True),
        *game("RSTVWX-closed", MINA, JOON, winner=0),
        game("RSTVWX-running", JOON, None)[0],
        seen(JOON, id="player-looker"),
        seen(JOON, id=new_load_test_id()),
    ]
    await local.index(
        *reversed(repeatable),
        *random.Random(1).sample(repeatable, len(repeatable)),
        events.queue_waited("travel", [0.5, 15.5], NOON_MS),
        events.players_online("gone", 9, NOON_MS - 60_000),
        events.players_online("one", 3, NOON_MS - 2000),
        events.players_online("two", 4, NOON_MS - 1000),
    )

    stats = await local.call(api.GetStatsRequest(from_day="2024-10-03"))

    assert (stats.players_online, stats.games_running, stats.players_total) == (7, 1, 4)
    day = api.GetStatsResponse.Day
    assert list(stats.days) == [
        day(day="2024-10-03", players=1, new_players=1, games=1, completed_games=1),
        day(
            day="2024-10-04",
            players=3,
            new_players=2,
            returning_players=1,
            peak_online=9,
            games=2,
            tickets=2,
            mean_wait_ms=8000,
        ),
    ]
    assert [(each.kind, each.ending, each.games) for each in stats.games] == [
        ("rated", "last_round", 1),
        ("solo", "last_round", 1),
        ("unrated", "closed", 1),
    ]
    assert [(x.position, x.games, x.wins) for x in stats.seat_wins] == [(1, 2, 1), (2, 2, 1)]
    assert {x.from_seconds: x.tickets for x in stats.waits if x.tickets} == {0: 1, 15: 1}
    assert (stats.online_step_seconds, len(stats.online)) == (300, 36 * 12 + 1)
    assert [each.players for each in stats.online[-3:]] == [0, 9, 0]
    found = await local.call(api.FindPlayersRequest(text=MINA.id))
    assert found.players[0].games == 3


async def test_a_formula_stays_text_in_the_csv(local):
    cells = {
        "=1+1": "'=1+1",
        "+cmd": "'+cmd",
        "-2": "'-2",
        "@SUM(A1)": "'@SUM(A1)",
        "＝1": "'＝1",
        "\t=1": "'=1",
        "a;=1": "a;'=1",
        'x",=1': 'x",=1',
        "민아": "민아",
    }
    await local.index(
        *(seen(MINA, NOON_MS - at, id=f"-player-{at}", nickname=x) for at, x in enumerate(cells))
    )

    export = await local.call(api.ExportCsvRequest(table="players"))

    rows = list(csv.DictReader(io.StringIO(export.csv.encode().decode("utf-8-sig"))))
    assert [row["nickname"] for row in rows] == list(cells.values())
    assert rows[0]["id"] == "'-player-0"
    for table in ("days", "online", "games", "waits", "seat_wins"):
        export = await local.call(api.ExportCsvRequest(table=table))
        assert export.file_name == f"{table}-2024-09-05-2024-10-04.csv"
        assert len(export.csv.splitlines()) == {"days": 31, "online": 710}.get(table, 1)


BAD_REQUESTS = [
    (api.FindPlayersRequest(text="a\0"), "malformed", "text"),
    (api.FindPlayersRequest(text="a" * 2049), "too_long", "text"),
    (api.FindPlayersRequest(limit=201), "too_many", "limit"),
    (api.GetPlayerRecordRequest(player_id="nobody-at-all"), "no_such_player", None),
    (api.GetGameRecordRequest(room_id="a.>"), "malformed", "room_id"),
    (api.GetGameTradesRequest(room_id="no-such-room"), "room_gone", None),
    (api.FindGamesRequest(from_day="2024-02-30"), "malformed", "from_day"),
    (api.FindGamesRequest(after="9" * 30 + ".x"), "malformed", "after"),
    (api.GetStatsRequest(from_day="2024-10-05"), "malformed", "from_day"),
    (api.GetStatsRequest(from_day="2020-01-01"), "too_many", "days"),
    (api.ExportCsvRequest(table="players_total"), "malformed", "table"),
    (api.ListAuditEntriesRequest(after="²"), "malformed", "after"),
    (api.CreateCredentialRequest(name="a b", role=api.ROLE_OWNER), "malformed", "name"),
    (api.CreateCredentialRequest(name="kim"), "malformed", "role"),
    (api.CreateCredentialRequest(name="kim", role=9), "malformed", "role"),
    (api.CreateCredentialRequest(name="ＯＷＮＥＲ", role=1), "credential_exists", None),
    (api.RevokeCredentialRequest(name="nobody"), "no_such_credential", None),
]


async def test_bad_requests_are_refused_with_their_cause_and_extreme_ones_are_answered(local):
    for request, code, subject in BAD_REQUESTS:
        refused = await refusal(local.call(request))
        named = refused.arguments.get("field") or refused.arguments.get("limit")
        assert (code_name(refused.code), named) == (code, subject), request

    assert await room_ids(local, to_day="9999-12-31", after="9" * 18 + ".x") == []
    for day in ("1970-01-01", "9999-12-31"):
        assert (await local.call(api.GetStatsRequest(to_day=day))).days[-1].day == day


@pytest.mark.parametrize("days", [1, 31, 181])
async def test_chat_and_guests_names_go_when_their_time_is_up(local, days):
    account = Player(id="app-of-kim", nickname="Kim")
    lines = [said(ROOM, MINA, "안녕"), said(ROOM, MINA, "잘 가", NOON_MS + DAY_MS // 4)]
    await local.index(*game(ROOM, MINA, account), seen(MINA), seen(account), *lines)

    local.now_ms += days * DAY_MS
    await prune(local.context)

    chat = await local.call(api.GetGameChatRequest(room_id=ROOM))
    assert [each.line.say.text for each in chat.lines] == (["안녕", "잘 가"] if days < 30 else [])
    assert set(await names(local, "")) == {"Kim", "민아" if days < 180 else ""}
    assert await room_ids(local, player_id=MINA.id) == [ROOM]


async def test_a_late_event_does_not_bring_back_what_was_deleted(local):
    await local.index(*game(ROOM, MINA, JOON))
    async with local.context.database.write() as connection:
        await connection.execute(update(tables.players).values(deleted_ms=NOON_MS + 1))

    await local.index(seen(MINA), said(ROOM, MINA, "안녕"), seen(JOON, NOON_MS + 2))

    assert await names(local, "") == ["Joon", ""]
    assert not (await local.call(api.GetGameChatRequest(room_id=ROOM))).lines


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_wins_by_seat_leave_out_house_rules(local):
    counted = [{}, {"choice_seconds": "60"}]
    left_out = [{"board": "harsh"}, {"starting_cash": "100"}, {"minutes": "5"}]
    for at, options in enumerate(counted + left_out):
        await local.index(*game(f"BCDFGH-room-{at}", MINA, JOON, options=options))
    stats = await local.call(api.GetStatsRequest())
    assert [(x.position, x.games) for x in stats.seat_wins] == [(1, 2), (2, 2)]
