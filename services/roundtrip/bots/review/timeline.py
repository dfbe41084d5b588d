"""A finished game as a series of steps, with the function that values their rooms."""

from collections.abc import Iterator
from typing import NamedTuple

from roundtrip.bots.review.boards import checked_game
from roundtrip.bots.review.chance import ChanceFunction
from roundtrip.bots.review.errors import Cause, Unreviewable
from roundtrip.bots.review.positions import rooms
from roundtrip.bots.review.weights import Weights
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import PHASE_CLOSED, PHASE_OVER, Event

MOST_UPDATES = 100_000


class Step(NamedTuple):
    before: Room
    after: Room
    events: list[Event]


class Timeline:
    """Raises Unreviewable, both when it is made and as its steps are taken."""

    def __init__(self, replay: Replay, weights: Weights | None = None) -> None:
        self._updates = updates = replay.updates
        if len(updates) > MOST_UPDATES:
            raise Unreviewable(Cause.TOO_LONG)
        if any(update.table.phase == PHASE_CLOSED for update in updates):
            raise Unreviewable(Cause.CLOSED)
        if not updates or updates[-1].table.phase != PHASE_OVER:
            raise Unreviewable(Cause.UNFINISHED)
        self.game = checked_game(replay.board)
        self._rooms = rooms(self.game, updates)
        self.opening = next(self._rooms)
        self.value = ChanceFunction(self.game, self.opening, weights)
        """While a step is being looked at, it has the pace from before that step."""

    def steps(self) -> Iterator[Step]:
        """From the second update on. They can be taken once."""
        before = self.opening
        for after in self._rooms:
            self.value.pace.follow(before)
            yield Step(before, after, self._updates[after.number - 1].events[:])
            before = after
