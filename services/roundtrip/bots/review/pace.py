"""How fast a table plays, and so how many rounds it has left."""

import math

from roundtrip.v1.room_pb2 import Room

_USUAL_TURN_MS = 8_000
_USUAL_TURNS = 4
"""Counted in with those that were played, so that the first few say little about the pace."""
_REMEMBERED_TURNS = 40
_LEAST_TURN_MS = 100
_TURN_SPREAD = 0.27
"""The logistic scale of a turn's length, as a share of its mean."""
_COUNTED_ROUNDS = 4


class Pace:
    """A moving average of a turn's length, in game time."""

    def __init__(self) -> None:
        self.turn_ms: float = _USUAL_TURN_MS
        self._turns = _USUAL_TURNS
        self._turn: tuple[int, int] | None = None
        self._began_ms = 0

    def follow(self, room: Room) -> None:
        if (turn := (room.round, room.prompt.seat)) == self._turn:
            return
        if self._turn:
            self._turns = min(self._turns + 1, _REMEMBERED_TURNS)
            length_ms = max(_LEAST_TURN_MS, room.time_ms - self._began_ms)
            self.turn_ms += (length_ms - self.turn_ms) / self._turns
        self._turn, self._began_ms = turn, room.time_ms


def further_rounds(turns_in_time: float, turns_in_round: float, seats: int) -> float:
    """The mean number of rounds after this one, which has `turns_in_round` turns to go.

    A round begins if the last one ends within `turns_in_time` average turns from now (S2).
    """
    if turns_in_time <= 0:
        return 0
    if (whole := (turns_in_time - turns_in_round) / seats) > _COUNTED_ROUNDS - 1.5:
        return whole + 0.5
    rounds = 0.0
    for later in range(_COUNTED_ROUNDS):
        turns = turns_in_round + later * seats
        rounds += 1 / (1 + math.exp((turns - turns_in_time) / (_TURN_SPREAD * math.sqrt(turns))))
    return rounds
