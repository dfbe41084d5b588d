"""The operator's calls: list rooms, inspect one, close one."""

import asyncio
from collections import deque

import structlog

from roundtrip.engine.room_api import RoomApi
from roundtrip.engine.service import Engine
from roundtrip.engine.storage import CorruptRecord, NewerFormat, Storage, read_record
from roundtrip.ids import check_id
from roundtrip.mesh.node import Node
from roundtrip.refusal import Refused
from roundtrip.table.timing import has_ended
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import CloseRoomRequest, InspectRoomResponse, ListRoomsResponse
from roundtrip.v1.table_pb2 import PHASE_UNSPECIFIED, Phase, Update

log = structlog.get_logger()

_PAGE = 200
_MOST_RECORDS = 100
_CLOSE_S = 2.0


class OperatorApi:
    def __init__(self, node: Node, storage: Storage, engine: Engine, room_api: RoomApi) -> None:
        self._node = node
        self._engine = engine
        self._room_api = room_api
        self._storage = storage

    async def list_rooms(self, after: str) -> ListRoomsResponse:
        later = sorted(room_id for room_id in await self._storage.room_ids() if room_id > after)
        rooms = await asyncio.gather(*map(self._listing, later[:_PAGE]))
        return ListRoomsResponse(
            rooms=[room for room in rooms if room is not None],
            next=later[_PAGE - 1] if len(later) > _PAGE else "",
        )

    async def inspect(self, room_id: str, records: int) -> InspectRoomResponse:
        """Built from public updates alone, so it can hold nothing that a spectator may not see."""
        self._check_owner(room_id)
        updates = await self._last_updates(room_id, max(1, min(records, _MOST_RECORDS)))
        actor = self._engine.actors.get(room_id)
        latest = (actor and actor.view()) or updates[-1]
        response = InspectRoomResponse(owner=self._node.name, table=latest.table)
        response.table.ClearField("seed")
        unloaded = "loading" if actor or await self._storage.last(room_id) else "archived"
        response.state = actor.state if actor else unloaded
        for update in updates:
            time_ms = update.table.time_ms
            response.records.add(number=update.number, time_ms=time_ms, events=update.events)
        return response

    async def close(self, room_id: str) -> Phase.ValueType:
        """Answers from the store, so only once the closing has passed the fence."""
        self._check_owner(room_id)
        if has_ended(room := await self._room_api.room(room_id)):
            return room.phase
        if actor := self._engine.actor(room_id):
            log.info("the operator closes a room", room=room_id)
            actor.put(self._node.name, CloseRoomRequest(room_id=room_id))
            await asyncio.wait([actor.when_idle()], timeout=_CLOSE_S)
            if has_ended(room := await self._room_api.room(room_id)):
                return room.phase
            if actor.state == "broken":
                raise Refused(codes.REFUSAL_CODE_ROOM_BROKEN)
        raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)

    def _check_owner(self, room_id: str) -> None:
        if not self._node.owns(check_id(room_id, "room_id")):
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)

    async def _listing(self, room_id: str) -> ListRoomsResponse.Room | None:
        """It has no plan if its record cannot be read, and no phase if it has broken here."""
        found = await self._storage.last(room_id)
        if found is None:
            return None
        try:
            room = read_record(room_id, found[1]).room
        except (CorruptRecord, NewerFormat):
            return ListRoomsResponse.Room(id=room_id)
        actor = self._engine.actors.get(room_id)
        return ListRoomsResponse.Room(
            id=room_id,
            plan=room.setup.plan,
            phase=PHASE_UNSPECIFIED if actor and actor.state == "broken" else room.phase,
            time_ms=room.time_ms,
            round=room.round,
        )

    async def _last_updates(self, room_id: str, count: int) -> deque[Update]:
        actor = self._engine.actors.get(room_id)
        view = actor.view() if actor else None
        after = max(0, view.number - count) if view else 0
        updates: deque[Update] = deque(maxlen=count)
        while True:
            page = await self._room_api.history(room_id, after)
            updates += page.updates
            after += len(page.updates)
            if not page.more:
                break
        if not updates:
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)  # The store is behind this copy.
        return updates
