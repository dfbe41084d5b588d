"""The pause that a player who is alone with bots may ask for (A9)."""

from roundtrip.games.game import Millis, Seat
from roundtrip.refusal import Refused
from roundtrip.table.seats import is_paused_by_player, is_solo
from roundtrip.table.transition import Transition
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import PHASE_PAUSED, Event

MAX_PAUSE_MS = 60 * 60_000
"""For all of a game's pauses together."""


def left_ms(room: Room, elapsed_ms: Millis = 0) -> Millis:
    return max(0, room.pause_ends_ms - room.wall_ms - elapsed_ms)


def begin(transition: Transition, seat: Seat) -> None:
    room = transition.room
    if not is_solo(room):
        raise Refused(codes.REFUSAL_CODE_NOT_ALONE_WITH_BOTS)
    if is_paused_by_player(room):
        return
    if room.pause_used_ms >= MAX_PAUSE_MS:
        raise Refused(codes.REFUSAL_CODE_PAUSE_USED_UP, most=MAX_PAUSE_MS // 60_000)
    room.pause_ends_ms = room.wall_ms + MAX_PAUSE_MS - room.pause_used_ms
    room.phase = PHASE_PAUSED
    room.epoch += 1
    transition.events.append(Event(paused_by_player=Event.AtSeat(seat=seat)))


def end(room: Room) -> None:
    """Leaves the phase to `absence.update_phase`, since nobody may be connected."""
    if is_paused_by_player(room):
        room.pause_used_ms = MAX_PAUSE_MS - left_ms(room)
        room.pause_ends_ms = 0
        room.epoch += 1


def end_if_due(room: Room) -> None:
    if not left_ms(room):
        end(room)
