"""The statistics and the players as CSV, in which no cell is a formula."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy import select

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import DAY_MS, day_text
from roundtrip.admin.players import present_nickname
from roundtrip.admin.stats import get_stats, read_days
from roundtrip.admin.tables import players
from roundtrip.refusal import Refused
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_MALFORMED

_PLAYER_COLUMNS = ("id", "nickname", "first_seen_at", "last_seen_at", "games")
_MOST_PLAYERS = 2000
_FORMULA_STARTS = ("=", "+", "-", "@")


async def export_csv(
    context: Context, caller: Caller, request: api.ExportCsvRequest
) -> api.ExportCsvResponse:
    days = read_days(request.from_day, request.to_day, context.now_ms())
    first, last = day_text(days[0]), day_text(days[-1])
    field = api.GetStatsResponse.DESCRIPTOR.fields_by_name.get(request.table)
    if request.table == "players":
        text = to_csv(_PLAYER_COLUMNS, await _players(context, days))
    elif field and field.message_type:
        stats = await get_stats(context, caller, api.GetStatsRequest(from_day=first, to_day=last))
        columns = list(field.message_type.fields_by_name)
        rows = ([getattr(row, each) for each in columns] for row in getattr(stats, field.name))
        text = to_csv(columns, rows)
    else:
        raise Refused(REFUSAL_CODE_MALFORMED, field="table")
    return api.ExportCsvResponse(file_name=f"{request.table}-{first}-{last}.csv", csv=text)


def to_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    out.write("\N{BYTE ORDER MARK}")
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    return out.getvalue()


async def _players(context: Context, days: range) -> list[tuple[object, ...]]:
    seen_ms = players.c.last_seen_ms
    latest = (
        select(players.c.id)
        .where(seen_ms >= days.start * DAY_MS, seen_ms < days.stop * DAY_MS)
        .order_by(seen_ms.desc())
        .limit(_MOST_PLAYERS)
    )
    columns = players.c.id, players.c.nicknames, players.c.first_seen_ms, seen_ms, players.c.games
    query = select(*columns).where(players.c.id.in_(latest)).order_by(seen_ms.desc())
    async with context.database.read() as connection:
        rows = (await connection.execute(query)).all()
    return [
        (player_id, present_nickname(nicknames), _time(first_ms), _time(last_ms), games)
        for player_id, nicknames, first_ms, last_ms, games in rows
    ]


def _time(at_ms: int) -> datetime:
    return datetime.fromtimestamp(at_ms // 1000, UTC)


def _cell(value: object) -> object:
    if isinstance(value, Timestamp):
        value = _time(value.ToMilliseconds())
    if not isinstance(value, str):
        return value
    # Where the separator is a semicolon or a tab, a spreadsheet begins a cell there too.
    return ";".join(map(_as_text, " ".join(value.split()).split(";")))


def _as_text(text: str) -> str:
    """Spreadsheets in East Asia read full-width signs as a formula's too."""
    start = unicodedata.normalize("NFKC", text).lstrip(' "')
    return f"'{text}" if start.startswith(_FORMULA_STARTS) else text


HANDLERS: Handlers = {api.ExportCsvRequest: export_csv}
