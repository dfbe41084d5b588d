"""A room as a game may read it.

Here and on the rest of a move's path, a repeated field is sliced before a loop: that takes half as
long as iterating over it.
"""

from operator import attrgetter

from roundtrip.games.game import Millis, Seat
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, CONTROL_HUMAN, PHASE_PAUSED, PHASE_RUNNING

_PUBLIC_FIELDS = attrgetter("control", "connected", "bankruptcy", "resuming", "misses", "retired")


class LiveSeating:
    """Reads the room afresh each time, so it follows the changes of a step."""

    def __init__(self, room: Room) -> None:
        self.room = room
        self.state = room.game
        self.prompt = room.prompt
        self.seats = room.seats[:]

    @property
    def now_ms(self) -> Millis:
        return self.room.time_ms

    @property
    def prompt_seat(self) -> Seat:
        return self.prompt.seat

    @property
    def prompt_kind(self) -> str:
        return self.prompt.kind

    def seats_in_play(self) -> list[Seat]:
        return [number for number, seat in enumerate(self.seats, 1) if not seat.bankruptcy]

    def is_human(self, seat: Seat) -> bool:
        return self.seats[seat - 1].control == CONTROL_HUMAN


def attendance(room: Room) -> tuple[object, ...]:
    """All that a Roster, and a view's frame, depend on apart from the setup."""
    return room.phase, room.pause_ends_ms, *map(_PUBLIC_FIELDS, room.seats[:])


class Roster:
    """Who is at the table, and who may move. Few steps change it."""

    __slots__ = (
        "absent",
        "attendance",
        "bots",
        "bots_may_move",
        "holders",
        "humans_may_move",
        "in_play",
    )

    def __init__(self, room: Room) -> None:
        seats = dict(enumerate(room.seats[:], 1))
        self.attendance = attendance(room)
        self.holders = holders(room)
        self.absent = [seat for seat in self.holders.values() if not seats[seat].connected]
        self.in_play = [seat for seat, state in seats.items() if not state.bankruptcy]
        self.bots = [seat for seat, state in seats.items() if state.control != CONTROL_HUMAN]
        """Stand-ins too."""
        self.bots_may_move = room.phase == PHASE_RUNNING
        self.humans_may_move = self.bots_may_move or is_paused_by_player(room)

    def may_move(self, seat: Seat, by_bot: bool) -> bool:
        takes_moves = self.bots_may_move if by_bot else self.humans_may_move
        return takes_moves and seat in self.in_play and (seat in self.bots) == by_bot


class CachedSeating:
    """The Seating of a room that no longer changes, read once for all of its views."""

    __slots__ = ("now_ms", "prompt", "prompt_kind", "prompt_seat", "room", "roster", "state")

    def __init__(self, room: Room, roster: Roster) -> None:
        self.room = room
        self.roster = roster
        self.state = room.game
        self.now_ms = room.time_ms
        self.prompt = prompt = room.prompt
        self.prompt_seat = prompt.seat
        self.prompt_kind = prompt.kind

    def seats_in_play(self) -> list[Seat]:
        return self.roster.in_play[:]

    def is_human(self, seat: Seat) -> bool:
        return seat not in self.roster.bots


def holders(room: Room) -> dict[str, Seat]:
    """The seats that humans still hold, away or not, by player id."""
    occupants = room.setup.plan.occupants
    return {
        occupants[index].player.id: index + 1
        for index, seat in enumerate(room.seats[:])
        if seat.control != CONTROL_BOT
    }


def is_solo(room: Room) -> bool:
    """Whether one human is alone with bots."""
    return sum(seat.control != CONTROL_BOT for seat in room.seats) == 1


def is_paused_by_player(room: Room) -> bool:
    # An engine of an earlier release unpauses without clearing the pause's end.
    return room.phase == PHASE_PAUSED and room.pause_ends_ms > 0


def seats_by_player(room: Room) -> dict[str, Seat]:
    """The seat in which each player began, held or not."""
    occupants = enumerate(room.setup.plan.occupants, 1)
    return {each.player.id: seat for seat, each in occupants if each.HasField("player")}


def seat_of(room: Room, player_id: str) -> Seat | None:
    return seats_by_player(room).get(player_id)
