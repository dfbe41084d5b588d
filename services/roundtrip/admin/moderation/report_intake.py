"""Copies reports from their stream to the database. A report that it has is passed over."""

import asyncio

import structlog
from sqlalchemy import func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend import new_events
from roundtrip.admin.context import Context
from roundtrip.admin.database import insert_new
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.games import chat_record
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation.reports import OPEN
from roundtrip.admin.moderation.tables import report_lines, reports
from roundtrip.admin.tables import chat_lines, players
from roundtrip.bus.reports import REPORTS
from roundtrip.bus.stream_reader import StreamReader
from roundtrip.runtime.deletion import remove_from_report
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.say_keys import say_key
from roundtrip.v1.report_pb2 import StoredReport

log = structlog.get_logger()

_POLL_S = 0.5
_MOST_LINES_PUT_BACK = 50


async def run_report_intake(context: Context) -> None:
    reader, after = StreamReader(context.bus.store, REPORTS), 0
    while True:
        try:
            last = (await reader.bounds())[1]
            if last < after:  # The stream has been restored or replaced.
                after = 0
            if last > after:
                async for message in reader.scan(after=after):
                    await _take(context, message.data)
                    after = message.sequence
        except StoreUnavailable as error:
            log.debug("reports wait", cause=str(error))
        await asyncio.sleep(_POLL_S)


async def add_report(context: Context, report: StoredReport) -> None:
    if report.at_ms < context.now_ms() - context.settings.admin_keep_reports_days * DAY_MS:
        return
    # Under the index's lock, which a deletion takes too.
    async with writing_index(context.database) as connection:
        await _add_reported_lines(connection, report)
        remove_from_report(report, await _deleted_since(connection, report))
        is_new = await insert_new(
            connection,
            reports,
            id=report.id,
            at_ms=report.at_ms,
            reporter_id=report.reporter_id,
            player_id=report.reported.id,
            nickname=report.reported.nickname,
            reason=report.reason,
            comment=report.comment,
            room_id=report.room_id,
            line_id=report.line_id,
            update_number=report.update_number,
            state=OPEN,
            resolved_by="",
        )
        rows = [
            {
                "report_id": report.id,
                "position": position,
                "reported_ms": report.at_ms,
                "player_id": line.player.id,
                "say_id": say_key(line.say),
                "nickname": line.player.nickname,
                "text": line.say.text,
                "emoticon": line.say.emoticon,
            }
            for position, line in enumerate(report.lines)
        ]
        if is_new and rows:
            await connection.execute(insert(report_lines), rows)
        if is_new:
            await new_events.report_filed(connection, report)


async def _take(context: Context, data: bytes) -> None:
    try:
        await add_report(context, StoredReport.FromString(data))
    except StoreUnavailable:
        raise
    except Exception:
        internal_error("a report cannot be indexed")


async def _add_reported_lines(connection: AsyncConnection, report: StoredReport) -> None:
    """Whoever said it may have pushed it out of the table's last lines, or used its id again."""
    if not report.line_id:
        return
    prefix, player_id = f"{report.line_id}.", report.reported.id
    kept = [say_key(line.say) for line in report.lines if line.player.id == player_id]
    query = select(chat_lines).where(
        chat_lines.c.player_id == player_id,
        chat_lines.c.room_id == report.room_id,
        func.substr(chat_lines.c.say_id, 1, len(prefix)) == prefix,
        chat_lines.c.say_id.not_in(kept),
    )
    rows = await connection.execute(query.order_by(chat_lines.c.at_ms).limit(_MOST_LINES_PUT_BACK))
    for position, row in enumerate(rows):
        report.lines.insert(position, chat_record(row).line)


async def _deleted_since(connection: AsyncConnection, report: StoredReport) -> set[str]:
    named = {report.reporter_id, report.reported.id, *(line.player.id for line in report.lines)}
    query = select(players.c.id).where(
        players.c.id.in_(named), players.c.deleted_ms >= report.at_ms
    )
    return set(await connection.scalars(query))
