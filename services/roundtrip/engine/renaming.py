"""Changes players' nicknames in what is stored of a room. No die or card depends on a name."""

import copy
from collections.abc import Iterable, Sequence

from roundtrip.engine.archive import fetch_archive
from roundtrip.engine.pages import OpenPage, parse_page, read_page
from roundtrip.engine.storage import Storage
from roundtrip.v1.room_pb2 import Archive, Room
from roundtrip.v1.table_pb2 import Plan, Player, Update


def needs_renaming(plan: Plan, players: Iterable[Player]) -> bool:
    nicknames = {each.player.id: each.player.nickname for each in plan.occupants}
    return any(nicknames.get(each.id, each.nickname) != each.nickname for each in players)


def renamed_room(room: Room, players: Sequence[Player]) -> Room:
    renamed = copy.copy(room)
    _rename(renamed.setup.plan, players)
    return renamed


def renamed_page(data: bytes, players: Sequence[Player]) -> OpenPage:
    page, private = OpenPage(), parse_page(data).private
    for update in read_page(data):
        _rename(update.table.setup.plan, players)
        entries = [each for each in private if each.number == update.number]
        page = page.plus(update.SerializeToString(), entries)
    return page


async def rename_in_archive(storage: Storage, room_id: str, players: Sequence[Player]) -> None:
    """The first page goes last, since a search that follows a crash looks only at that one."""
    pages: list[Archive] = []
    while archived := await fetch_archive(storage, room_id, len(pages)):
        pages.append(archived)
    for index, archived in reversed(list(enumerate(pages))):
        if needs_renaming(plan_in(archived.page), players):
            archived.page = renamed_page(archived.page, players).data
            await storage.put_archive(room_id, index, archived.SerializeToString())


def plan_in(page: bytes) -> Plan:
    """As of the page's first update."""
    return Update.FromString(parse_page(page).updates[0]).table.setup.plan


def _rename(plan: Plan, players: Iterable[Player]) -> None:
    nicknames = {each.id: each.nickname for each in players}
    for occupant in plan.occupants:
        if occupant.HasField("player") and occupant.player.id in nicknames:
            occupant.player.nickname = nicknames[occupant.player.id]
