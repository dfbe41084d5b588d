"""Highway's board as plain values, which are quicker to read than its message."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

from roundtrip.games.game import Money, Seat, Square
from roundtrip.v1.highway_pb2 import HighwayBoard

Site = int
"""An index into the board's sites."""

SQUARES = 40
START: Square = 0
LAST_ROW = 10
"""H14: the most chips for which a deed's table has a row."""
GOAL = 5
"""H27."""


@dataclass(frozen=True, slots=True)
class Route:
    sites: tuple[Site, ...]
    deeds: tuple[Square, ...]
    chips_on: Callable[[bytes], tuple[Seat, ...]]
    """Picks this route's chips out of the whole map's."""


@dataclass(frozen=True, slots=True)
class Deed:
    price: Money
    tolls: tuple[Money, ...]
    """For every number of chips that its route can hold."""
    site_cost: Money
    sites: tuple[Site, ...]
    """In the order in which it builds. A special deed has none, and no route."""
    route: Route | None


class Layout:
    def __init__(self, data: HighwayBoard) -> None:
        self.data = data
        self.kinds = tuple(square.kind for square in data.squares)
        self.rest_area: Square = self.kinds.index(HighwayBoard.KIND_REST)
        self.site_ids = tuple(site.id for site in data.sites)
        self.sites = {name: site for site, name in enumerate(self.site_ids)}
        routes = {route.id: self._route(route) for route in data.routes}
        self.routes = tuple(routes.values())
        self.deeds = {
            number: self._deed(square, routes.get(square.route))
            for number, square in enumerate(data.squares)
            if square.price
        }
        self.deeds_through: tuple[tuple[Square, ...], ...] = tuple(
            tuple(square for square, deed in self.deeds.items() if site in deed.sites)
            for site in self.sites.values()
        )
        """By site: the deeds of every route that it lies on."""

    def _route(self, route: HighwayBoard.Route) -> Route:
        sites = tuple(self.sites[name] for name in route.sites)
        deeds = tuple(at for at, each in enumerate(self.data.squares) if each.route == route.id)
        return Route(sites, deeds, itemgetter(*sites))

    def _deed(self, square: HighwayBoard.Square, route: Route | None) -> Deed:
        sites = route.sites if route else ()
        if sites and sites[0] != self.sites[square.origin]:
            sites = sites[::-1]
        tolls = list(square.tolls)
        while len(tolls) <= len(sites):
            tolls.append(tolls[-1] + square.extra)
        return Deed(square.price, tuple(tolls), square.site_cost, sites, route)
