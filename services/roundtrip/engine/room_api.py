"""Creating and reading rooms, which any engine can do from the store, whoever owns them."""

import asyncio
import contextlib
import re
import secrets
from collections.abc import Callable, Iterator

import structlog

from roundtrip.engine.archive import final_table, history
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.own_events import own_events
from roundtrip.engine.pages import OpenPage
from roundtrip.engine.storage import CorruptRecord, NewerFormat, Storage, read_record, write_record
from roundtrip.games.game import Game
from roundtrip.ids import check_id
from roundtrip.mesh.membership import ENGINE
from roundtrip.mesh.node import Node
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict, StoreFull
from roundtrip.table import views
from roundtrip.table.outcome import is_lost_seat
from roundtrip.table.rng import SEED_BYTES
from roundtrip.table.seats import holders
from roundtrip.table.setup import begin, new_room
from roundtrip.table.timing import has_ended
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import FinishedGame
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.gateway_pb2 import GetHistoryResponse, GetOwnEventsResponse
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import PHASE_OVER, Own, Plan, TableView, Update

log = structlog.get_logger()

_HISTORIES_AT_ONCE = 2
"""Each takes the event loop for one page at a time, so a move waits for two pages at most."""


class RoomApi:
    def __init__(
        self,
        node: Node,
        storage: Storage,
        game_cache: GameCache,
        is_full: Callable[[], bool] = lambda: False,
    ) -> None:
        self.game_cache = game_cache
        self._node = node
        self._storage = storage
        self._is_full = is_full
        self._reading = asyncio.Semaphore(_HISTORIES_AT_ONCE)

    async def create_room(self, room_id: str, plan: Plan, seed: bytes | None = None) -> None:
        check_id(room_id, "room_id")
        try:
            game = self.game_cache.current(plan)
            room = new_room(game, room_id, plan, seed or secrets.token_bytes(SEED_BYTES))
        except Refused:
            # An engine that had the plan's board, or knew its options, may have made the room.
            if not await self._storage.last(room_id):
                raise
            self._node.to_owner(ENGINE, room_id).new_rooms.append(room_id)
            return
        transition = begin(game, room)
        # Once a finished room's record is dropped, its archive stops it from starting again.
        if await self._storage.get_archive(room_id, 0):
            return
        # The repeat of a create that succeeded is never refused.
        if self._is_full() and not await self._storage.last(room_id):
            raise Refused(codes.REFUSAL_CODE_SERVICE_FULL)
        update = views.public_update(game, transition.room, transition.events).SerializeToString()
        record = write_record(transition.room, OpenPage().plus(update).data)
        try:
            await self._storage.append(room_id, record, after=0)
            log.info("room created", room=room_id, game=plan.game)
        except Conflict:
            pass
        except StoreFull:
            if not await self._storage.last(room_id):
                raise Refused(codes.REFUSAL_CODE_SERVICE_FULL) from None
        self._node.to_owner(ENGINE, room_id).new_rooms.append(room_id)

    async def room(self, room_id: str) -> Room:
        found = await self._storage.last(check_id(room_id, "room_id"))
        if found is None:
            raise Refused(codes.REFUSAL_CODE_ROOM_GONE)
        with _readable(room=room_id):
            return read_record(room_id, found[1]).room

    async def view(self, room_id: str, player_id: str, *, brief: bool = False) -> Update:
        """If `brief`, only the phase and the seat. A room is refused alike either way."""
        room, game = await self._room_and_game(room_id)
        seat = holders(room).get(player_id)
        if brief:
            return Update(table=TableView(phase=room.phase), own=Own(seat=seat) if seat else None)
        update = views.public_update(game, room)
        if seat:
            update.own.CopyFrom(views.own_part(game, room, seat))
        return update

    async def holders(self, room_id: str) -> list[str]:
        """The players who hold a seat, unless the game has ended. Refused whenever `view` is."""
        room, _ = await self._room_and_game(room_id)
        return [] if has_ended(room) else list(holders(room))

    async def finished(self, room_id: str) -> FinishedGame | None:
        """None unless the game has a result."""
        with _readable(room=room_id):
            table = await final_table(self._storage, check_id(room_id, "room_id"))
            if not table or table.phase != PHASE_OVER:
                return None
            game = await self.game_cache.by_hash(table.setup.board_hash)
        plan = table.setup.plan
        seats = enumerate(zip(plan.occupants, table.seats, strict=True), 1)
        lost = [at for at, (occupant, seat) in seats if is_lost_seat(occupant, seat)]
        return FinishedGame(name=game.info.name, plan=plan, result=table.result, lost_seats=lost)

    async def history(self, room_id: str, after: int) -> GetHistoryResponse:
        return GetHistoryResponse.FromString(await self.serialized_history(room_id, after))

    async def serialized_history(self, room_id: str, after: int) -> bytes:
        async with self._reading:
            with _readable(room=room_id):
                return await history(self._storage, check_id(room_id, "room_id"), after)

    async def own_events(self, room_id: str, player_id: str, after: int) -> GetOwnEventsResponse:
        check_id(room_id, "room_id")
        async with self._reading:
            with _readable(room=room_id):
                return await own_events(self._storage, room_id, player_id, after)

    async def board(self, board_hash: str) -> Board:
        if not re.fullmatch(r"[0-9a-f]{1,64}", board_hash):
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_BOARD)
        with _readable(board=board_hash):
            return (await self.game_cache.by_hash(board_hash)).board

    async def _room_and_game(self, room_id: str) -> tuple[Room, Game]:
        room = await self.room(room_id)
        with _readable(room=room_id):
            return room, await self.game_cache.by_hash(room.setup.board_hash)


@contextlib.contextmanager
def _readable(**subject: str) -> Iterator[None]:
    try:
        yield
    except CorruptRecord as error:
        log.error("stored data is damaged", cause=str(error), **subject)
        raise Refused(codes.REFUSAL_CODE_ROOM_BROKEN) from None
    except NewerFormat:
        # Another replica may be of the release that wrote it.
        raise Refused(codes.REFUSAL_CODE_UNAVAILABLE) from None
