"""The service at a glance, read from the totals that the indexer keeps."""

from typing import Any

from sqlalchemy import BigInteger, Row, Table, cast, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin import tables
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import DAY_MS, day_text, read_day, timestamp
from roundtrip.admin.index_activity import PEAK_STEPS_MS, WAIT_BARS_S, players_online
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.admin_pb2 import GetStatsRequest, GetStatsResponse

_DEFAULT_DAYS = 30
_MOST_DAYS = 366
_MOST_STEPS = 750


async def get_stats(context: Context, _: Caller, request: GetStatsRequest) -> GetStatsResponse:
    now_ms = context.now_ms()
    days = read_days(request.from_day, request.to_day, now_ms)
    running = select(func.count()).where(tables.games.c.ended_ms.is_(None))
    known = select(func.count()).where(tables.players.c.deleted_ms.is_(None))
    async with context.database.read() as connection:
        stats = GetStatsResponse(
            players_online=await players_online(connection, now_ms),
            games_running=await connection.scalar(running) or 0,
            players_total=await connection.scalar(known) or 0,
            days=await _days(connection, days),
            games=await _games(connection, days),
            waits=await _waits(connection, days),
            seat_wins=await _seat_wins(connection, days),
        )
        step_ms = next(x for x in PEAK_STEPS_MS if len(days) * DAY_MS // x <= _MOST_STEPS)
        peaks = await _peaks(connection, days, step_ms)
    stats.online_step_seconds = step_ms // 1000
    for at_ms in range(days.start * DAY_MS, min(days.stop * DAY_MS, now_ms + 1), step_ms):
        stats.online.add(at=timestamp(at_ms), players=peaks.get(at_ms, 0))
    return stats


def read_days(from_day: str, to_day: str, now_ms: int) -> range:
    last = read_day(to_day, "to_day") if to_day else now_ms // DAY_MS
    first = read_day(from_day, "from_day") if from_day else last - _DEFAULT_DAYS + 1
    if first > last:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="from_day")
    if last - first >= _MOST_DAYS:
        raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="days", most=_MOST_DAYS)
    return range(first, last + 1)


async def _days(connection: AsyncConnection, days: range) -> list[GetStatsResponse.Day]:
    peaks = await _peaks(connection, days, DAY_MS)
    found = {
        day: GetStatsResponse.Day(day=day_text(day), peak_online=peaks.get(day * DAY_MS, 0))
        for day in days
    }
    for row in await _sums(connection, tables.day_totals, days, "day"):
        day = found[row.day]
        day.players, day.new_players = row.players, row.new_players
        day.returning_players = row.players - row.new_players
    for row in await _sums(connection, tables.game_totals, days, "day"):
        found[row.day].games, found[row.day].completed_games = row.games, row.completed_games
    for row in await _sums(connection, tables.wait_totals, days, "day"):
        day = found[row.day]
        day.tickets, day.mean_wait_ms = row.tickets, row.waited_ms // row.tickets
    return list(found.values())


async def _games(connection: AsyncConnection, days: range) -> list[GetStatsResponse.Games]:
    return [
        GetStatsResponse.Games(
            game=row.game,
            kind=row.kind,
            ending=row.ending,
            games=row.games,
            completed_games=row.completed_games,
            mean_time_ms=row.time_ms // row.games,
        )
        for row in await _sums(connection, tables.game_totals, days, "game", "kind", "ending")
    ]


async def _waits(connection: AsyncConnection, days: range) -> list[GetStatsResponse.Waits]:
    rows = await _sums(connection, tables.wait_totals, days, "game", "from_seconds")
    tickets = {(row.game, row.from_seconds): row.tickets for row in rows}
    return [
        GetStatsResponse.Waits(game=game, from_seconds=bar, tickets=tickets.get((game, bar), 0))
        for game in sorted({row.game for row in rows})
        for bar in WAIT_BARS_S
    ]


async def _seat_wins(connection: AsyncConnection, days: range) -> list[GetStatsResponse.SeatWins]:
    rows = await _sums(connection, tables.position_totals, days, "game", "seats", "position")
    return [GetStatsResponse.SeatWins(**row._asdict()) for row in rows]


async def _peaks(connection: AsyncConnection, days: range, step_ms: int) -> dict[int, int]:
    peaks = tables.online_peaks.c
    query = select(peaks.at_ms, peaks.players).where(
        peaks.step_ms == step_ms,
        peaks.at_ms >= days.start * DAY_MS,
        peaks.at_ms < days.stop * DAY_MS,
    )
    return {row.at_ms: row.players for row in await connection.execute(query)}


async def _sums(connection: AsyncConnection, table: Table, days: range, *by: str) -> list[Row[Any]]:
    """A table's counts over these days, grouped and ordered by some of its keys."""
    groups = [table.c[name] for name in by]
    # PostgreSQL's sum of whole numbers is a decimal.
    sums = (cast(func.sum(x), BigInteger).label(x.name) for x in table.c if not x.primary_key)
    query = select(*groups, *sums).where(table.c.day >= days.start, table.c.day < days.stop)
    return list(await connection.execute(query.group_by(*groups).order_by(*groups)))


HANDLERS: Handlers = {GetStatsRequest: get_stats}
