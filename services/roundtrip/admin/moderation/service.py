"""Moderation's methods and background work, for the admin service's build."""

from functools import partial

from roundtrip.admin.context import Context, Handlers
from roundtrip.admin.moderation import (
    announcements,
    deletion,
    export,
    farms,
    ratings,
    reports,
    sanctions,
    trade_flags,
)
from roundtrip.admin.moderation.report_intake import run_report_intake
from roundtrip.admin.moderation.trade_weighing import run_trade_weighing
from roundtrip.bus.indexed_data import serve_indexed_data
from roundtrip.runtime.tasks import Tasks

HANDLERS: Handlers = {
    **announcements.HANDLERS,
    **deletion.HANDLERS,
    **export.HANDLERS,
    **farms.HANDLERS,
    **ratings.HANDLERS,
    **reports.HANDLERS,
    **sanctions.HANDLERS,
    **trade_flags.HANDLERS,
}


def start_background_work(context: Context, tasks: Tasks) -> None:
    tasks.spawn(deletion.DeletionFollower(context).run())
    tasks.spawn(context.restrictions.watch())
    tasks.spawn(run_report_intake(context))
    tasks.spawn(run_trade_weighing(context))
    tasks.spawn(serve_indexed_data(context.bus.store.client, partial(export.read_page, context)))
