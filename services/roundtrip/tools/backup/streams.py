"""Saves every stream while people play, so that together they are a state that a crash could leave.

Each stream gets a snapshot, and then its tail, up to a last moment: its *cut*. The cuts follow each
other within milliseconds, and a stream is cut before any stream whose messages it relies on:

- A lobby that has started finds its room, and a room finds its history and its board.
- A result, in a profile or in an event, belongs to a room that has ended.
- An outcome that has left its queue is in the profiles, and the queue is saved before they are cut.

A game's last page says that its outcome has been queued. So last pages are kept only from before
any of those cuts. For a later one the room is found ended but not archived, and the engine queues
its outcome again, as it does after a crash. A later review is left out too, since its game may be
found running.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import partial

from nats.js import api

from roundtrip.bus.kv import LOBBIES, stream_of
from roundtrip.bus.reviews import is_review
from roundtrip.bus.room_storage import ARCHIVES, BOARDS, ROOMS
from roundtrip.bus.snapshots import list_streams, take_snapshot
from roundtrip.bus.store import RESTORING, Store
from roundtrip.bus.stream_tail import StreamTail, TailMessage, open_tail
from roundtrip.engine.storage import CorruptRecord, NewerFormat, read_stored
from roundtrip.runtime.errors import CannotRun, StoreUnavailable
from roundtrip.tools.backup.file import BackupWriter, SavedStream
from roundtrip.v1.room_pb2 import Archive

_CUT_ORDER = {stream_of(LOBBIES): -1, ROOMS: 1, ARCHIVES: 2, BOARDS: 3}
"""Any other stream is 0."""
_LONGEST_CUTS_S = 120
"""Well under the time for which a room that has ended stays in the store."""


async def save_streams(store: Store, writer: BackupWriter) -> list[SavedStream]:
    """Raises CannotRun or StoreUnavailable."""
    listed = await store.retry_at_startup("the list of streams", partial(list_streams, store))
    configs = {each["config"]["name"]: each["config"] for each in listed}
    if RESTORING in configs:
        raise CannotRun("A restore into this store has not finished, so it cannot be backed up.")
    if ROOMS not in configs:
        raise CannotRun("There is nothing to back up: Roundtrip has never run on this store.")
    names = sorted(configs, key=lambda name: _CUT_ORDER.get(name, 0))
    # A queue admits no second reader, and so has no tail.
    queues = [name for name in names if configs[name]["retention"] != api.RetentionPolicy.LIMITS]
    saved = {name: await _snapshot(store, writer, name) for name in names if name not in queues}

    async def catch_up(tail: StreamTail, keep: Callable[[TailMessage], bool] = bool) -> None:
        async for batch in tail.catch_up():
            await asyncio.to_thread(writer.add_batch, saved[tail.stream], [*filter(keep, batch)])

    async with contextlib.AsyncExitStack() as opened:
        tails = {
            name: await opened.enter_async_context(open_tail(store, name, each.state["last_seq"]))
            for name, each in saved.items()
        }
        for tail in tails.values():
            await catch_up(tail)

        began = time.monotonic()
        await catch_up(tails[ARCHIVES])
        for name in queues:
            saved[name] = await _snapshot(store, writer, name)
        for name, tail in tails.items():
            await catch_up(tail, _may_precede_the_end if name == ARCHIVES else bool)
        if time.monotonic() - began > _LONGEST_CUTS_S:
            raise StoreUnavailable("the backup could not keep up with the games")
    return list(saved.values())


async def _snapshot(store: Store, writer: BackupWriter, name: str) -> SavedStream:
    stream = SavedStream(name=name, config={}, state={})
    with writer.part(stream.snapshot_part) as part:
        info = await take_snapshot(store, name, lambda it: asyncio.to_thread(part.write, it))
    return SavedStream(name=name, **info)


def _may_precede_the_end(message: TailMessage) -> bool:
    if is_review(message.subject):
        return False
    try:
        return read_stored(Archive, message.data, "").more
    except (CorruptRecord, NewerFormat):
        return True
