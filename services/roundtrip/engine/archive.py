"""A game's history: its latest page is in the room's record, and the others are in the archive.

A page is archived before any record goes without it, and only once it can no longer change. So
that may be repeated, and done by two engines at once.
"""

from roundtrip.engine.pages import PAGE_UPDATES, page_of, parse_page, read_page
from roundtrip.engine.storage import FORMAT, CorruptRecord, Storage, read_record, read_stored
from roundtrip.refusal import Refused
from roundtrip.table import views
from roundtrip.table.timing import has_ended
from roundtrip.v1.gateway_pb2 import GetHistoryResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_GONE
from roundtrip.v1.room_pb2 import Archive, Page, Room
from roundtrip.v1.table_pb2 import TableView

_PAGES_AN_ANSWER = 8


async def archive(storage: Storage, room: Room, page: bytes) -> None:
    """Takes a stored record's page that is full, or is the game's last."""
    archived = Archive(format=FORMAT, page=page, more=not has_ended(room))
    await storage.put_archive(room.id, page_of(room.number), archived.SerializeToString())


async def is_archived_to_the_end(storage: Storage, room: Room) -> bool:
    index = page_of(room.number)
    while archived := await fetch_archive(storage, room.id, index):
        if not archived.more:
            return True
        index += 1
    return False


async def history(storage: Storage, room_id: str, after: int) -> bytes:
    """A serialized GetHistoryResponse with some of the updates that follow number `after`.

    A Page has its public updates under the same field number, so none of them is parsed.
    """
    pages, more = await stored_pages(storage, room_id, after)
    updates = [update for page in pages for update in parse_page(page).updates]
    public = Page(updates=updates[after % PAGE_UPDATES :])
    return public.SerializeToString() + GetHistoryResponse(more=more).SerializeToString()


async def stored_pages(storage: Storage, room_id: str, after: int) -> tuple[list[bytes], bool]:
    """Some pages, from that of the update after number `after`, and whether there are more."""
    found = await storage.last(room_id)
    record = read_record(room_id, found[1]) if found else None
    first = page_of(after + 1)
    pages: list[bytes] = []
    for index in range(first, first + _PAGES_AN_ANSWER):
        if record and index >= (latest := page_of(record.room.number)):
            page, more = record.page if index == latest else b"", False
        elif archived := await fetch_archive(storage, room_id, index):
            page, more = archived.page, archived.more
        elif record:
            raise CorruptRecord("a page of its archive is missing")
        elif index == first and await storage.get_archive(room_id, 0):
            page, more = b"", False
        else:
            raise Refused(REFUSAL_CODE_ROOM_GONE)
        pages.append(page)
        if not more:
            break
    return pages, more


async def final_table(storage: Storage, room_id: str) -> TableView | None:
    """As the game ended. None if it has not, or is not kept. At most one page is inflated."""
    if found := await storage.last(room_id):
        room = read_record(room_id, found[1]).room
        table = views.frame(room).table
        table.result.CopyFrom(room.result)
        return table if has_ended(room) else None
    # A wildcard would have the store scan its stream. So the index doubles, and then is bisected.
    least, missing, index = 0, None, 0
    while least != missing:
        if not (archived := await fetch_archive(storage, room_id, index)):
            missing = index
        elif archived.more:
            least = index + 1
        else:
            return read_page(archived.page)[-1].table
        index = 2 * least if missing is None else (least + missing) // 2
    return None


async def fetch_archive(storage: Storage, room_id: str, index: int) -> Archive | None:
    if (data := await storage.get_archive(room_id, index)) is None:
        return None
    archived = read_stored(Archive, data, "a page of its archive is damaged")
    if not (archived.format and archived.page):
        raise CorruptRecord("a page of its archive is empty")
    return archived
