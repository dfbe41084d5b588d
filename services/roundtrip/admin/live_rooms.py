"""The API's methods about the rooms and lobbies of this moment."""

from dataclasses import replace

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import read_limit
from roundtrip.admin.roles import may_call
from roundtrip.bus.room_operator import LOBBY, Listing, Operator
from roundtrip.ids import check_id
from roundtrip.v1 import admin_pb2 as api

_STATES = ("broken", "unreadable", "running", "paused", "lobby", "over", "closed")


async def list_live_rooms(
    context: Context, caller: Caller, request: api.ListLiveRoomsRequest
) -> api.ListLiveRoomsResponse:
    limit, text = read_limit(request.limit), request.text.strip()
    listings = await Operator(context.bus).listings()
    if not may_call(caller.role, api.GetGameChatRequest):
        # A lobby's id holds its code, and whoever has that can join it and read its chat.
        listings = [replace(x, room_id="") if x.state == LOBBY else x for x in listings]
    found = [each for each in listings if not text or each.matches(text)]
    found.sort(key=lambda each: (_STATES.index(each.state), each.room_id, _player_ids(each)))
    rooms = (
        api.ListLiveRoomsResponse.Room(
            room_id=each.room_id,
            code=each.code,
            state=each.state,
            game=each.game,
            occupants=each.occupants,
            time_ms=each.time_ms,
            round=each.round,
        )
        for each in found[:limit]
    )
    return api.ListLiveRoomsResponse(rooms=rooms, total=len(found))


async def close_live_room(
    context: Context, _: Caller, request: api.CloseLiveRoomRequest
) -> api.CloseLiveRoomResponse:
    phase = await Operator(context.bus).close(check_id(request.room_id, "room_id"))
    return api.CloseLiveRoomResponse(phase=phase)


def _player_ids(listing: Listing) -> list[str]:
    return [each.player.id for each in listing.occupants]


HANDLERS: Handlers = {
    api.ListLiveRoomsRequest: list_live_rooms,
    api.CloseLiveRoomRequest: close_live_room,
}
