"""The operator's calls: list rooms, inspect one, close one."""

import asyncio
from collections import deque

import structlog

from roundtrip.engine.desk import Desk
from roundtrip.engine.engine import Engine
from roundtrip.engine.storage import CorruptRecord, NewerFormat, read_record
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


class Office:
    def __init__(self, node: Node, engine: Engine, desk: Desk) -> None:
        self._node = node
        self._engine = engine
        self._desk = desk
        self._storage = engine.means.storage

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
        keeper = self._engine.keepers.get(room_id)
        latest = keeper.loaded.view() if keeper and keeper.loaded else updates[-1]
        response = InspectRoomResponse(owner=self._node.name, table=latest.table)
        response.table.ClearField("seed")
        if keeper:
            response.state = keeper.state
        else:
            response.state = "loading" if await self._storage.last(room_id) else "archived"
        for update in updates:
            time_ms = update.table.time_ms
            response.records.add(number=update.number, time_ms=time_ms, events=update.events)
        return response

    async def close(self, room_id: str) -> Phase.ValueType:
        """Answers from the store, so only once the closing has passed the fence."""
        self._check_owner(room_id)
        if has_ended(room := await self._desk.room(room_id)):
            return room.phase
        if keeper := self._engine.keeper(room_id):
            log.info("the operator closes a room", room=room_id)
            keeper.put(self._node.name, CloseRoomRequest(room_id=room_id))
            if keeper.task:
                await asyncio.wait([keeper.task], timeout=_CLOSE_S)
            if has_ended(room := await self._desk.room(room_id)):
                return room.phase
            if keeper.state == "broken":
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
        keeper = self._engine.keepers.get(room_id)
        return ListRoomsResponse.Room(
            id=room_id,
            plan=room.setup.plan,
            phase=PHASE_UNSPECIFIED if keeper and keeper.state == "broken" else room.phase,
            time_ms=room.time_ms,
            round=room.round,
        )

    async def _last_updates(self, room_id: str, count: int) -> deque[Update]:
        keeper = self._engine.keepers.get(room_id)
        after = max(0, keeper.loaded.room.number - count) if keeper and keeper.loaded else 0
        updates: deque[Update] = deque(maxlen=count)
        while True:
            page = await self._desk.history(room_id, after)
            updates += page.updates
            after += len(page.updates)
            if not page.more:
                break
        if not updates:
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)  # The store is behind this copy.
        return updates
