"""The API's methods for the queue of reports."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, and_, func, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import read_limit, read_position, timestamp
from roundtrip.admin.games import chat_record
from roundtrip.admin.moderation.players import add_nicknames
from roundtrip.admin.moderation.tables import report_lines, reports
from roundtrip.admin.tables import chat_lines
from roundtrip.ids import check_id
from roundtrip.refusal import Refused
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import Player

OPEN, UPHELD, DISMISSED = "open", "upheld", "dismissed"


async def list_reports(
    context: Context, _: Caller, request: api.ListReportsRequest
) -> api.ListReportsResponse:
    limit, is_queue = read_limit(request.limit), request.state == OPEN
    order = reports.c.at_ms, reports.c.id
    query = select(reports).order_by(*(each if is_queue else each.desc() for each in order))
    if request.state:
        query = query.where(reports.c.state == _check_state(request.state))
    if player_id := request.player_id.strip():
        query = query.where(reports.c.player_id == check_id(player_id, "player_id"))
    if request.after:
        last_ms, _dot, last_id = request.after.partition(".")
        place = read_position(last_ms), last_id
        query = query.where(tuple_(*order) > place if is_queue else tuple_(*order) < place)
    async with context.database.read() as connection:
        rows = (await connection.execute(query.limit(limit + 1))).all()
        records = await _records(connection, rows[:limit])
        waiting = await connection.scalar(select(func.count()).where(reports.c.state == OPEN))
    last = rows[limit - 1] if len(rows) > limit else None
    return api.ListReportsResponse(
        reports=records, next=f"{last.at_ms}.{last.id}" if last else "", open=waiting or 0
    )


async def get_report(
    context: Context, _: Caller, request: api.GetReportRequest
) -> api.GetReportResponse:
    async with context.database.read() as connection:
        row = await require_report(connection, request.report_id)
        is_same_line = and_(
            chat_lines.c.player_id == report_lines.c.player_id,
            chat_lines.c.say_id == report_lines.c.say_id,
            chat_lines.c.room_id == row.room_id,
        )
        lines = await connection.execute(
            select(report_lines, chat_lines.c.at_ms)
            .outerjoin(chat_lines, is_same_line)
            .where(report_lines.c.report_id == row.id)
            .order_by(report_lines.c.position)
        )
        [record] = await _records(connection, [row])
    return api.GetReportResponse(
        report=record,
        comment=row.comment,
        nickname=row.nickname,
        lines=map(chat_record, lines),
        line_id=row.line_id,
        update_number=row.update_number,
    )


async def resolve_report(
    context: Context, caller: Caller, request: api.ResolveReportRequest
) -> api.ResolveReportResponse:
    state = _check_state(request.state)
    async with context.database.write() as connection:
        await set_state(connection, request.report_id, state, caller.name, context.now_ms())
        [record] = await _records(connection, [await require_report(connection, request.report_id)])
    return api.ResolveReportResponse(report=record)


async def require_report(connection: AsyncConnection, report_id: str) -> Row[Any]:
    found = await connection.execute(select(reports).where(reports.c.id == report_id))
    if (row := found.first()) is None:
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_REPORT)
    return row


async def set_state(
    connection: AsyncConnection, report_id: str, state: str, operator: str, now_ms: int
) -> None:
    by, at_ms = ("", None) if state == OPEN else (operator, now_ms)
    statement = update(reports).where(reports.c.id == report_id, reports.c.state != state)
    await connection.execute(statement.values(state=state, resolved_by=by, resolved_ms=at_ms))


async def _records(connection: AsyncConnection, rows: Sequence[Row[Any]]) -> list[api.ReportRecord]:
    # The concatenation keeps SQLite from reading every open report through the index of states.
    is_open = reports.c.state + "" == OPEN
    counted = await connection.execute(
        select(reports.c.player_id, func.count(reports.c.reporter_id.distinct()))
        .where(reports.c.player_id.in_({row.player_id for row in rows}), is_open)
        .group_by(reports.c.player_id)
    )
    reporters = dict(counted.all())
    records = [
        api.ReportRecord(
            id=row.id,
            at=timestamp(row.at_ms),
            reporter=Player(id=row.reporter_id),
            reported=Player(id=row.player_id, nickname=row.nickname),
            reason=row.reason,
            room_id=row.room_id,
            state=row.state,
            resolved_by=row.resolved_by,
            resolved_at=timestamp(row.resolved_ms),
            reporters=reporters.get(row.player_id, 0),
        )
        for row in rows
    ]
    await add_nicknames(connection, (x for each in records for x in (each.reporter, each.reported)))
    return records


def _check_state(state: str) -> str:
    if state not in (OPEN, UPHELD, DISMISSED):
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="state")
    return state


HANDLERS: Handlers = {
    api.ListReportsRequest: list_reports,
    api.GetReportRequest: get_report,
    api.ResolveReportRequest: resolve_report,
}
