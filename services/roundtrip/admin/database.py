"""SQLite or PostgreSQL behind one interface, with every outage reduced to StoreUnavailable."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

import asyncpg
import structlog
from sqlalchemy import URL, Connection, Table, event, exc, literal, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from roundtrip.admin import metrics
from roundtrip.runtime.errors import CannotRun, StoreUnavailable

log = structlog.get_logger()

_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgresql": "postgresql+asyncpg",
    "postgres": "postgresql+asyncpg",
}
_CONNECTIONS = 8
_CONNECT_S = 3
_STATEMENT_S = 10
_MONITOR_S = 1.0
# Deleted text is overwritten, and a commit outlasts a power cut.
_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON")
_WRITES = "roundtrip_writes"


class Database:
    def __init__(self, address: str, password: str = "") -> None:
        """Connects when it is first used. Raises CannotRun."""
        self.url = parse_address(address, password)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.is_up = True
        self.is_migrating = False
        self._engine = create_engine(self.url, _STATEMENT_S)
        # SQLite has one writer, and the others poll for its lock in no order.
        self._writing = asyncio.Lock() if self.is_sqlite else contextlib.nullcontext()

    @contextlib.asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        with self._usable():
            async with self._engine.connect() as connection:
                yield connection

    @contextlib.asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        """One transaction. It must not call another service, or open a second."""
        with self._usable():
            async with self._writing, for_writing(self._engine).begin() as connection:
                yield connection

    async def checkpoint(self) -> None:
        """Empties SQLite's write-ahead log, in which deleted text would stay."""
        if self.is_sqlite:
            async with self._writing, self.read() as connection:
                # Through the driver, since it cannot be done in a transaction.
                driver: Any = (await connection.get_raw_connection()).driver_connection
                [(is_busy, *_)] = await driver.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
            if is_busy:
                raise StoreUnavailable("the write-ahead log is being read")

    async def monitor(self) -> None:
        """Runs for ever, noting whether the database answers."""
        while True:
            try:
                async with self.read() as connection:
                    await connection.execute(select(literal(1)))
                self.is_up = True
            except StoreUnavailable as error:
                if self.is_up:
                    log.warning("the database does not answer", cause=str(error))
                self.is_up = False
            metrics.DATABASE_UP.set(self.is_up)
            await asyncio.sleep(_MONITOR_S)

    async def close(self) -> None:
        await self._engine.dispose()

    def _usable(self) -> contextlib.AbstractContextManager[None]:
        if self.is_migrating:
            raise StoreUnavailable("the database is not migrated yet")
        return database_errors()


def insert(connection: AsyncConnection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has the `on_conflict_*` methods, which are the same in both dialects."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


async def insert_new(connection: AsyncConnection, table: Table, /, **row: object) -> bool:
    """Whether it was inserted. It is not if its key is taken."""
    statement = insert(connection, table).on_conflict_do_nothing().returning(*table.primary_key)
    return (await connection.execute(statement, row)).first() is not None


async def add_to(
    connection: AsyncConnection, table: Table, key: Mapping[str, object], /, **amounts: int
) -> None:
    """Adds to the counts of a row, which is made if need be."""
    statement = insert(connection, table)
    sums = {name: table.c[name] + statement.excluded[name] for name in amounts}
    await connection.execute(
        statement.on_conflict_do_update(index_elements=list(key), set_=sums), {**key, **amounts}
    )


def create_engine(url: URL, statement_s: float | None) -> AsyncEngine:
    options: dict[str, Any] = {"timeout": _STATEMENT_S}
    if url.get_backend_name() == "postgresql":
        # So that a replica which freezes does not keep its locks.
        settings = {"idle_in_transaction_session_timeout": "30s"}
        options = {"timeout": _CONNECT_S, "command_timeout": statement_s}
        options["server_settings"] = settings
        # asyncpg reads libpq's parameters, such as sslmode, only from an address.
        if url.query:
            options["dsn"] = URL.create("postgresql", query=url.query).render_as_string()
            url = url.set(query={})
    engine = create_async_engine(
        url,
        connect_args=options,
        pool_size=_CONNECTIONS,
        max_overflow=0,
        pool_timeout=_STATEMENT_S,
        pool_pre_ping=url.get_backend_name() == "postgresql",
        hide_parameters=True,
    )
    if url.get_backend_name() == "sqlite":
        event.listen(engine.sync_engine, "connect", _configure_sqlite)
        event.listen(engine.sync_engine, "begin", _begin_sqlite)
    return engine


def for_writing(engine: AsyncEngine) -> AsyncEngine:
    return engine.execution_options(**{_WRITES: True})


@contextlib.contextmanager
def database_errors() -> Iterator[None]:
    """An error in a statement or its values is a bug, and stays what it is."""
    try:
        yield
    except (exc.IntegrityError, exc.DataError, exc.ProgrammingError):
        raise
    except exc.DBAPIError as error:
        if str(getattr(error.orig, "sqlstate", "")).startswith("22"):  # A data exception.
            raise
        raise StoreUnavailable(str(error.orig)) from error
    except (exc.TimeoutError, OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        raise StoreUnavailable(str(error) or repr(error)) from error


def parse_address(address: str, password: str) -> URL:
    wanted = "set ROUNDTRIP_ADMIN_DATABASE to postgresql://USER@HOST/NAME or sqlite:///FILE."
    if not address:
        raise CannotRun(f"The admin service needs a database: {wanted}")
    try:
        url = make_url(address)
        url = url.set(drivername=_DRIVERS[url.drivername])
    except (exc.ArgumentError, KeyError, ValueError):
        raise CannotRun(f"That is not the address of a database: {wanted}") from None
    if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
        raise CannotRun(f"SQLite needs a file: {wanted}")
    return url.set(password=password) if password else url


def _configure_sqlite(connection: Any, _record: object) -> None:
    # Left to itself, the driver begins a transaction only at its first write.
    connection.isolation_level = None
    with contextlib.closing(connection.cursor()) as cursor:
        for pragma in _PRAGMAS:
            cursor.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    """A reader that becomes a writer fails at once if another process has written meanwhile."""
    writes = connection.get_execution_options().get(_WRITES)
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
