"""The strongest player of Highway: it makes the move with the best evaluation."""

from collections.abc import Mapping
from random import Random

from roundtrip.bots.bot import tuned_weights
from roundtrip.bots.highway import moves
from roundtrip.bots.highway.evaluation import BoardTables, Evaluation, Weights
from roundtrip.bots.highway.policy import HighwayBot
from roundtrip.bots.highway.position import Position
from roundtrip.games.game import BANK, Square
from roundtrip.v1.games_pb2 import Board, Move


class HardHighway(HighwayBot):
    def __init__(self, board: Board, weights: Mapping[str, float] | None = None) -> None:
        super().__init__(board)
        self._tables = BoardTables(self.layout)
        self._weights = Weights(**(weights or tuned_weights("highway")))

    def buy(self, at: Position, random: Random) -> Move:
        return moves.BUY if self.evaluation(at).purchase(at.square) > 0 else moves.SKIP

    def build(self, at: Position, random: Random) -> Move:
        counts = range(len(at.buildable(at.cash)) + 1)
        return moves.build(max(counts, key=self.evaluation(at).building))

    def gift(self, at: Position, random: Random) -> Move:
        value, through = self.evaluation(at), self.layout.deeds_through
        # Sites that lie on the same routes are as good as each other.
        sites = {through[site]: site for site, chip in enumerate(at.chips) if chip == BANK}
        gains = {square: value.filling(square, 1) for square in set().union(*sites)}
        best = sites[max(sites, key=lambda squares: sum(gains[square] for square in squares))]
        return moves.place(self.layout.site_ids[best]) if value.chips([best]) > 0 else moves.SKIP

    def rest(self, at: Position, random: Random) -> Move:
        return moves.ROLL if self.evaluation(at).moving() >= 0 else moves.SKIP

    def debt(self, at: Position, random: Random) -> Move:
        value, needed = self.evaluation(at), at.view.debt.amount - at.cash
        # Of a deed's sales, the last keeps every chip that still serves another deed.
        sales = {
            choice.move.highway.sell.square: choice
            for choice in at.update.own.choices
            if choice.move.highway.HasField("sell")
        }
        penniless = value.cash(0)

        def loss_per_unit_raised(square: Square) -> float:
            proceeds = sales[square].proceeds
            relief = value.cash(max(0, proceeds - needed)) - penniless
            return (value.sale_loss(square) - relief) / min(proceeds, needed)

        return sales[min(sales, key=loss_per_unit_raised)].move

    def evaluation(self, at: Position) -> Evaluation:
        return Evaluation(self._tables, self._weights, at)
