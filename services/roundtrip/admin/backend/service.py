"""The backend's methods and background work, for the admin service's build."""

from roundtrip.admin.backend import deliveries, event_log, lookups, matches, webhooks
from roundtrip.admin.backend.sender import Sender, measure_backlog
from roundtrip.admin.context import Context, Handlers
from roundtrip.runtime.tasks import Tasks

HANDLERS: Handlers = {
    **deliveries.HANDLERS,
    **event_log.HANDLERS,
    **lookups.HANDLERS,
    **matches.HANDLERS,
    **webhooks.HANDLERS,
}


def start_background_work(context: Context, tasks: Tasks) -> None:
    tasks.spawn(Sender(context).run())
    tasks.spawn(measure_backlog(context))
