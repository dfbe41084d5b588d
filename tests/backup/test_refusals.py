"""Each restore that cannot be whole is refused, with its cause, and changes nothing."""

import asyncio
import contextlib
import io
import json
import sqlite3
import zipfile

import asyncpg
import pytest
from tests.backup.stores import back_up, counts, declare, opened, read, restore, wipe

from roundtrip.admin.database import parse_address
from roundtrip.admin.migrations import migrate
from roundtrip.bus.store import RESTORING
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.backup import restore as restoring

MANIFEST = "roundtrip-backup.json"
KEY = "k" * 32


def sql(file, statement):
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture(scope="module")
def url(nats_factory):
    with nats_factory() as url:
        yield url


@pytest.fixture(scope="module")
def backup(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    (folder / "signing.key").write_text(KEY)
    sql(folder / "admin.db", "CREATE TABLE games AS SELECT 'saved' AS id")

    async def take():
        async with opened(url) as store:
            rooms, _ = await declare(store)
            await rooms.append("saved", b"record", 0)
            backup = await back_up(
                url,
                signing_key_file=folder / "signing.key",
                admin_database=f"sqlite:///{folder}/admin.db",
            )
            await wipe(store)
            return backup

    return asyncio.run(take())


@pytest.fixture
async def store(url, backup, monkeypatch):
    for module in ("roundtrip.bus.operator_connection", "roundtrip.tools.backup.restore"):
        monkeypatch.setattr(f"{module}.HEARTBEAT_S", 0)
    async with opened(url) as store:
        yield store
        await wipe(store)


def repacked(backup, change):
    with zipfile.ZipFile(io.BytesIO(backup)) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    change(parts)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name, data in parts.items():
            new.writestr(name, data)
    return file.getvalue()


def with_manifest(backup, **fields):
    def change(parts):
        parts[MANIFEST] = json.dumps(json.loads(parts[MANIFEST]) | fields)

    return repacked(backup, change)


def test_a_backup_that_is_cut_anywhere_is_refused(backup):
    for length in range(1, len(backup), 7):
        with pytest.raises(CannotRun, match="it is cut short or damaged"):
            read(backup[:length])


def test_a_changed_byte_is_refused_or_changes_nothing(backup):
    def contents(reader):
        return reader.manifest, [reader.part(name).read() for name in reader.manifest.parts()]

    sound = contents(read(backup))
    for at in range(0, len(backup), 3):
        with contextlib.suppress(CannotRun):
            changed = backup[:at] + bytes([backup[at] ^ 0x55]) + backup[at + 1 :]
            assert contents(read(changed)) == sound


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _: b"", "it is empty"),
        (lambda _: b"PGDMP", "not a file that `roundtrip backup` wrote"),
        (lambda it: repacked(it, lambda parts: parts.pop(MANIFEST)), "or that backup failed"),
        (lambda it: repacked(it, lambda parts: parts.pop("database")), "cut short or damaged"),
        (lambda it: with_manifest(it, format=2, streams=None), "A later release wrote it"),
        (lambda it: with_manifest(it, streams=[{"name": "A.>"}]), "was altered"),
    ],
)
def test_a_file_that_is_no_backup_of_this_release_is_refused(backup, spoil, cause):
    with pytest.raises(CannotRun, match=cause):
        read(spoil(backup))


async def test_a_store_that_was_played_on_is_kept_and_an_unused_one_is_replaced(url, backup, store):
    rooms, _ = await declare(store)
    await rooms.put_board("abc", b"board")
    await rooms.append("own", b"record", 0)
    with pytest.raises(CannotRun, match="not empty: ROOMS would be lost"):
        await restore(backup, url, with_database=False)
    assert await rooms.room_ids() == ["own"]

    await rooms.purge("own")
    await store.jetstream.add_stream(name="ANOTHER_APPS")
    await restore(backup, url, with_database=False)
    assert "ANOTHER_APPS" in await counts(store)
    assert await rooms.room_ids() == ["saved"]


