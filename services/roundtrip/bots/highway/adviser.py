"""The hard bot's opinion of a player's moves in Highway."""

from collections.abc import Sequence
from statistics import fmean

from roundtrip.bots.adviser import Adviser
from roundtrip.bots.highway import moves
from roundtrip.bots.highway.hard import HardHighway
from roundtrip.bots.highway.position import Position
from roundtrip.games.game import Money, Square
from roundtrip.v1.games_pb2 import Board, Move
from roundtrip.v1.table_pb2 import Choice, Event, Update

_LEAST_GAIN = 4
"""These two are multiples of a deed's mean price."""
_LEAST_GAIN_BY_CHIPS = 1.5
"""For building more chips, or placing a free one better."""


class HighwayAdviser(Adviser):
    bot: HardHighway

    def __init__(self, board: Board) -> None:
        self.bot = HardHighway(board)
        self._layout = self.bot.layout
        self._mean_price = fmean(deed.price for deed in self._layout.deeds.values())

    def moves(self, prompt: str, events: Sequence[Event]) -> list[Move]:
        sales, has_claimed = [], False
        for event in events:
            highway = event.game.highway
            match highway.WhichOneof("kind") or event.WhichOneof("kind"):
                case "rolled":
                    return [moves.ROLL]
                case "bought":
                    return [moves.BUY]
                case "built":
                    return [moves.build(len(highway.built.sites))]
                case "placed":
                    return [moves.place(site) for site in highway.placed.sites]
                case "sold":
                    sales.append(moves.sell(highway.sold.square))
                case "kept" if sales:
                    sales[-1].highway.sell.keep.extend(highway.kept.sites)
                case "paid" if event.paid.reason == "salary":
                    has_claimed = True
        if has_claimed:
            return [moves.CLAIM] if prompt == "salary" else []
        return sales or [moves.SKIP]

    def value(self, update: Update, choice: Choice) -> float:
        at, move = Position(self._layout, update), choice.move.highway
        value = self.bot.evaluation(at)
        if winner := choice.preview.highway.winner:
            return value.winning() if winner == at.seat else -value.winning()
        match update.table.prompt.kind, move.WhichOneof("kind"):
            case "buy", "buy":
                return value.purchase(at.square)
            case "build", "build":
                return value.building(move.build.count)
            case "gift", "place":
                return value.chips([self._layout.sites[move.place.site]])
            case "rest", "roll":
                return value.moving()
            case "debt", "sell":
                left = at.cash + choice.proceeds - at.view.debt.amount
                relief = value.cash(max(0, left)) - value.cash(0)
                return relief - value.sale_loss(move.sell.square)
            case "salary", "claim":
                return choice.proceeds
        return 0

    def least_gain(self, prompt: str, made: Choice, better: Choice) -> float:
        if prompt == "salary":
            return 0
        if prompt == "gift" or (prompt == "build" and better.cost > made.cost):
            return _LEAST_GAIN_BY_CHIPS * self._mean_price
        return _LEAST_GAIN * self._mean_price

    def sold(self, move: Move) -> Square | None:
        return move.highway.sell.square if move.highway.HasField("sell") else None

    def square_and_cash(self, update: Update) -> tuple[Square, Money]:
        at = Position(self._layout, update)
        return at.square, at.cash

    def choice(self, update: Update, move: Move) -> Choice | None:
        """A sale may keep any of the chips that the listed one, which keeps none, prices."""
        sale = move.highway.sell
        if not sale.keep:
            return super().choice(update, move)
        if (listed := super().choice(update, moves.sell(sale.square))) is None:
            return None
        preview = listed.preview.highway
        kept = [chip for chip in preview.keepable if chip.site in sale.keep]
        if len(kept) != len(sale.keep):
            return None
        choice = Choice(proceeds=listed.proceeds - sum(chip.forgone for chip in kept))
        choice.move.CopyFrom(moves.sell(sale.square, [chip.site for chip in kept]))
        choice.preview.highway.keepable.extend(preview.keepable)
        choice.preview.highway.sites.extend(at for at in preview.sites if at not in sale.keep)
        return choice

    def decides_game(self, choice: Choice) -> bool:
        return bool(choice.preview.highway.winner)
