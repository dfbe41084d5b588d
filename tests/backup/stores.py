"""Backs up and restores bare stores, with no service and in this process."""

import contextlib
import io

import nats

from roundtrip.bus.kv import NatsBucket
from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.snapshots import delete_stream, list_streams
from roundtrip.bus.store import Store
from roundtrip.runtime.settings import Settings
from roundtrip.tools.backup.file import BackupReader
from roundtrip.tools.backup.restore import restore_backup
from roundtrip.tools.backup.take import take_backup


@contextlib.asynccontextmanager
async def opened(url, replicas=1):
    async with await nats.connect(url.split(",")) as client:
        yield Store(client, replicas)


async def declare(store):
    """Returns the rooms, and a bucket of which the backup's code has never heard."""
    rooms, bucket = RoomStorage(store), NatsBucket(store, "unheard_of")
    await rooms.declare(keep_replays_days=1)
    await bucket.declare()
    return rooms, bucket


async def counts(store):
    return {each["config"]["name"]: each["state"]["messages"] for each in await list_streams(store)}


async def wipe(store):
    for name in await counts(store):
        await delete_stream(store, name)


async def back_up(url, **settings):
    await take_backup(Settings(nats=url, **settings), file := io.BytesIO(), with_database=True)
    return file.getvalue()


def read(data):
    return BackupReader(io.BytesIO(data), "it")


async def restore(data, url, *, with_database=True, **settings):
    settings = Settings(nats=url, **settings)
    return await restore_backup(settings, read(data), None, with_database=with_database)