async def test_a_database_that_has_games_is_kept_and_an_unused_one_is_replaced(
    url, backup, store, tmp_path
):
    file = tmp_path / "admin.db"
    sql(file, "CREATE TABLE cursors AS SELECT 1")
    sql(file, "CREATE TABLE games AS SELECT 'own' AS id")
    with pytest.raises(CannotRun, match="not empty: games would be lost"):
        await restore(backup, url, admin_database=f"sqlite:///{file}")
    assert (sql(file, "SELECT * FROM games"), await counts(store)) == ([("own",)], {})

    sql(file, "DELETE FROM games")
    await restore(backup, url, admin_database=f"sqlite:///{file}")
    assert sql(file, "SELECT * FROM games") == [("saved",)]


async def test_postgresql_is_restored_only_into_an_unused_database(url, store, postgres):
    source, target = postgres.new_database(), postgres.new_database()

    async def ask(address, statement):
        connection = await asyncpg.connect(address)
        try:
            return [tuple(row) for row in await connection.fetch(statement)]
        finally:
            await connection.close()

    for address in (source, target):
        await migrate(parse_address(address, ""))
    await ask(source, "CREATE TABLE notes AS SELECT 'saved' AS text")
    await declare(store)
    backup = await back_up(url, admin_database=source)
    with pytest.raises(CannotRun, match=r"pg_dump.*does not exist"):
        await back_up(url, admin_database=f"{source}_misspelt")
    await wipe(store)

    broken = repacked(backup, lambda parts: parts.update(database=parts["database"][:-9]))
    for file, address, cause in [
        (backup, source, "not empty: notes would be lost"),
        (backup, f"{target}_misspelt", "Cannot use the PostgreSQL database.*does not exist"),
        (broken, target, "pg_restore.*Nothing was restored"),
    ]:
        with pytest.raises(CannotRun, match=cause):
            await restore(file, url, admin_database=address)
        assert await counts(store) == {}
    admin = await asyncpg.connect(target)
    with pytest.raises(CannotRun, match="the database is in use"):
        await restore(backup, url, admin_database=target)
    await admin.close()

    await restore(backup, url, admin_database=target)
    assert await ask(target, "SELECT * FROM notes") == [("saved",)]


async def test_a_deployment_that_does_not_suit_the_backup_is_left_empty(
    url, backup, store, tmp_path
):
    (keys := tmp_path / "signing.key").write_text("n" * 32)
    database = {"admin_database": f"sqlite:///{tmp_path}/admin.db"}
    unreadable = repacked(
        backup, lambda parts: parts.update({"streams/BOARDS/snapshot": b"?" * 99})
    )
    for file, settings, cause in [
        (backup, {}, "database is SQLite"),
        (backup, {"admin_database": "postgresql://admin@127.0.0.1:1/admin"}, "database is SQLite"),
        (backup, database | {"signing_key_file": keys}, "lacks the key"),
        (backup, database | {"store_replicas": 3}, "is 3, and this NATS has one node"),
        (with_manifest(backup, nats_version=[9, 0]), database, "upgrade NATS first"),
        (unreadable, database, "Nothing was restored"),
        (backup, {"admin_database": f"sqlite:///{tmp_path}/no/admin.db"}, "Nothing was restored"),
    ]:
        with pytest.raises(CannotRun, match=cause):
            await restore(file, url, **settings)
        assert await counts(store) == {}

    keys.write_text(f"{'n' * 32}\n{KEY}")
    assert (await restore(backup, url, signing_key_file=keys, **database)).signing_key_id


async def test_no_service_starts_on_a_restore_that_was_killed_and_the_next_one_finishes(
    url, backup, store, monkeypatch
):
    restore_stream = restoring._restore_stream

    async def die_after_the_rooms(store, backup, stream):
        await restore_stream(store, backup, stream)
        if stream.name == "ROOMS":
            raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(restoring, "_restore_stream", die_after_the_rooms)
        await restore(backup, url, with_database=False)
    for attempt in (declare(store), back_up(url)):
        with pytest.raises(CannotRun, match="A restore into this store has not finished"):
            await attempt

    await restore(backup, url, with_database=False)
    assert RESTORING not in await counts(store)
    assert await (await declare(store))[0].room_ids() == ["saved"]


async def test_a_restore_waits_for_the_services_to_be_stopped(stack, backup):
    with pytest.raises(
        CannotRun, match=r"Stop the services first\. These are running: bots, clock"
    ):
        await restore(backup, stack.nats_url, with_database=False)
