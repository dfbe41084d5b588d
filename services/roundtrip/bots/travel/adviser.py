"""The hard bot's opinion of a player's moves in Travel."""

import math
from collections.abc import Iterable, Sequence
from itertools import takewhile

from roundtrip.bots.adviser import Adviser
from roundtrip.bots.travel import moves
from roundtrip.bots.travel.hard import HardTravel
from roundtrip.bots.travel.position import Position
from roundtrip.games.game import BANK, Money, Square
from roundtrip.games.travel.board import TOP_LEVEL
from roundtrip.v1.games_pb2 import Board, Move
from roundtrip.v1.table_pb2 import Choice, Event, Update

_LEAST_GAIN = 0.5
"""These three are multiples of a city's mean price."""
_LEAST_GAIN_BY_BUILDING = 0.2
_LEAST_GAIN_BY_BUYING = 1


class TravelAdviser(Adviser):
    bot: HardTravel

    def __init__(self, board: Board) -> None:
        self.bot = HardTravel(board)
        self._layout = self.bot.layout
        self._mean_price = self._layout.mean_price()

    def moves(self, prompt: str, events: Sequence[Event]) -> list[Move]:
        sales = []
        for event in events:
            travel = event.game.travel
            match travel.WhichOneof("kind") or event.WhichOneof("kind"):
                case "rolled":
                    return [moves.ROLL]
                case "bought":
                    return [moves.BUY]
                case "built":
                    return [moves.build(travel.built.square, travel.built.level)]
                case "jumped":
                    return [moves.fly(event.jumped.square)]
                case "paid" if event.paid.reason == "island":
                    return [moves.PAY]
                case "sold_level" | "sold_land" as kind:
                    sales.append(moves.sell(getattr(travel, kind).square))
        return sales or [moves.USE_PASS if prompt == "island" else moves.SKIP]

    def value(self, update: Update, choice: Choice) -> float:
        at, move = Position(self._layout, update), choice.move.travel
        value, here = self.bot.evaluation(at), at.player.square
        match update.table.prompt.kind, move.WhichOneof("kind"):
            case "buy", "buy":
                return value.purchase(here)
            case "build", "build":
                gain = value.building(move.build.square, move.build.level)
                return gain - value.spending(choice.cost)
            case "island", "pay" | "use_pass":
                return value.leaving() - choice.cost
            case "travel", "skip":
                return value.rolling()
            case "travel", "fly":
                # The bot flies only for safety. A player may have flown to buy the city.
                square = move.fly.square
                is_for_sale = at.owners[square] == BANK
                return value.flight(square) + is_for_sale * max(0, value.land(square))
            case "debt", "sell":
                left = at.cash + choice.proceeds - update.game.travel.debt.amount
                relief = value.cash(max(0, left), here) - value.cash(0, here)
                return relief - value.sale_loss(move.sell.square)
            case _, "sell":
                return -value.spending(-choice.proceeds) - value.sale_loss(move.sell.square)
        return 0

    def least_gain(self, prompt: str, made: Choice, better: Choice) -> float:
        match made.move.travel.WhichOneof("kind"), better.move.travel.WhichOneof("kind"):
            case "build", "skip":
                return math.inf  # In rollouts, holding back once wins no more games.
            case _, "build":
                return _LEAST_GAIN_BY_BUILDING * self._mean_price
            case _, "buy":
                return _LEAST_GAIN_BY_BUYING * self._mean_price
        return _LEAST_GAIN * self._mean_price

    def sold(self, move: Move) -> Square | None:
        return move.travel.sell.square if move.travel.HasField("sell") else None

    def square_and_cash(self, update: Update) -> tuple[Square, Money]:
        at = Position(self._layout, update)
        return at.player.square, at.cash

    def is_made_up_for(self, update: Update, better: Move, later: Iterable[Update]) -> bool:
        """A city may be raised a level a turn. That costs nothing unless a rival comes by."""
        if not better.travel.HasField("build"):
            return False
        wanted, last_round = better.travel.build, update.table.round + TOP_LEVEL - 1
        for each in takewhile(lambda each: each.table.round <= last_round, later):
            for event in each.events:
                built = event.game.travel.built
                if built.square == wanted.square and built.level >= wanted.level:
                    return built.seat == update.own.seat
                moved = event.walked if event.HasField("walked") else event.jumped
                if moved.square == wanted.square and moved.seat != update.own.seat:
                    return False
        return False
