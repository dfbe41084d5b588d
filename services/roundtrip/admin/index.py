"""Writing to the index: which function takes which event, one transaction at a time."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin import index_activity, index_games, index_players
from roundtrip.admin.backend import new_events
from roundtrip.admin.database import Database, insert_new
from roundtrip.admin.tables import cursors
from roundtrip.bus.events import EVENTS
from roundtrip.v1.events_pb2 import ServiceEvent

INDEXERS: dict[str, Callable[[AsyncConnection, ServiceEvent], Awaitable[None]]] = {
    "game_began": index_games.game_began,
    "game_ended": index_games.game_ended,
    "trade_made": index_games.trade_made,
    "line_said": index_players.line_said,
    "player_renamed": index_players.player_renamed,
    "player_seen": index_players.player_seen,
    "guest_linked": index_players.guest_linked,
    "queue_waited": index_activity.queue_waited,
    "players_online": index_activity.online_counted,
    "rating_changed": new_events.rating_changed,
    "turn_waiting": new_events.turn_waiting,
}
"""By the field of ServiceEvent."""


@contextlib.asynccontextmanager
async def writing_index(database: Database) -> AsyncIterator[AsyncConnection]:
    """A transaction during which no other replica writes to the index."""
    lock = select(cursors.c.stream).where(cursors.c.stream == EVENTS).with_for_update()
    async with database.write() as connection:
        while not await connection.scalar(lock):
            await insert_new(connection, cursors, stream=EVENTS, checksum="")
        yield connection


async def index_event(connection: AsyncConnection, event: ServiceEvent) -> None:
    """An event of a kind that a later release has added is passed over."""
    if indexer := INDEXERS.get(event.WhichOneof("kind") or ""):
        await indexer(connection, event)
