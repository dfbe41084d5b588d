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
    ListRoomsRequest,
    ListRoomsResponse,
    RemovePlayerRequest,
    RenameInRoomRequest,
    SearchArchiveRequest,
    SearchArchiveResponse,
)
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.gateway_pb2 import ListGamesRequest, ListGamesResponse
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Plan, Player, Update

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

    async def get_holders(self, room_id: str) -> Sequence[str]:
        room = await self._get(GetRoomRequest(room_id=room_id, brief=True, holders=True))
        return room.holders if room else ()

    async def _get(self, request: GetRoomRequest) -> GetRoomResponse | None:
        try:
            return await self._rpc_client.call(ENGINE, request, GetRoomResponse)
        except Refused as refused:
            if refused.code in (codes.REFUSAL_CODE_ROOM_GONE, codes.REFUSAL_CODE_ROOM_BROKEN):
                return None
            raise


class GrpcRoomEditor:
    def __init__(self, rpc_client: RpcClient) -> None:
        self._rpc_client = rpc_client

    async def remove_player(self, room_id: str, player_id: str) -> None:
        request = RemovePlayerRequest(room_id=room_id, player_id=player_id)
        await self._rpc_client.relay(ENGINE, request)

    async def rename_in_room(self, room_id: str, players: Sequence[Player]) -> None:
        await self._rpc_client.relay(ENGINE, RenameInRoomRequest(room_id=room_id, players=players))

    async def rename_everywhere(self, players: Sequence[Player]) -> None:
        """Rooms go first, since one is archived before its record is dropped."""
        player_ids, listing = {player.id for player in players}, ListRoomsRequest()
        while True:
            rooms = await self._rpc_client.call(ENGINE, listing, ListRoomsResponse)
            for room in rooms.rooms:
                if any(each.player.id in player_ids for each in room.plan.occupants):
                    await self.rename_in_room(room.id, players)
            listing.after = rooms.next
            if not listing.after:
                break
        search = SearchArchiveRequest(players=players)
        while True:
            found = await self._rpc_client.call(ENGINE, search, SearchArchiveResponse)
            for room_id in found.room_ids:
                await self.rename_in_room(room_id, players)
            search.after = found.next
            if not search.after:
                break
