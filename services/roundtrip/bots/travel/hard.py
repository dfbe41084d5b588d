"""The strongest player of Travel: it makes the move with the best evaluation."""

from collections.abc import Mapping
from random import Random

from roundtrip.bots.bot import tuned_weights
from roundtrip.bots.travel import moves
from roundtrip.bots.travel.evaluation import BoardTables, Evaluation, Weights
from roundtrip.bots.travel.normal import NormalTravel
from roundtrip.bots.travel.position import Position
from roundtrip.games.game import BANK, Square
from roundtrip.v1.games_pb2 import Board, Move


class HardTravel(NormalTravel):
    """It judges trades as the normal bot does."""

    def __init__(self, board: Board, weights: Mapping[str, float] | None = None) -> None:
        super().__init__(board)
        self._tables = BoardTables(self.layout)
        self._weights = Weights(**(weights or tuned_weights("travel")))

    def buy(self, at: Position, random: Random) -> Move:
        return moves.BUY if self.evaluation(at).purchase(at.player.square) > 0 else moves.SKIP

    def build(self, at: Position, random: Random) -> Move:
        value = self.evaluation(at)
        best, best_gain = None, 0.0
        for square, level, cost, _ in at.builds(at.cash):
            gain = value.building(square, level)
            # Spending is the slower of the two to work out, and is never below 0.
            if gain > best_gain and (gain := gain - value.spending(cost)) > best_gain:
                best, best_gain = (square, level), gain
        return moves.build(*best) if best else moves.SKIP

    def island(self, at: Position, random: Random) -> Move:
        gain = self.evaluation(at).leaving()
        if at.player.passes and gain > 0:
            return moves.USE_PASS
        return moves.PAY if self.layout.data.island_fee < min(gain, at.cash) else moves.ROLL

    def travel(self, at: Position, random: Random) -> Move:
        value, fare = self.evaluation(at), self.layout.data.fare
        havens = at.cities_of(at.seat) + at.cities_of(BANK) if at.cash >= fare else []
        flights = {square: value.flight(square) for square in havens}
        if not flights or max(flights.values()) <= value.rolling():
            return moves.SKIP
        return moves.fly(max(flights, key=flights.__getitem__))

    def debt(self, at: Position, random: Random) -> Move:
        value, needed = self.evaluation(at), at.update.game.travel.debt.amount - at.cash

        def loss_per_unit_raised(square: Square) -> float:
            proceeds, _, _ = at.sale(square)
            return value.sale_loss(square) / min(proceeds, needed)

        return moves.sell(min(at.cities_of(at.seat), key=loss_per_unit_raised))

    def evaluation(self, at: Position) -> Evaluation:
        return Evaluation(self._tables, self._weights, at)
