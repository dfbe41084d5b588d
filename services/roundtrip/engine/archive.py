"""A game's history: in its log while it runs, and in compressed pages once it has ended."""

import zlib

from roundtrip.engine.storage import FORMAT, CorruptRecord, NewerFormat, Storage, read_record
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.table.seating import holders
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_GONE
from roundtrip.v1.room_pb2 import Archive, Outcome, Room
from roundtrip.v1.table_pb2 import PHASE_OVER, Update

_PAGE = 200
"""Updates in a page of the archive. Stored archives depend on it."""
_MOST_FROM_LOG = 600
"""Updates in one answer from a running game, which keeps it within gRPC's 4 MiB."""


async def archive(storage: Storage, room_id: str) -> None:
    """May be repeated, and done by two engines at once."""
    updates = await _logged_updates(storage, room_id)
    if updates is None:
        return
    # The first page goes last, so that an archive which has it is whole.
    for start in reversed(range(0, len(updates), _PAGE)):
        end = start + _PAGE
        page = Archive(format=FORMAT, updates=updates[start:end], more=end < len(updates))
        data = zlib.compress(page.SerializeToString(), level=3)
        await storage.put_archive(room_id, start // _PAGE, data)


async def history(storage: Storage, room_id: str, after: int) -> tuple[list[bytes], bool]:
    """Some of the updates that follow number `after`, and whether there are more."""
    if data := await storage.get_archive(room_id, after // _PAGE):
        page = Archive.FromString(zlib.decompress(data))
        if page.format > FORMAT:
            raise NewerFormat(f"format {page.format}")
        return page.updates[after % _PAGE :], page.more
    if after >= _PAGE and await storage.get_archive(room_id, 0):
        return [], False
    updates = await _logged_updates(storage, room_id)
    if updates is None:
        if await storage.get_archive(room_id, 0):
            raise StoreUnavailable("the game was archived while it was being read")
        raise Refused(REFUSAL_CODE_ROOM_GONE)
    return updates[after : after + _MOST_FROM_LOG], len(updates) > after + _MOST_FROM_LOG


def outcome(room: Room) -> Outcome:
    held = holders(room).values()
    occupants = enumerate(room.setup.plan.occupants, 1)
    return Outcome(
        room_id=room.id,
        plan=room.setup.plan,
        result=room.result if room.phase == PHASE_OVER else None,
        lost_seats=[at for at, each in occupants if each.HasField("player") and at not in held],
    )


async def _logged_updates(storage: Storage, room_id: str) -> list[bytes] | None:
    """None if the log is gone, or has been purged behind a tombstone."""
    updates: list[bytes] = []
    is_purged = False
    async for data in storage.records(room_id):
        try:
            record = read_record(room_id, data)
        except CorruptRecord:
            continue  # The room has got past it, and the number's gap is filled below.
        is_purged |= record.tombstone
        if record.update:
            missing = range(len(updates) + 1, record.room.number)
            updates += (Update(room_id=room_id, number=at).SerializeToString() for at in missing)
            updates.append(record.update)
    return None if is_purged or not updates else updates
