"""The calls that carry out a sanction or a deletion: take a player's seat, or change their name."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass

import structlog

from roundtrip.engine import renaming
from roundtrip.engine.live_room import OperatorRequest
from roundtrip.engine.service import Engine
from roundtrip.engine.storage import (
    CorruptRecord,
    NewerFormat,
    Storage,
    read_record,
    read_stored,
    write_record,
)
from roundtrip.ids import check_id
from roundtrip.mesh.node import Node
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict
from roundtrip.table.seats import seat_of
from roundtrip.table.timing import has_ended
from roundtrip.v1 import engine_pb2 as api
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.room_pb2 import Archive, Room
from roundtrip.v1.table_pb2 import Player

log = structlog.get_logger()

FirstPages = Callable[[int], AsyncIterator[tuple[int, str, bytes]]]
"""The archive's first pages after a sequence, each with its sequence and its room's id."""

_ACTOR_S = 2.0
_SEARCH_S = 1.0


@dataclass
class PlayerApi:
    """Each call answers from the store, so only once its change has passed the fence."""

    _node: Node
    _storage: Storage
    _engine: Engine
    _first_pages: FirstPages

    async def remove(self, request: api.RemovePlayerRequest) -> api.RemovePlayerResponse:
        def is_done(room: Room) -> bool:
            return has_ended(room) or seat_of(room, request.player_id) is None

        with _skipping_damage(request.room_id):
            await self._change(request, is_done)
        return api.RemovePlayerResponse()

    async def rename(self, request: api.RenameInRoomRequest) -> api.RenameInRoomResponse:
        def is_done(room: Room) -> bool:
            return not renaming.needs_renaming(room.setup.plan, request.players)

        with _skipping_damage(request.room_id):
            if not await self._change(request, is_done):
                await self._rename_in_record(request.room_id, request.players)
        with _skipping_damage(request.room_id):
            await renaming.rename_in_archive(self._storage, request.room_id, request.players)
        return api.RenameInRoomResponse()

    async def search_archive(self, request: api.SearchArchiveRequest) -> api.SearchArchiveResponse:
        response, deadline = api.SearchArchiveResponse(), self._node.now() + _SEARCH_S
        async for sequence, room_id, data in self._first_pages(request.after):
            with _skipping_damage(room_id):
                page = read_stored(Archive, data, "a page of its archive is damaged").page
                if renaming.needs_renaming(renaming.plan_in(page), request.players):
                    response.room_ids.append(room_id)
            if self._node.now() > deadline:
                response.next = sequence
                break
        return response

    async def _change(self, request: OperatorRequest, is_done: Callable[[Room], bool]) -> bool:
        """Has the room's actor make the change, if it is needed. False if the room is broken."""
        room_id = check_id(request.room_id, "room_id")
        if await self._is_done(room_id, is_done):
            return True
        if actor := self._engine.actor(room_id):
            actor.put(self._node.name, request)
            await asyncio.wait([actor.when_idle()], timeout=_ACTOR_S)
            if await self._is_done(room_id, is_done):
                return True
            if actor.state == "broken":
                return False
        raise Refused(REFUSAL_CODE_UNAVAILABLE)

    async def _is_done(self, room_id: str, is_done: Callable[[Room], bool]) -> bool:
        found = await self._storage.last(room_id)
        return found is None or is_done(read_record(room_id, found[1]).room)

    async def _rename_in_record(self, room_id: str, players: Sequence[Player]) -> None:
        if found := await self._storage.last(room_id):
            record = read_record(room_id, found[1])
            room = renaming.renamed_room(record.room, players)
            page = renaming.renamed_page(record.page, players)
            await self._storage.append(room_id, write_record(room, page.data), found[0])


@contextlib.contextmanager
def _skipping_damage(room_id: str) -> Iterator[None]:
    """What cannot be read is shown to nobody, and must not hold up the rest."""
    try:
        yield
    except CorruptRecord as error:
        log.error("stored data is damaged", cause=str(error), room=room_id)
    except (NewerFormat, Conflict):
        raise Refused(REFUSAL_CODE_UNAVAILABLE) from None
