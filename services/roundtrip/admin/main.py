"""Starts an admin replica. It sends no heartbeats, so no game notices it come or go."""

import asyncio
import contextlib
import time

from roundtrip.admin.authentication import Authenticator
from roundtrip.admin.backend.matches import load_nickname_rules
from roundtrip.admin.build import HANDLERS, start_background_work
from roundtrip.admin.connect import ConnectApi
from roundtrip.admin.context import Context
from roundtrip.admin.database import Database
from roundtrip.admin.migrations import migrate
from roundtrip.admin.rpc import add_methods
from roundtrip.admin.service import Admin
from roundtrip.admin.web import serve_web
from roundtrip.bus.connection import CONNECT_S
from roundtrip.bus.events import EventStream
from roundtrip.bus.operator_connection import connect_as_operator
from roundtrip.bus.reports import ReportStream
from roundtrip.bus.restrictions import open_restrictions
from roundtrip.mesh.membership import ADMIN
from roundtrip.mesh.node import HEARTBEAT_S, LOOP_LAG
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.events import now_ms
from roundtrip.runtime.process import Process
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.tasks import Tasks


async def run(process: Process) -> None:
    settings, tasks = process.settings, Tasks()
    if not settings.admin_port:
        raise CannotRun("The console needs a port that is not 0: set ROUNDTRIP_ADMIN_PORT.")
    load_nickname_rules(settings)  # So that a bad word list is named now, and not in a call.
    database = Database(
        settings.admin_database.get_secret_value(),
        settings.admin_database_password.get_secret_value(),
    )
    database.is_migrating = True

    def fail(failure: CannotRun) -> None:
        if not process.stopping.is_set():
            process.fail(failure)

    async def start(context: Context) -> None:
        """The process answers its probes meanwhile, since the database may be long in coming."""
        try:
            await EventStream(context.bus.store, settings).declare()
            await ReportStream(context.bus.store).declare(settings.keep_events_days)
            await migrate(database.url)
        except CannotRun as failure:
            fail(failure)
        except Exception:
            fail(CannotRun("The database could not be migrated; the log has the cause."))
            raise
        else:
            database.is_migrating = False
            start_background_work(context, tasks)

    async with contextlib.AsyncExitStack() as cleanup:
        cleanup.push_async_callback(database.close)
        bus = await cleanup.enter_async_context(
            connect_as_operator(settings, ADMIN, CONNECT_S, fail)
        )
        cleanup.callback(process.stopping.set)
        cleanup.push_async_callback(tasks.cancel)
        restrictions = Restrictions(await open_restrictions(bus.store), time.time)
        context = Context(settings, database, bus, restrictions, now_ms)
        admin, authenticator = Admin(context, HANDLERS), Authenticator(context)
        add_methods(process.server, admin, authenticator)
        routes = ConnectApi(admin, authenticator, settings.admin_url).routes()
        await cleanup.enter_async_context(serve_web(settings, routes))
        tasks.spawn(_measure_loop_lag())
        tasks.spawn(start(context))
        await process.serve(lambda: database.is_up and not database.is_migrating)
        # Calls in progress still need the database.
        await process.stop_server()


async def _measure_loop_lag() -> None:
    while True:
        due_at = time.monotonic() + HEARTBEAT_S
        await asyncio.sleep(HEARTBEAT_S)
        LOOP_LAG.observe(max(0, time.monotonic() - due_at))
