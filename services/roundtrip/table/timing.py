"""Game time and what falls due in it (C1 to C7)."""

import math

from roundtrip.games.game import Game, Millis
from roundtrip.games.options import CHOICE_SECONDS
from roundtrip.v1.room_pb2 import Alarm, Room
from roundtrip.v1.table_pb2 import PHASE_CLOSED, PHASE_OVER, PHASE_RUNNING

TURN_MS = 60_000
LEAST_PROMPT_MS = 3_000
RECOVERED_PROMPT_MS = 10_000
HARD_STOP_AFTER_MS = 5 * 60_000

ROLL_ALLOWANCE_MS = 1_000
STEP_ALLOWANCE_MS = 150
JUMP_ALLOWANCE_MS = 1_000
CARD_ALLOWANCE_MS = 1_500


def scaled(room: Room, limit_ms: Millis) -> Millis:
    """C2: a limit of the rule book, at this room's time to choose."""
    seconds = room.setup.plan.options.get(CHOICE_SECONDS.name)
    return limit_ms * int(seconds) // int(CHOICE_SECONDS.default_value) if seconds else limit_ms


def hard_stop_after_ms(room: Room) -> Millis:
    """C2: room for a whole last round of the longest turns, in whole minutes."""
    return max(HARD_STOP_AFTER_MS, math.ceil(scaled(room, HARD_STOP_AFTER_MS) / 60_000) * 60_000)


def has_ended(room: Room) -> bool:
    return room.phase in (PHASE_OVER, PHASE_CLOSED)


def next_alarm_ms(game: Game, room: Room) -> Millis:
    due = min(room.prompt.deadline_ms, room.setup.hard_stop_ms)
    games_own = game.next_alarm_ms(room.game)
    return due if games_own is None else min(due, games_own)


def next_alarm(game: Game, room: Room) -> Alarm:
    return Alarm(at_ms=next_alarm_ms(game, room), prompt=room.prompt.id, seat=room.prompt.seat)


def game_time(game: Game, room: Room, elapsed_ms: Millis) -> Millis:
    """Game time this long after the room's last step. It waits at an alarm until that fires."""
    if elapsed_ms == 0 or room.phase != PHASE_RUNNING:
        return room.time_ms
    return min(room.time_ms + elapsed_ms, next_alarm_ms(game, room))


def hold_left_ms(room: Room, seat: Room.Seat, elapsed_ms: Millis) -> Millis:
    """Negative once the hold is overdue."""
    return seat.hold_ends_ms - room.wall_ms - elapsed_ms
