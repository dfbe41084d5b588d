"""Deletes from the database what has been kept for long enough."""

import asyncio

from sqlalchemy import Column, delete, func, select, update

from roundtrip.admin import tables
from roundtrip.admin.backend import expiry
from roundtrip.admin.context import Context
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation import tables as moderation
from roundtrip.admin.moderation.farms import KEEP_WINS_DAYS
from roundtrip.ids import ACCOUNT
from roundtrip.runtime.errors import StoreUnavailable, internal_error

_EVERY_S = 600
_RETRY_S = 10
_SLICE_MS = 3_600_000
"""One transaction deletes the rows of this much time, so that none holds the lock for long."""


async def run_retention(context: Context) -> None:
    while True:
        try:
            await prune(context)
        except StoreUnavailable:
            await asyncio.sleep(_RETRY_S)
            continue
        except Exception:
            internal_error("old rows could not be deleted")
        await asyncio.sleep(_EVERY_S)


async def prune(context: Context) -> None:
    settings, now_ms = context.settings, context.now_ms()
    for column, keep_days in (
        (tables.chat_lines.c.at_ms, settings.admin_keep_chat_days),
        # An id must outlast its event, which is read again if the stream is restored.
        (tables.indexed_events.c.indexed_ms, settings.keep_events_days + 1),
        (moderation.reports.c.at_ms, settings.admin_keep_reports_days),
        (moderation.report_lines.c.reported_ms, settings.admin_keep_reports_days),
        (moderation.sanctions.c.ends_ms, settings.admin_keep_reports_days),
        (moderation.rated_wins.c.at_ms, KEEP_WINS_DAYS),
        (moderation.farm_flags.c.at_ms, KEEP_WINS_DAYS),
        (moderation.trade_flags.c.at_ms, KEEP_WINS_DAYS),
        (moderation.unweighed_games.c.at_ms, KEEP_WINS_DAYS),
        (tables.gateway_counts.c.at_ms, 1),
        (tables.sessions.c.expires_ms, 0),
    ):
        await _delete_before(context, column, max(0, now_ms - int(keep_days * DAY_MS)))
    await expiry.prune(context)

    players = tables.players
    expired = update(players).where(
        players.c.last_seen_ms < max(0, now_ms - int(settings.keep_guests_days * DAY_MS)),
        players.c.search != "",
        func.substr(players.c.id, 1, len(ACCOUNT)) != ACCOUNT,
    )
    async with writing_index(context.database) as connection:
        await connection.execute(expired.values(nicknames=[], search=""))
    await context.database.checkpoint()


async def _delete_before(context: Context, column: Column[int], cutoff_ms: int) -> None:
    while True:
        async with context.database.read() as connection:
            oldest_ms = await connection.scalar(select(func.min(column)))
        if oldest_ms is None or oldest_ms >= cutoff_ms:
            return
        async with context.database.write() as connection:
            before_ms = min(cutoff_ms, oldest_ms + _SLICE_MS)
            await connection.execute(delete(column.table).where(column < before_ms))
