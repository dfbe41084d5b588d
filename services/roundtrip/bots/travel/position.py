"""A seat's view of Travel as plain values, which are quicker to read than its messages."""

from collections.abc import Iterator

from roundtrip.bots.bot import rounds_left
from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.games.travel.board import SQUARES, TOP_LEVEL, Layout
from roundtrip.v1.table_pb2 import Update


class Position:
    def __init__(self, layout: Layout, update: Update) -> None:
        view, table = update.game.travel, update.table
        self.layout = layout
        self.update = update
        self.seat = update.own.seat
        self.player = view.players[self.seat - 1]
        self.cash = self.player.cash
        self.rivals = sum(not seat.bankrupt for seat in table.seats) - 1
        self.rounds_left = rounds_left(table)
        self.owners = [BANK] * SQUARES
        self.levels = [0] * SQUARES
        self.tolls = [0] * SQUARES
        for city in view.cities:
            square = city.square
            self.owners[square] = city.owner
            self.levels[square] = city.level
            self.tolls[square] = city.toll

    @property
    def visits_left(self) -> float:
        """How often rivals will land on an average square before the end."""
        return (self.rounds_left + 0.5) * self.rivals / SQUARES

    def cities_of(self, seat: Seat) -> list[Square]:
        return [square for square in self.layout.cities if self.owners[square] == seat]

    def builds(self, budget: float) -> Iterator[tuple[Square, int, Money, Money]]:
        """Each build within the budget: the city, its new level, the cost and the toll gained."""
        for square in self.cities_of(self.seat):
            city, present = self.layout.cities[square], self.levels[square]
            for level in range(present + 1, TOP_LEVEL + 1):
                cost = city.level_cost * (level - present)
                if cost <= budget:
                    yield square, level, cost, city.tolls[level] - self.tolls[square]

    def sale(self, square: Square) -> tuple[Money, Money, Money]:
        """What selling once from the city fetches, and takes from net worth and from its toll."""
        city, level, toll = self.layout.cities[square], self.levels[square], self.tolls[square]
        if level:
            return city.level_sale, city.level_cost - city.level_sale, toll - city.tolls[level - 1]
        return city.land_sale, city.price - city.land_sale, toll
