"""Who owns which deeds and chips, and what they earn and are worth."""

from collections.abc import Iterable

from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.games.highway.layout import Layout, Route, Site
from roundtrip.v1.highway_pb2 import HighwayPlayer
from roundtrip.v1.highway_state_pb2 import HighwayState


def marked(places: bytes, indexes: Iterable[int], seat: Seat) -> bytes:
    """The squares' or the sites' owners, with these given to the seat."""
    changed = bytearray(places)
    for index in indexes:
        changed[index] = seat
    return bytes(changed)


class Queries:
    """Reads a game's state against its board."""

    def __init__(self, layout: Layout, state: HighwayState) -> None:
        self.layout = layout
        self.state = state
        self.owners = state.owners
        self.chips = state.chips

    def supposing(
        self, seat: Seat, deeds: Iterable[Square] = (), sites: Iterable[Site] = ()
    ) -> "Queries":
        """The map as it would be if the seat also had these. The state is left alone."""
        queries = Queries(self.layout, self.state)
        queries.owners = marked(self.owners, deeds, seat)
        queries.chips = marked(self.chips, sites, seat)
        return queries

    def player(self, seat: Seat) -> HighwayPlayer:
        return self.state.players[seat - 1]

    def means(self, seat: Seat) -> Money:
        """H9: what the seat whose turn it is can spend."""
        return self.player(seat).cash + self.state.unclaimed

    def names(self, sites: Iterable[Site]) -> list[str]:
        return [self.layout.site_ids[site] for site in sites]

    def deeds_of(self, seat: Seat) -> list[Square]:
        return [square for square, owner in enumerate(self.owners) if owner == seat]

    def chips_of(self, seat: Seat) -> list[Site]:
        return [site for site, owner in enumerate(self.chips) if owner == seat]

    def chips_along(self, square: Square, seat: Seat) -> list[Site]:
        """The seat's chips on the deed's route, from the deed's end. The bank's are the gaps."""
        chips = self.chips
        return [site for site in self.layout.deeds[square].sites if chips[site] == seat]

    def empty_sites(self, square: Square) -> list[Site]:
        """H12: in the order in which the deed would fill them."""
        return self.chips_along(square, BANK)

    def chip_count(self, square: Square) -> int:
        """H13: the chips that count toward an owned deed's toll."""
        route = self.layout.deeds[square].route
        return route.chips_on(self.chips).count(self.owners[square]) if route else 0

    def toll(self, square: Square) -> Money:
        if self.owners[square] == BANK:
            return 0
        return self.layout.deeds[square].tolls[self.chip_count(square)]

    def keepable(self, square: Square) -> list[Site]:
        """H23: the chips that the deed's owner may keep on selling it."""
        owners, seat = self.owners, self.owners[square]
        return [
            site
            for site in self.chips_along(square, seat)
            if any(owners[at] == seat and at != square for at in self.layout.deeds_through[site])
        ]

    def proceeds(self, deeds: Iterable[Square], sites: Iterable[Site]) -> Money:
        """H22: what selling these deeds and chips fetches."""
        fee, paid = self.layout.data.sale_fee, self.state.paid
        prices = sum(self.layout.deeds[square].price - fee for square in deeds)
        return prices + sum(paid[site] for site in sites)

    def sale_of_everything(self, seat: Seat) -> Money:
        """H21."""
        deeds = self.deeds_of(seat)
        return self.proceeds(deeds, {site for at in deeds for site in self.chips_along(at, seat)})

    def holder(self, route: Route) -> Seat:
        """The seat that has every deed of the route, or 0."""
        seat = self.owners[route.deeds[0]]
        return seat if seat == self.owners[route.deeds[-1]] else BANK

    def complete_routes(self) -> list[int]:
        """By seat: the routes that it holds whole and that have no empty site."""
        counts = [0] * len(self.state.players)
        for route in self.layout.routes:
            if (seat := self.holder(route)) and BANK not in route.chips_on(self.chips):
                counts[seat - 1] += 1
        return counts

    def winner(self, mover: Seat) -> Seat:
        """H27: the first seat, from the mover on, that has reached the game's goal, or 0."""
        if not (goal := self.state.goal):
            return 0
        counts = self.complete_routes()
        in_order = (*range(mover, len(counts) + 1), *range(1, mover))
        return next((seat for seat in in_order if counts[seat - 1] >= goal), 0)
