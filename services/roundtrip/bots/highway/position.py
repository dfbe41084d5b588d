"""A seat's view of Highway as plain values, which are quicker to read than its messages."""

from roundtrip.games.game import BANK, Seat, Square
from roundtrip.games.highway.deeds import MOST_CHIPS_A_VISIT
from roundtrip.games.highway.layout import Layout, Site
from roundtrip.v1.table_pb2 import Update


class Position:
    def __init__(self, layout: Layout, update: Update) -> None:
        self.layout = layout
        self.update = update
        self.view = view = update.game.highway
        self.seat = update.own.seat
        player = view.players[self.seat - 1]
        self.square = player.square
        self.cash = player.cash + view.unclaimed
        self.owners = view.owners[:]
        self.tolls = view.tolls[:]
        self.chips = bytes(view.chips[:])

    def deeds_of(self, seat: Seat) -> list[Square]:
        return [square for square in self.layout.deeds if self.owners[square] == seat]

    def empty_sites(self, square: Square) -> list[Site]:
        """In the order in which the deed would fill them."""
        return [site for site in self.layout.deeds[square].sites if self.chips[site] == BANK]

    def buildable(self, budget: float) -> list[Site]:
        """The sites that the budget would fill now, through the deed that the seat stands on."""
        affordable = int(max(0, budget) // self.layout.deeds[self.square].site_cost)
        return self.empty_sites(self.square)[: min(affordable, MOST_CHIPS_A_VISIT)]
