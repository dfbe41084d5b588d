"""Rooms, as lines for an operator."""

from collections.abc import Iterator, Sequence

from google.protobuf.text_format import MessageToString

from roundtrip.bus.room_operator import LOBBY, Listing
from roundtrip.v1.engine_pb2 import InspectRoomResponse
from roundtrip.v1.table_pb2 import BotLevel, Control, Occupant, Seat, TableView


def describe_listings(listings: Sequence[Listing]) -> Iterator[str]:
    rows = [("CODE", "ROOM", "GAME", "STATE", "TIME", "ROUND", "SEATS")]
    for each in listings:
        clock = ("-", "-") if each.state == LOBBY else (format_time(each.time_ms), str(each.round))
        seats = ", ".join(map(name_of, each.occupants))
        rows.append((each.code, each.room_id, each.game or "-", each.state, *clock, seats))
    # Nicknames come last, since their width depends on the terminal.
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]) - 1)]
    for *cells, seats in rows:
        yield "  ".join([*map(str.ljust, cells, widths), seats]).rstrip()


def describe_room(room_id: str, room: InspectRoomResponse) -> Iterator[str]:
    table, setup = room.table, room.table.setup
    options = "".join(f", {name}={value}" for name, value in sorted(setup.plan.options.items()))
    yield f"Room    {room_id}: {room.state}, on {room.owner}"
    yield f"Game    {setup.plan.game}{', rated' if setup.plan.rated else ''}{options}"
    yield (
        f"Clock   {format_time(table.time_ms)} in round {table.round}; last round at "
        f"{format_time(setup.last_round_ms)}, hard stop at {format_time(setup.hard_stop_ms)}"
    )
    if table.HasField("prompt"):
        prompt = table.prompt
        yield f"Prompt  {prompt.kind} for seat {prompt.seat}, {prompt.left_ms / 1000:.1f} s left"
    yield from _seats(table)
    for record in room.records:
        events = "; ".join(
            MessageToString(event, as_one_line=True, as_utf8=True) for event in record.events
        )
        yield f"#{record.number:<6} {format_time(record.time_ms)}  {events}".rstrip()


def _seats(table: TableView) -> Iterator[str]:
    ranks = {standing.seat: standing.rank for standing in table.result.standings}
    occupants = table.setup.plan.occupants
    for number, (occupant, seat) in enumerate(zip(occupants, table.seats, strict=True), 1):
        facts = [*_presence(occupant, seat), f"worth {seat.worth:,}"]
        facts += ["bankrupt"] * seat.bankrupt
        facts += [f"rank {ranks[number]}"] if ranks else []
        yield f"Seat {number}  {name_of(occupant)}: {', '.join(facts)}"


def _presence(occupant: Occupant, seat: Seat) -> Iterator[str]:
    if occupant.HasField("player"):
        yield f"player {occupant.player.id}"
        yield Control.Name(seat.control).removeprefix("CONTROL_").lower().replace("_", "-")
        yield "connected" if seat.connected else "disconnected"
    if seat.hold_left_ms:
        yield f"held for {seat.hold_left_ms / 1000:.0f} s more"
    if seat.misses:
        yield f"{seat.misses} missed"


def name_of(occupant: Occupant) -> str:
    if occupant.HasField("player"):
        return occupant.player.nickname
    return f"({BotLevel.Name(occupant.bot).removeprefix('BOT_LEVEL_').lower()} bot)"


def format_time(time_ms: int) -> str:
    minutes, seconds = divmod(time_ms // 1000, 60)
    return f"{minutes}:{seconds:02}"
