"""Takes a backup."""

import asyncio
import contextlib
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from roundtrip.admin.database_dumps import dumper_of
from roundtrip.bus.operator_connection import connect_as_operator
from roundtrip.gateway.signing_keys import SigningKeys
from roundtrip.runtime.errors import CannotRun, StoreUnavailable
from roundtrip.runtime.settings import Settings
from roundtrip.tools.backup.file import DATABASE, FORMAT, SIGNING_KEYS, BackupWriter, Manifest
from roundtrip.tools.backup.streams import save_streams


async def take_backup(settings: Settings, file: IO[bytes], *, with_database: bool) -> Manifest:
    """Raises CannotRun."""
    database = dumper_of(settings) if with_database else None
    async with connect_as_operator(settings) as inside:
        with contextlib.closing(BackupWriter(file)) as writer:
            signing_key_id = _save_signing_keys(settings.signing_key_file, writer)
            # First, so that every event which it has not indexed is in the backup.
            if database:
                with writer.part(DATABASE) as part:
                    await asyncio.to_thread(database.dump, part)
            try:
                streams = await save_streams(inside.store, writer)
            except StoreUnavailable as error:
                raise CannotRun(f"The backup failed, and can be tried again: {error}") from None
            server = inside.store.client.connected_server_version
            manifest = Manifest(
                format=FORMAT,
                taken_at=datetime.now(UTC),
                nats_version=(server.major, server.minor),
                streams=streams,
                database=database.kind if database else None,
                signing_key_id=signing_key_id,
            )
            writer.finish(manifest)
    return manifest


def _save_signing_keys(file: Path | None, writer: BackupWriter) -> str | None:
    if file is None:
        return None
    signing_id = SigningKeys(file).signing_id
    with writer.part(SIGNING_KEYS) as part:
        part.write(file.read_text(encoding="utf-8-sig").encode())
    return signing_id
