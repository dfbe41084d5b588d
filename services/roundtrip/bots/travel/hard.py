"""The strongest player of Travel: it makes the move with the best evaluation."""

from collections.abc import Mapping
from random import Random

from roundtrip.bots.bot import tuned_weights
from roundtrip.bots.travel import moves
from roundtrip.bots.travel.evaluation import BoardTables, Evaluation, Weights
from roundtrip.bots.travel.normal import NormalTravel
from roundtrip.bots.travel.position import Position
from roundtrip.games.game import BANK, Money, Square
from roundtrip.games.travel.island import MOST_FAILED_ROLLS
from roundtrip.v1.games_pb2 import Board, Move

_UNTIL_REBUILT = 0.4
"""The share of its tolls that a sold level loses. Sold land loses them all."""
_NO_DOUBLE = 5 / 6


class HardTravel(NormalTravel):
    """It judges trades as the normal bot does."""

    def __init__(self, board: Board, weights: Mapping[str, float] | None = None) -> None:
        super().__init__(board)
        self._tables = BoardTables(self.layout)
        self._weights = Weights(**(weights or tuned_weights("travel")))

    def buy(self, at: Position, random: Random) -> Move:
        value, here = self._evaluation(at), at.player.square
        left = at.cash - self.layout.cities[here].price
        gain = value.land(here) + value.cash(left, here) - value.cash(at.cash, here)
        return moves.BUY if gain > 0 else moves.SKIP

    def build(self, at: Position, random: Random) -> Move:
        value, here = self._evaluation(at), at.player.square
        unspent = value.cash(at.cash, here)
        strains: dict[Money, float] = {}
        best, best_gain = None, 0.0
        for square, level, cost, _ in at.builds(at.cash):
            gain = value.building(square, level)
            if gain > best_gain:
                if cost not in strains:
                    strains[cost] = unspent - value.cash(at.cash - cost, here)
                if gain - strains[cost] > best_gain:
                    best, best_gain = (square, level), gain - strains[cost]
        return moves.build(*best) if best else moves.SKIP

    def island(self, at: Position, random: Random) -> Move:
        waits = range(1, MOST_FAILED_ROLLS - at.player.failed_rolls + 1)
        gain = self._evaluation(at).moving() * sum(_NO_DOUBLE**wait for wait in waits)
        if at.player.passes and gain > 0:
            return moves.USE_PASS
        return moves.PAY if self.layout.data.island_fee < min(gain, at.cash) else moves.ROLL

    def travel(self, at: Position, random: Random) -> Move:
        value, fare = self._evaluation(at), self.layout.data.fare
        havens = at.cities_of(at.seat) + at.cities_of(BANK) if at.cash >= fare else []
        flights = {square: value.standing(square, at.cash - fare) - fare for square in havens}
        if not flights or max(flights.values()) <= value.rolling():
            return moves.SKIP
        return moves.fly(max(flights, key=flights.__getitem__))

    def debt(self, at: Position, random: Random) -> Move:
        value, needed = self._evaluation(at), at.update.game.travel.debt.amount - at.cash

        def loss_per_unit_raised(square: Square) -> float:
            proceeds, loss, toll = at.sale(square)
            loss_of_tolls = value.tolls(square, toll * (_UNTIL_REBUILT if at.levels[square] else 1))
            return (loss + loss_of_tolls) / min(proceeds, needed)

        return moves.sell(min(at.cities_of(at.seat), key=loss_per_unit_raised))

    def _evaluation(self, at: Position) -> Evaluation:
        return Evaluation(self._tables, self._weights, at)
