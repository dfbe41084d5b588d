"""A room as a game may read it.

Here and on the rest of a move's path, a repeated field is sliced before a loop: that takes half as
long as iterating over it.
"""

from roundtrip.games.game import Millis, Seat
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, CONTROL_HUMAN, PHASE_PAUSED, PHASE_RUNNING


class LiveSeating:
    """Reads the room afresh each time, so it follows the changes of a step."""

    def __init__(self, room: Room) -> None:
        self.room = room

    @property
    def state(self) -> GameState:
        return self.room.game

    @property
    def now_ms(self) -> Millis:
        return self.room.time_ms

    @property
    def prompt_seat(self) -> Seat:
        return self.room.prompt.seat

    @property
    def prompt_kind(self) -> str:
        return self.room.prompt.kind

    def seats_in_play(self) -> list[Seat]:
        return [number for number, seat in enumerate(self.room.seats[:], 1) if not seat.bankruptcy]

    def is_human(self, seat: Seat) -> bool:
        return self.room.seats[seat - 1].control == CONTROL_HUMAN


class CachedSeating:
    """The same of a room that no longer changes, read once for all of its seats' views."""

    def __init__(self, room: Room) -> None:
        prompt, seats = room.prompt, room.seats[:]
        self.state = room.game
        self.now_ms = room.time_ms
        self.prompt_seat = prompt.seat
        self.prompt_kind = prompt.kind
        self._is_running = room.phase == PHASE_RUNNING
        self._is_paused_by_player = not self._is_running and is_paused_by_player(room)
        self._in_play = [number for number, seat in enumerate(seats, 1) if not seat.bankruptcy]
        self._controls = [seat.control for seat in seats]

    def seats_in_play(self) -> list[Seat]:
        return self._in_play

    def is_human(self, seat: Seat) -> bool:
        return self._controls[seat - 1] == CONTROL_HUMAN

    def may_move(self, seat: Seat, by_bot: bool) -> bool:
        takes_moves = self._is_running or (self._is_paused_by_player and not by_bot)
        return takes_moves and seat in self._in_play and self.is_human(seat) != by_bot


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


def seat_of(room: Room, player_id: str) -> Seat | None:
    """The seat in which a player began, held or not."""
    for seat, occupant in enumerate(room.setup.plan.occupants, 1):
        if occupant.player.id == player_id and occupant.HasField("player"):
            return seat
    return None
