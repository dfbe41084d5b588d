"""Reads finished games from the engines, and leaves their updates unparsed."""

from collections.abc import Awaitable, Callable

import structlog
from google.protobuf.message import Message

from roundtrip.bots.review_service.job import SerializedReplay, require_result
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import SerializedHistory
from roundtrip.v1.engine_pb2 import GetRoomRequest, GetRoomResponse
from roundtrip.v1.gateway_pb2 import GetBoardRequest, GetHistoryRequest
from roundtrip.v1.table_pb2 import Update

log = structlog.get_logger()

MOST_HISTORY_BYTES = 64 * 2**20
_AFTER_ANY_UPDATE = 2**31


class Replays:
    """Each method raises Refused."""

    def __init__(self, call_engine: Callable[[Message], Awaitable[bytes]]) -> None:
        self._call_engine = call_engine

    async def require_ended(self, room_id: str) -> None:
        """Cheap. Once a room's record has gone, only its history says whether it was closed."""
        try:
            room = await self._call_engine(GetRoomRequest(room_id=room_id, brief=True))
        except Refused as refused:
            if refused.code != codes.REFUSAL_CODE_ROOM_GONE or not await self.is_kept(room_id):
                raise
        else:
            require_result(GetRoomResponse.FromString(room).update.table.phase)

    async def is_kept(self, room_id: str) -> bool:
        try:
            await self._call_engine(GetHistoryRequest(room_id=room_id, after=_AFTER_ANY_UPDATE))
        except Refused as refused:
            if refused.code == codes.REFUSAL_CODE_ROOM_GONE:
                return False
            raise
        return True

    async def fetch(self, room_id: str) -> SerializedReplay:
        request, board = GetHistoryRequest(room_id=room_id), GetBoardRequest()
        pages: list[bytes] = []
        while True:
            pages.append(await self._call_engine(request))
            if sum(map(len, pages)) > MOST_HISTORY_BYTES:
                log.warning("a game is too long to review", room=room_id)
                raise Refused(codes.REFUSAL_CODE_REVIEW_FAILED)
            page = SerializedHistory.FromString(pages[-1])
            if not page.updates:
                raise Refused(codes.REFUSAL_CODE_ROOM_BROKEN)
            board.hash = board.hash or Update.FromString(page.updates[0]).table.setup.board_hash
            if not page.more:
                return SerializedReplay(await self._call_engine(board), pages)
            request.after += len(page.updates)
