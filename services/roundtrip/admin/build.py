"""Puts the admin service together."""

from roundtrip.admin import (
    audit,
    credentials,
    csv_export,
    games,
    live_rooms,
    metrics,
    players,
    stats,
)
from roundtrip.admin.backend import service as backend
from roundtrip.admin.backfill import Backfill
from roundtrip.admin.context import Context, Handlers
from roundtrip.admin.indexer import Indexer
from roundtrip.admin.moderation import service as moderation
from roundtrip.admin.retention import run_retention
from roundtrip.bus.events import EVENTS, stored_event
from roundtrip.runtime.tasks import Tasks

HANDLERS: Handlers = {
    **audit.HANDLERS,
    **backend.HANDLERS,
    **credentials.HANDLERS,
    **csv_export.HANDLERS,
    **games.HANDLERS,
    **live_rooms.HANDLERS,
    **moderation.HANDLERS,
    **players.HANDLERS,
    **stats.HANDLERS,
}


def start_background_work(context: Context, tasks: Tasks) -> None:
    """The database must have been migrated."""
    indexer = Indexer(context, EVENTS, stored_event)
    metrics.BEHIND.set_function(lambda: indexer.behind)
    tasks.spawn(context.database.monitor())
    tasks.spawn(indexer.run())
    tasks.spawn(Backfill(context, indexer).run())
    tasks.spawn(run_retention(context))
    moderation.start_background_work(context, tasks)
    backend.start_background_work(context, tasks)
