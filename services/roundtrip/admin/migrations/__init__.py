"""Alembic's migrations, which a replica runs as it starts.

They only add, so a replica of the release before goes on working beside the new schema.
"""

import asyncio
from pathlib import Path

import structlog
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, exc, func, select

from roundtrip.admin.database import create_engine, database_errors, for_writing
from roundtrip.runtime.errors import CannotRun, StoreUnavailable

log = structlog.get_logger()

_LOCK = 0x726F756E64
_RETRY_S = 0.5
_LASTING_STATES = ("28", "3D", "42")
"""PostgreSQL's classes for a wrong password, a missing database and a missing privilege."""


async def migrate(url: URL) -> None:
    """Waits for a database that is busy or out of reach. Raises CannotRun if waiting is in vain."""
    engine, last_cause = create_engine(url, statement_s=None), ""
    try:
        while True:
            try:
                with database_errors():
                    async with for_writing(engine).begin() as connection:
                        return await connection.run_sync(_upgrade)
            except (StoreUnavailable, exc.DBAPIError) as error:
                cause = _driver_error(error)
                if _lasts(url, cause):
                    raise CannotRun(f"Cannot use the database {url.database}: {cause}") from None
                if repr(cause) != last_cause:
                    log.warning("the database does not answer", cause=(last_cause := repr(cause)))
            await asyncio.sleep(_RETRY_S)
    finally:
        await engine.dispose()


def configuration(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _upgrade(connection: Connection) -> None:
    """Replicas take turns. In SQLite the transaction already holds the one lock."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
    config = configuration(connection)
    known = {each.revision for each in ScriptDirectory.from_config(config).walk_revisions()}
    found = MigrationContext.configure(connection).get_current_revision()
    if found and found not in known:
        log.warning("a later release has migrated the database", revision=found)
    else:
        command.upgrade(config, "head")


def _driver_error(error: BaseException) -> BaseException:
    cause = (error.__cause__ or error) if isinstance(error, StoreUnavailable) else error
    return (cause.orig or cause) if isinstance(cause, exc.DBAPIError) else cause


def _lasts(url: URL, cause: BaseException) -> bool:
    if url.get_backend_name() == "sqlite":
        return not getattr(cause, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return str(getattr(cause, "sqlstate", "")).startswith(_LASTING_STATES)
