"""The engine's gRPC methods."""

from google.protobuf.message import Message

from roundtrip.engine.operator_api import OperatorApi
from roundtrip.engine.player_api import PlayerApi
from roundtrip.engine.room_api import RoomApi
from roundtrip.runtime.rpc import Context, Handlers, caller_of, knows_implicit_defaults
from roundtrip.table.outcome import outcome
from roundtrip.v1 import engine_pb2 as internal
from roundtrip.v1 import gateway_pb2 as public


def handlers(rooms: RoomApi, operator: OperatorApi) -> Handlers:
    async def create_room(request: internal.CreateRoomRequest, _: object) -> Message:
        await rooms.create_room(request.room_id, request.plan)
        return internal.CreateRoomResponse()

    async def get_room(request: internal.GetRoomRequest, _: object) -> Message:
        if request.outcome:
            return internal.GetRoomResponse(outcome=outcome(await rooms.room(request.room_id)))
        if request.finished:
            return internal.GetRoomResponse(finished=await rooms.finished(request.room_id))
        if request.holders:
            return internal.GetRoomResponse(holders=await rooms.holders(request.room_id))
        update = await rooms.view(request.room_id, request.player_id, brief=request.brief)
        return internal.GetRoomResponse(update=update)

    async def list_games(_: object, context: Context) -> Message:
        infos = rooms.game_cache.infos(implicit_defaults=knows_implicit_defaults(context))
        return public.ListGamesResponse(games=infos)

    async def get_board(request: public.GetBoardRequest, _: object) -> Message:
        return public.GetBoardResponse(board=await rooms.board(request.hash))

    async def get_own_events(request: public.GetOwnEventsRequest, context: Context) -> Message:
        return await rooms.own_events(request.room_id, caller_of(context).id, request.after)

    async def close_room(request: internal.CloseRoomRequest, _: object) -> Message:
        return internal.CloseRoomResponse(phase=await operator.close(request.room_id))

    return {
        internal.CreateRoomRequest: create_room,
        internal.GetRoomRequest: get_room,
        public.ListGamesRequest: list_games,
        public.GetOwnEventsRequest: get_own_events,
        public.GetBoardRequest: get_board,
        public.GetHistoryRequest: lambda it, _: rooms.serialized_history(it.room_id, it.after),
        internal.ListRoomsRequest: lambda it, _: operator.list_rooms(it.after),
        internal.InspectRoomRequest: lambda it, _: operator.inspect(it.room_id, it.records),
        internal.CloseRoomRequest: close_room,
    }


def player_handlers(players: PlayerApi) -> Handlers:
    return {
        internal.RemovePlayerRequest: lambda it, _: players.remove(it),
        internal.RenameInRoomRequest: lambda it, _: players.rename(it),
        internal.SearchArchiveRequest: lambda it, _: players.search_archive(it),
    }
