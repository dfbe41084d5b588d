"""Dumps the database for a backup, and loads such a dump, by each database's own means."""

import asyncio
import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import IO, Literal

from sqlalchemy import URL, MetaData, select, text
from sqlalchemy.exc import ProgrammingError
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.database import create_engine, database_errors, parse_address
from roundtrip.runtime.errors import CannotRun, StoreUnavailable
from roundtrip.runtime.settings import Settings

DatabaseKind = Literal["SQLite", "PostgreSQL"]

_WRITTEN_AT_START = {"alembic_version", "cursors", "sessions"}
"""Tables that have rows before anybody has played."""
_CONNECT_S = 10
_OTHER_SESSIONS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
)


class Dumper(ABC):
    """Its methods raise CannotRun."""

    kind: DatabaseKind

    def __init__(self, url: URL) -> None:
        self._url = url

    @abstractmethod
    def dump(self, file: IO[bytes]) -> None:
        """Writes the database as of one moment, without holding up its writers."""

    @abstractmethod
    async def load(self, file: IO[bytes]) -> None:
        """Replaces an empty database."""

    async def check_empty(self) -> None:
        async with self._tables() as (connection, schema):
            used = [
                name
                for name, table in sorted(schema.tables.items())
                if name not in _WRITTEN_AT_START
                and (await connection.execute(select(1).select_from(table).limit(1))).first()
            ]
        if used:
            raise CannotRun(
                f"The database is not empty: {', '.join(used)} would be lost. "
                "Restore into a new one."
            )

    @contextlib.asynccontextmanager
    async def _tables(self) -> AsyncIterator[tuple[AsyncConnection, MetaData]]:
        engine, schema = create_engine(self._url, None), MetaData()
        try:
            with database_errors():
                async with engine.begin() as connection:
                    await connection.run_sync(schema.reflect)
                    yield connection, schema
        except (StoreUnavailable, ProgrammingError) as error:
            cause = str(getattr(error, "orig", error))
            raise CannotRun(f"Cannot use the {self.kind} database: {cause}.") from None
        finally:
            await engine.dispose()


class _Sqlite(Dumper):
    kind = "SQLite"

    @property
    def _path(self) -> Path:
        return Path(self._url.database or "").absolute()

    def dump(self, file: IO[bytes]) -> None:
        with self._scratch_file() as copy:
            _copy_sqlite(f"{self._path.as_uri()}?mode=rw", copy)
            with copy.open("rb") as copied:
                shutil.copyfileobj(copied, file)

    async def check_empty(self) -> None:
        if self._path.exists():
            await super().check_empty()

    async def load(self, file: IO[bytes]) -> None:
        with self._scratch_file() as copy:
            try:
                with copy.open("wb") as copied:
                    shutil.copyfileobj(file, copied)
                self._path.touch(mode=0o600)
            except OSError as error:
                raise CannotRun(f"Cannot write {self._path}: {error.strerror}.") from None
            _copy_sqlite(copy.as_uri(), self._path)

    @contextlib.contextmanager
    def _scratch_file(self) -> Iterator[Path]:
        """Beside the database, since the system's temporary folder may be small, or in memory."""
        try:
            folder = tempfile.TemporaryDirectory(dir=self._path.parent, prefix=".backup-")
        except OSError as error:
            raise CannotRun(f"Cannot write in {self._path.parent}: {error.strerror}.") from None
        with folder as name:
            yield Path(name, "copy.db")


def _copy_sqlite(source_uri: str, target: Path) -> None:
    try:
        with (
            contextlib.closing(sqlite3.connect(source_uri, uri=True)) as source,
            contextlib.closing(sqlite3.connect(target)) as copy,
        ):
            source.backup(copy)
    except sqlite3.Error as error:
        raise CannotRun(f"Cannot copy the SQLite database: {error}.") from None


class _Postgresql(Dumper):
    kind = "PostgreSQL"

    def dump(self, file: IO[bytes]) -> None:
        with self._run("pg_dump", "--format=custom", stdout=subprocess.PIPE) as program:
            assert program.stdout
            shutil.copyfileobj(program.stdout, file)

    async def check_empty(self) -> None:
        async with self._tables() as (connection, _):
            if await connection.scalar(_OTHER_SESSIONS):
                raise CannotRun("Stop the admin service first: the database is in use.")
        await super().check_empty()

    async def load(self, file: IO[bytes]) -> None:
        async with self._tables() as (connection, schema):
            await connection.run_sync(schema.drop_all)
        await asyncio.to_thread(self._restore, file)

    def _restore(self, file: IO[bytes]) -> None:
        flags = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
        with (
            self._run("pg_restore", *flags, stdin=subprocess.PIPE) as program,
            contextlib.suppress(BrokenPipeError),  # Its complaint says why it stopped reading.
        ):
            assert program.stdin
            with program.stdin:
                shutil.copyfileobj(file, program.stdin)

    @contextlib.contextmanager
    def _run(
        self,
        name: str,
        *flags: str,
        stdin: int = subprocess.DEVNULL,
        stdout: int = subprocess.DEVNULL,
    ) -> Iterator[subprocess.Popen[bytes]]:
        if not (path := shutil.which(name)):
            raise CannotRun(
                f"Install {name}, of the server's version or later: postgresql-client has it."
            )
        url = self._url
        # Anybody on the machine can read a command's arguments, so the password is a variable.
        address = URL.create(
            "postgresql", url.username, None, url.host, url.port, url.database, url.query
        )
        variables = {"PGCONNECT_TIMEOUT": str(_CONNECT_S), **os.environ}
        if url.password:
            variables["PGPASSWORD"] = url.password
        command = [path, *flags, "--no-password", f"--dbname={address.render_as_string()}"]
        with subprocess.Popen(
            command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, env=variables
        ) as program:
            yield program
            assert program.stderr
            complaint = " ".join(program.stderr.read().decode(errors="replace").split())
        if program.returncode:
            raise CannotRun(complaint or f"{name} ended with status {program.returncode}.")


def dumper_of(settings: Settings) -> Dumper | None:
    if not (address := settings.admin_database.get_secret_value()):
        return None
    url = parse_address(address, settings.admin_database_password.get_secret_value())
    return _Sqlite(url) if url.get_backend_name() == "sqlite" else _Postgresql(url)
