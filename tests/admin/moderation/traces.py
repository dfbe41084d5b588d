"""Searches everything that a stack stores, decompressed, for some texts."""

import base64
import json
import zlib
from pathlib import Path

from sqlalchemy import select
from tests.stored.snapshots import read_store

from roundtrip.admin.database import Database
from roundtrip.admin.tables import METADATA
from roundtrip.v1.room_pb2 import Archive, Record

_WITH_PAGES = {"room": Record, "archive": Archive}


async def places_with(stack, texts):
    """The streams and buckets, the tables, and the database's files and logs that have any."""
    forms = {
        form.encode() for text in texts for form in (text, text.lower(), json.dumps(text)[1:-1])
    }
    stored = [each async for each in _everything(stack)]
    return {place for place, data in stored if any(form in data for form in forms)}


async def _everything(stack):
    for subject, encoded in await read_store(stack.nats_url):
        place, data = subject.split(".")[1], base64.b64decode(encoded)
        yield place, subject.encode() + data
        if kind := _WITH_PAGES.get(place):
            yield place, zlib.decompressobj(-15).decompress(kind.FromString(data).page[:-4])
    address = (
        stack.settings.admin_database.get_secret_value()
        or f"sqlite:///{stack.settings.data}/admin.db"
    )
    database = Database(address)
    if database.is_sqlite:
        for file in Path(database.url.database).parent.glob("admin.db*"):
            yield "files", file.read_bytes()
    async with database.read() as connection:
        for table in METADATA.tables.values():
            yield table.name, repr((await connection.execute(select(table))).all()).encode()
    await database.close()
    yield "logs", stack.logs().encode()
