"""Matchmaking's gRPC client of the engine."""

from collections.abc import Callable, Sequence

from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import ENGINE
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import (
    CreateRoomRequest,
    CreateRoomResponse,
    GetRoomRequest,
    GetRoomResponse,
)
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.gateway_pb2 import ListGamesRequest, ListGamesResponse
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Plan, Update

_GAMES_TTL_S = 30


class GrpcEngineClient:
    def __init__(self, rpc_client: RpcClient, now: Callable[[], float]) -> None:
        self._rpc_client = rpc_client
        self._now = now
        self._games: Sequence[GameInfo] = ()
        self._fetched_at = 0.0

    async def games(self) -> Sequence[GameInfo]:
        """Cached. While one caller refreshes the list, the others get the old one."""
        if not self._games or self._now() - self._fetched_at > _GAMES_TTL_S:
            self._fetched_at = self._now()
            listed = await self._rpc_client.call(ENGINE, ListGamesRequest(), ListGamesResponse)
            self._games = listed.games
        return self._games

    async def game(self, name: str) -> GameInfo:
        for info in await self.games():
            if info.game == name:
                return info
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_GAME)

    async def create_room(self, room_id: str, plan: Plan) -> None:
        request = CreateRoomRequest(room_id=room_id, plan=plan)
        await self._rpc_client.call(ENGINE, request, CreateRoomResponse)

    async def get_room(self, room_id: str, player_id: str, *, brief: bool = False) -> Update | None:
        """None for a room that nobody can play in again: it is gone, or its record is damaged."""
        room = await self._get(GetRoomRequest(room_id=room_id, player_id=player_id, brief=brief))
        return room.update if room else None

    async def get_outcome(self, room_id: str) -> Outcome | None:
        room = await self._get(GetRoomRequest(room_id=room_id, brief=True, outcome=True))
        return room.outcome if room and room.HasField("outcome") else None

    async def _get(self, request: GetRoomRequest) -> GetRoomResponse | None:
        try:
            return await self._rpc_client.call(ENGINE, request, GetRoomResponse)
        except Refused as refused:
            if refused.code in (codes.REFUSAL_CODE_ROOM_GONE, codes.REFUSAL_CODE_ROOM_BROKEN):
                return None
            raise
