"""Deletes what is kept for a backend: when it is old, and when its player is deleted."""

from sqlalchemy import ColumnElement, delete, exists, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend.event_log import position_at
from roundtrip.admin.backend.tables import backend_events, deliveries, event_bounds, subs
from roundtrip.admin.context import Context
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index import writing_index
from roundtrip.admin.tables import players

_AT_ONCE = 1000


async def prune(context: Context) -> None:
    now_ms, cutoff_ms, position = context.now_ms(), _cutoff_ms(context), backend_events.c.position
    oldest = select(position).where(position < position_at(cutoff_ms)).order_by(position)
    while True:
        async with writing_index(context.database) as connection:
            if not (expired := (await connection.scalars(oldest.limit(_AT_ONCE))).all()):
                break
            await _delete_events(connection, position <= expired[-1])
            await connection.execute(update(event_bounds).values(expired=expired[-1]))
    # A backend may name somebody who never comes, or never again after their deletion.
    has_come = players.c.last_seen_ms > func.coalesce(players.c.deleted_ms, 0)
    is_stranger = ~exists().where(players.c.id == subs.c.player_id, has_come)
    async with context.database.write() as connection:
        await connection.execute(delete(subs).where(subs.c.at_ms < now_ms - DAY_MS, is_stranger))


async def drop_history(context: Context, connection: AsyncConnection, room_id: str) -> None:
    """In the transaction that indexes a game late, so nobody is told what would have expired."""
    is_old = backend_events.c.at_ms < _cutoff_ms(context)
    await _delete_events(connection, backend_events.c.room_id == room_id, is_old)


async def forget_player(connection: AsyncConnection, player_id: str, deleted_ms: int) -> None:
    """Games and reports keep the player's id, as they do in the index."""
    await connection.execute(
        delete(subs).where(subs.c.player_id == player_id, subs.c.at_ms <= deleted_ms)
    )
    await _delete_events(
        connection, backend_events.c.player_id == player_id, backend_events.c.at_ms <= deleted_ms
    )


def _cutoff_ms(context: Context) -> int:
    return max(0, context.now_ms() - int(context.settings.admin_keep_backend_events_days * DAY_MS))


async def _delete_events(connection: AsyncConnection, *conditions: ColumnElement[bool]) -> None:
    positions = select(backend_events.c.position).where(*conditions)
    await connection.execute(delete(deliveries).where(deliveries.c.position.in_(positions)))
    await connection.execute(delete(backend_events).where(*conditions))
