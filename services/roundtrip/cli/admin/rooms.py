"""`roundtrip admin rooms`."""

from typing import Annotated

import typer

from roundtrip.cli.admin.command import Limit, command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.games import RoomId
from roundtrip.cli.admin.text import duration, occupant_name, table
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1.table_pb2 import PHASE_CLOSED

commands = group("List and close the rooms of this moment.")


@command(commands, "list")
def list_rooms(
    admin: Connection,
    text: Annotated[str, typer.Argument(help="A code, a link, an id, or part of a nickname.")] = "",
    limit: Limit = 50,
) -> None:
    """List the rooms and lobbies, or those that match."""
    found = admin.call(api.ListLiveRoomsRequest(text=text, limit=limit), api.ListLiveRoomsResponse)
    rows = (
        (
            each.room_id,
            each.state,
            each.game,
            each.round or "",
            duration(each.time_ms),
            ", ".join(map(occupant_name, each.occupants)),
        )
        for each in found.rooms
    )
    lines = list(table(("ROOM", "STATE", "GAME", "ROUND", "TIME", "PLAYERS"), rows, "No rooms."))
    if more := found.total - len(found.rooms):
        lines.append(f"There are {more} more.")
    admin.print(found, lines)


@command(commands, "close")
def close(admin: Connection, room_id: RoomId) -> None:
    """End a game without a result, and free its players."""
    closed = admin.call(api.CloseLiveRoomRequest(room_id=room_id), api.CloseLiveRoomResponse)
    state = "is closed" if closed.phase == PHASE_CLOSED else "had already ended with a result"
    admin.print(closed, [f"{room_id} {state}."])
