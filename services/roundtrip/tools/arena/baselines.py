"""The fixed opponents by which bots are measured. They never trade, nor sell outside a debt.

Changing one makes every published figure meaningless.
"""

from collections.abc import Mapping
from random import Random
from typing import ClassVar

from roundtrip.bots.bot import Bot
from roundtrip.bots.highway import moves as highway
from roundtrip.bots.highway.position import Position
from roundtrip.bots.travel import moves as travel
from roundtrip.games.highway.layout import Layout as HighwayLayout
from roundtrip.games.travel.board import Layout as TravelLayout
from roundtrip.v1.games_pb2 import Board, Move
from roundtrip.v1.table_pb2 import Choice, Update


class RandomTravel(Bot):
    routine: ClassVar[Mapping[str, Move]] = {"roll": travel.ROLL}

    def __init__(self, board: Board) -> None:
        pass

    def choose(self, update: Update, random: Random) -> Move:
        in_debt = update.table.prompt.kind == "debt"
        choices = [each for each in update.own.choices if in_debt or not each.proceeds]
        return random.choice(choices).move


class RandomHighway(Bot):
    routine: ClassVar[Mapping[str, Move]] = {"roll": highway.ROLL, "debt": highway.AUTO_SELL}

    def __init__(self, board: Board) -> None:
        pass

    def choose(self, update: Update, random: Random) -> Move:
        return self.routine.get(update.table.prompt.kind) or random.choice(update.own.choices).move


class GreedyTravel(Bot):
    routine: ClassVar[Mapping[str, Move]] = {
        "roll": travel.ROLL,
        "buy": travel.BUY,
        "debt": travel.AUTO_SELL,
    }

    def __init__(self, board: Board) -> None:
        self._layout = TravelLayout(board.data.travel)

    def choose(self, update: Update, random: Random) -> Move:
        prompt, view = update.table.prompt, update.game.travel
        player, fee = view.players[update.own.seat - 1], self._layout.data.island_fee
        match prompt.kind:
            case "build":
                return max(update.own.choices, key=_cost_then_lowness).move
            case "island" if player.passes:
                return travel.USE_PASS
            case "island" if player.cash >= fee:
                return travel.PAY
            case "travel":
                owned = {city.square for city in view.cities}
                prices = {
                    square: city.price
                    for square, city in self._layout.cities.items()
                    if square not in owned and city.price <= player.cash - self._layout.data.fare
                }
                return travel.fly(max(prices, key=prices.__getitem__)) if prices else travel.SKIP
        return self.routine.get(prompt.kind, travel.ROLL)


class GreedyHighway(Bot):
    routine: ClassVar[Mapping[str, Move]] = {
        "roll": highway.ROLL,
        "rest": highway.ROLL,
        "buy": highway.BUY,
        "debt": highway.AUTO_SELL,
        "salary": highway.CLAIM,
    }

    def __init__(self, board: Board) -> None:
        self._layout = HighwayLayout(board.data.highway)

    def choose(self, update: Update, random: Random) -> Move:
        match update.table.prompt.kind:
            case "build":
                return max(update.own.choices, key=lambda choice: choice.cost).move
            case "gift":
                at = Position(self._layout, update)
                for square in at.deeds_of(at.seat):
                    if sites := at.empty_sites(square):
                        return highway.place(self._layout.site_ids[sites[0]])
        return self.routine.get(update.table.prompt.kind, highway.SKIP)


def _cost_then_lowness(choice: Choice) -> tuple[int, int]:
    return choice.cost, -choice.move.travel.build.square
