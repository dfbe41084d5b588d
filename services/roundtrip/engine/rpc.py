"""The engine's gRPC face."""

import asyncio

import grpc

from roundtrip.engine.desk import Desk
from roundtrip.engine.office import Office
from roundtrip.runtime.rpc import Context, add_methods, refusing
from roundtrip.v1 import engine_pb2, gateway_pb2
from roundtrip.v1.engine_pb2 import (
    CloseRoomRequest,
    CloseRoomResponse,
    CreateRoomRequest,
    CreateRoomResponse,
    GetRoomRequest,
    GetRoomResponse,
    InspectRoomRequest,
    InspectRoomResponse,
    ListRoomsRequest,
    ListRoomsResponse,
)
from roundtrip.v1.gateway_pb2 import (
    GetBoardRequest,
    GetBoardResponse,
    GetHistoryRequest,
    GetHistoryResponse,
    ListGamesRequest,
    ListGamesResponse,
)

_HISTORIES_AT_ONCE = 2
"""Reading a history takes the event loop from the moves."""


class EngineServicer:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._reading = asyncio.Semaphore(_HISTORIES_AT_ONCE)

    def add_to(self, server: grpc.aio.Server) -> None:
        add_methods(server, engine_pb2.DESCRIPTOR.services_by_name["EngineService"], self)
        add_methods(server, gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"], self)

    @refusing
    async def CreateRoom(self, request: CreateRoomRequest, _: Context) -> CreateRoomResponse:
        await self._desk.create_room(request.room_id, request.plan)
        return CreateRoomResponse()

    @refusing
    async def GetRoom(self, request: GetRoomRequest, _: Context) -> GetRoomResponse:
        return GetRoomResponse(update=await self._desk.view(request.room_id, request.player_id))

    @refusing
    async def ListGames(self, request: ListGamesRequest, _: Context) -> ListGamesResponse:
        return ListGamesResponse(games=self._desk.library.infos())

    @refusing
    async def GetBoard(self, request: GetBoardRequest, _: Context) -> GetBoardResponse:
        return GetBoardResponse(board=await self._desk.board(request.hash))

    @refusing
    async def GetHistory(self, request: GetHistoryRequest, _: Context) -> GetHistoryResponse:
        async with self._reading:
            return await self._desk.history(request.room_id, request.after)


class OperatorServicer:
    def __init__(self, office: Office) -> None:
        self._office = office

    def add_to(self, server: grpc.aio.Server) -> None:
        add_methods(server, engine_pb2.DESCRIPTOR.services_by_name["OperatorService"], self)

    @refusing
    async def ListRooms(self, request: ListRoomsRequest, _: Context) -> ListRoomsResponse:
        return await self._office.list_rooms(request.after)

    @refusing
    async def InspectRoom(self, request: InspectRoomRequest, _: Context) -> InspectRoomResponse:
        return await self._office.inspect(request.room_id, request.records)

    @refusing
    async def CloseRoom(self, request: CloseRoomRequest, _: Context) -> CloseRoomResponse:
        return CloseRoomResponse(phase=await self._office.close(request.room_id))
