"""The chance function: a public position gives each seat's chance of winning.

A seat's score is its features times weights that depend on the context, and the chances are the
softmax of the scores.
"""

import math
from operator import mul

from roundtrip.bots.review.pace import Pace
from roundtrip.bots.review.registry import MODELS
from roundtrip.bots.review.weights import Weights, fitted_weights
from roundtrip.games.game import Game
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import PHASE_OVER

Chances = list[float]
"""In seat order."""

_KEPT_CONTEXTS = 16


class ChanceFunction:
    """For one game. Its `pace` must follow the rooms, each once it has been valued."""

    def __init__(self, game: Game, opening: Room, weights: Weights | None = None) -> None:
        self._features = MODELS[game.info.game].features(game.board, opening.game)
        self.weights = weights or fitted_weights(self._features.name)
        self.pace = Pace()
        self._columns = [self.weights.columns[name] for name in self._features.columns]
        self._by_context: dict[tuple[float, ...], list[float]] = {}

    def __call__(self, room: Room) -> Chances:
        if room.phase == PHASE_OVER:
            return shares(room)
        context, rows = self._features.terms(room, self.pace.turn_ms)
        if (weights := self._by_context.get(context)) is None:
            if len(self._by_context) == _KEPT_CONTEXTS:
                self._by_context.clear()
            weights = [sum(map(mul, column, context)) for column in self._columns]
            self._by_context[context] = weights
        scores = [-math.inf] * len(room.seats)
        for seat, row in rows.items():
            scores[seat - 1] = sum(map(mul, row, weights))
        best = max(scores)
        odds = [math.exp(score - best) for score in scores]
        total = sum(odds)
        return [each / total for each in odds]


def shares(room: Room) -> Chances:
    """Of the win, in a game that is over."""
    winners = {standing.seat for standing in room.result.standings if standing.rank == 1}
    return [(seat in winners) / len(winners) for seat in range(1, len(room.seats) + 1)]
