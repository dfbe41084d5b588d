"""Restores a backup into an empty store and database, whole or not at all.

Meanwhile the store has a stream called RESTORING, which keeps the services from starting. If the
restore is killed it stays, and tells the next restore that the other streams are only leftovers.
"""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from nats.js.errors import APIError

from roundtrip.admin.database_dumps import Dumper, dumper_of
from roundtrip.bus import versions
from roundtrip.bus.operator_connection import OperatorConnection, connect_as_operator
from roundtrip.bus.room_storage import BOARDS
from roundtrip.bus.snapshots import CHUNK_BYTES, delete_stream, list_streams, restore_snapshot
from roundtrip.bus.store import RESTORING, Store
from roundtrip.bus.stream_tail import TailMessage
from roundtrip.gateway.signing_keys import SigningKeys
from roundtrip.mesh.node import HEARTBEAT_S
from roundtrip.runtime.errors import CannotRun, StoreFull, StoreUnavailable
from roundtrip.runtime.settings import Settings
from roundtrip.tools.backup.file import DATABASE, SIGNING_KEYS, BackupReader, Manifest, SavedStream
from roundtrip.tools.stack.data_dir import DataDir

_NOT_CLUSTERED = 10074
_NS = 1_000_000_000
_WRITTEN_AT_START = {BOARDS}
"""Streams that have messages before anybody has played."""


async def restore_backup(
    settings: Settings, backup: BackupReader, folder: DataDir | None, *, with_database: bool
) -> Manifest:
    """Returns what was restored. Raises CannotRun."""
    manifest = backup.manifest
    database = _choose_database(settings, manifest) if with_database else None
    if settings.signing_key_file:
        _check_signing_keys(settings.signing_key_file, manifest)
    async with connect_as_operator(settings) as inside:
        store = inside.store
        _check_version(store, manifest)
        await _check_stopped(inside)
        existing = await _check_empty(store)
        if database:
            await database.check_empty()
        await _mark(store)
        names = [each.name for each in manifest.streams]
        try:
            for name, messages in existing.items():
                if messages or name in names:
                    await delete_stream(store, name)
            for stream in manifest.streams:
                await _restore_stream(store, backup, stream)
            if folder and manifest.signing_key_id and not settings.signing_key_file:
                _restore_signing_keys(backup, folder)
            if database:
                with backup.part(DATABASE) as part:
                    await database.load(part)
        except (CannotRun, StoreUnavailable) as error:
            raise CannotRun(f"{_explain(error)} {await _undo(store, names)}") from None
        await store.retry_at_startup(
            "the end of the restore", partial(delete_stream, store, RESTORING)
        )
    has_keys = folder or settings.signing_key_file
    return manifest.model_copy(
        update={
            "database": database.kind if database else None,
            "signing_key_id": manifest.signing_key_id if has_keys else None,
        }
    )


def _restore_signing_keys(backup: BackupReader, folder: DataDir) -> None:
    try:
        with backup.part(SIGNING_KEYS) as part:
            folder.prefer_signing_keys(part.read().decode())
    except (OSError, UnicodeError) as error:
        raise CannotRun(
            f"Cannot add the backup's keys to {folder.signing_keys}: {error}."
        ) from None


def _check_signing_keys(file: Path, manifest: Manifest) -> None:
    """Without the key that signed their tokens, guests would lose their seats and ratings."""
    if manifest.signing_key_id and manifest.signing_key_id not in SigningKeys(file):
        raise CannotRun(
            f"{file} lacks the key that signed the guests' tokens. Add the keys that "
            f"`unzip -p BACKUP {SIGNING_KEYS}` prints to it, and restore again."
        )


def _choose_database(settings: Settings, manifest: Manifest) -> Dumper | None:
    if not manifest.database:
        return None
    database = dumper_of(settings)
    if not database or database.kind != manifest.database:
        raise CannotRun(
            f"The backup's database is {manifest.database}: name one of that kind in "
            "ROUNDTRIP_ADMIN_DATABASE, or leave it out with --no-database."
        )
    return database


def _check_version(store: Store, manifest: Manifest) -> None:
    server = store.client.connected_server_version
    if (server.major, server.minor) < manifest.nats_version:
        raise CannotRun(
            f"nats-server {versions.dotted(manifest.nats_version)} wrote this backup, "
            f"and {server.major}.{server.minor} cannot read it: upgrade NATS first."
        )


async def _check_stopped(inside: OperatorConnection) -> None:
    await asyncio.sleep(2 * HEARTBEAT_S)
    if running := sorted({peer.service for peer in inside.membership.peers.values()}):
        raise CannotRun(f"Stop the services first. These are running: {', '.join(running)}.")


async def _check_empty(store: Store) -> dict[str, int]:
    """Returns how many messages each stream has, none of which is worth keeping."""
    listed = await store.retry_at_startup("the list of streams", partial(list_streams, store))
    counts = {each["config"]["name"]: each["state"]["messages"] for each in listed}
    is_left_over = counts.pop(RESTORING, None) is not None
    used = sorted(name for name, count in counts.items() if count and name not in _WRITTEN_AT_START)
    if used and not is_left_over:
        raise CannotRun(
            f"The store is not empty: {', '.join(used)} would be lost. Restore into a new one."
        )
    return counts


async def _mark(store: Store) -> None:
    """Also finds out, before anything is changed, whether NATS can keep so many copies."""

    async def attempt() -> None:
        try:
            await store.jetstream.add_stream(name=RESTORING, num_replicas=store.replicas)
        except APIError as error:
            if error.err_code != _NOT_CLUSTERED:
                raise
            raise CannotRun(
                f"ROUNDTRIP_STORE_REPLICAS is {store.replicas}, and this NATS has one node."
            ) from None

    store.check_copies(store.replicas)
    await store.retry_at_startup(f"{store.replicas} copies of a stream", attempt)


async def _restore_stream(store: Store, backup: BackupReader, stream: SavedStream) -> None:
    async def chunks() -> AsyncIterator[bytes]:
        with backup.part(stream.snapshot_part) as part:
            while chunk := part.read(CHUNK_BYTES):
                yield chunk

    restored = await restore_snapshot(store, stream.model_dump(), chunks())
    # A message of the tail gets a new time, which must not bring back one that has expired.
    age_s = (datetime.now(UTC) - backup.manifest.taken_at).total_seconds()
    if 0 < stream.config.get("max_age", 0) < age_s * _NS:
        return
    # An older server's snapshot can run on into the tail, where a repeat would be a second copy.
    may_repeat = stream.config.get("max_msgs_per_subject") == 1
    for number in range(stream.batches):
        for message in backup.batch(stream, number):
            if may_repeat or message.sequence > restored:
                await _publish(store, stream.name, message)


async def _publish(store: Store, stream: str, message: TailMessage) -> None:
    headers = {key: text for key, text in message.headers.items() if "-Expected-" not in key}
    # With an id, a write that timed out can be repeated.
    headers.setdefault("Nats-Msg-Id", secrets.token_hex(8))
    await store.retry_at_startup(
        f"the stream {stream}",
        partial(store.jetstream.publish, message.subject, message.data, headers=headers),
    )


def _explain(error: Exception) -> str:
    if isinstance(error, StoreFull):
        return "NATS has no room for the backup: see max_file_store, and its disk."
    return str(error) if isinstance(error, CannotRun) else f"NATS failed to restore: {error}."


async def _undo(store: Store, names: list[str]) -> str:
    with contextlib.suppress(StoreUnavailable):
        for name in (*names, RESTORING):
            await delete_stream(store, name)
        return "Nothing was restored."
    return "No service will start until a restore has finished."
