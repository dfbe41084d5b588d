"""Reads a room from the store, and makes it ready to play on."""

from roundtrip.engine.archive import is_archived_to_the_end
from roundtrip.engine.live_room import EngineContext, LiveRoom
from roundtrip.engine.room_events import tell_loaded
from roundtrip.engine.storage import Storage, read_record
from roundtrip.runtime.errors import Conflict
from roundtrip.table.timing import has_ended
from roundtrip.v1.room_pb2 import Room


async def load_room(
    context: EngineContext, room_id: str, subscribers: dict[str, None]
) -> LiveRoom | None:
    """None if there is no such room. Its subscribers are sent the view that it comes back with."""
    async with context.loading:
        found = await context.storage.last(room_id)
        if found is None:
            return None
        record = read_record(room_id, found[1])
        is_archived = await is_archived_to_the_end(context.storage, record.room)
        if is_archived and not has_ended(record.room):
            await _purge_stale(context.storage, room_id, found)
            return None
        game = await context.game_cache.by_hash(record.room.setup.board_hash)
        live = LiveRoom(context, game, record, found[0], subscribers)
        live.is_archived = is_archived
        tell_loaded(context.publisher.outbox, record, context.time_scale)
        if is_under_way(record.room):
            await live.recover()
        elif subscribers:
            context.publisher.send_update(subscribers, live.snapshot())
    return live


def is_under_way(room: Room) -> bool:
    """A game that nobody has joined yet has nothing to recover."""
    return room.number > 1 and not has_ended(room)


async def _purge_stale(storage: Storage, room_id: str, found: tuple[int, bytes]) -> None:
    """After a crash, JetStream can bring back an old record of a room that has been dropped."""
    if await storage.last(room_id) != found:
        raise Conflict  # Another engine has only just ended the game.
    await storage.purge(room_id)
