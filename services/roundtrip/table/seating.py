"""A room as a game may read it."""

from roundtrip.games.game import Millis, Seat
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, CONTROL_HUMAN


class RoomSeating:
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
        return [number for number, seat in enumerate(self.room.seats, 1) if not seat.bankruptcy]

    def is_human(self, seat: Seat) -> bool:
        return self.room.seats[seat - 1].control == CONTROL_HUMAN


def holders(room: Room) -> dict[str, Seat]:
    """The seats that humans still hold, away or not, by player id."""
    occupants = room.setup.plan.occupants
    return {
        occupants[index].player.id: index + 1
        for index, seat in enumerate(room.seats)
        if seat.control != CONTROL_BOT
    }


def seat_of(room: Room, player_id: str) -> Seat | None:
    """The seat in which a player began, held or not."""
    for seat, occupant in enumerate(room.setup.plan.occupants, 1):
        if occupant.HasField("player") and occupant.player.id == player_id:
            return seat
    return None
