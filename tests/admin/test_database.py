"""Migrations, and databases that cannot be used."""

import asyncio
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from roundtrip.admin.database import Database
from roundtrip.admin.key_file import read_key_file
from roundtrip.admin.migrations import migrate
from roundtrip.admin.tables import METADATA
from roundtrip.runtime.errors import CannotRun

# Alembic keeps a migration's state in globals, so each replica needs a process.
MIGRATE_TOGETHER = """
import asyncio, multiprocessing, sys
from roundtrip.admin.database import Database
from roundtrip.admin.migrations import migrate

def replica():
    barrier.wait()
    asyncio.run(migrate(Database(sys.argv[1]).url))

forking = multiprocessing.get_context("fork")
barrier = forking.Barrier(4)
replicas = [forking.Process(target=replica) for _ in range(4)]
[each.start() for each in replicas]
sys.exit(any([each.join() or each.exitcode for each in replicas]))
"""


async def test_replicas_that_start_together_migrate_to_the_tables_in_the_code(database_url):
    replicas = await asyncio.create_subprocess_exec(
        sys.executable, "-c", MIGRATE_TOGETHER, database_url
    )
    assert await replicas.wait() == 0

    database = Database(database_url)
    async with database.read() as connection:
        differences = await connection.run_sync(
            lambda it: compare_metadata(MigrationContext.configure(it), METADATA)
        )
    await database.close()
    assert differences == []


async def test_a_database_that_a_later_release_migrated_is_left_as_it_is(local):
    database = local.context.database
    async with database.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    await migrate(database.url)

    async with database.read() as connection:
        assert await connection.scalar(text("SELECT * FROM alembic_version")) == "9999"


async def test_a_database_that_is_not_there_is_named(database_url):
    missing = Database(
        f"{database_url.rpartition('/')[0]}/missing{'/x' * ('sqlite' in database_url)}"
    )
    with pytest.raises(CannotRun, match=r"Cannot use the database .*missing"):
        await migrate(missing.url)


async def test_postgresql_takes_the_usual_parameters(postgres):
    address = postgres.new_database().replace("postgresql:", "postgres:")
    database = Database(f"{address}?sslmode=disable&application_name=tried", "not needed")
    async with database.read() as connection:
        assert await connection.scalar(text("SHOW application_name")) == "tried"
    await database.close()


@pytest.mark.parametrize(
    "address",
    ["", "admin.db", "mysql://u:secret@h/d", "postgresql://u:secret@h:port/d", "sqlite://"],
)
def test_a_bad_address_is_refused_without_its_password(address):
    with pytest.raises(CannotRun, match="ROUNDTRIP_ADMIN_DATABASE") as refused:
        Database(address)
    assert "secret" not in str(refused.value)


def test_a_key_file_is_read_as_editors_save_it_or_refused_with_the_cause(tmp_path):
    key, file = "k" * 32, tmp_path / "key"
    for saved in (key, f"{key}\n", f"\ufeff {key} \r\n\r\n"):
        file.write_bytes(saved.encode())
        assert read_key_file(file) == key
    for saved, cause in (
        (b"", "32 to 512"),
        (b"short", "32 to 512"),
        (f"{key}\n{key}".encode(), "one key"),
        (key.encode("utf-16"), "not UTF-8"),
    ):
        file.write_bytes(saved)
        with pytest.raises(CannotRun, match=cause):
            read_key_file(file)
    with pytest.raises(CannotRun, match="No such file"):
        read_key_file(tmp_path / "missing")
