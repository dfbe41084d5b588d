"""What is shown of the cities that are owned. It outlasts most steps, which change none of them.

Views are kept serialized: joined end to end, such messages parse as one.
"""

from dataclasses import dataclass
from functools import lru_cache

from roundtrip.games.game import Money, Seat
from roundtrip.games.travel.board import City, Layout
from roundtrip.v1.travel_pb2 import TravelView


@dataclass(frozen=True, slots=True, eq=False)
class Holding:
    city: City
    level: int
    is_monopoly: bool
    worth: Money
    view: bytes


class Holdings:
    __slots__ = ("by_seat", "levels", "owners", "view", "worths")

    def __init__(self, layout: Layout, seats: int, owners: list[Seat], levels: list[int]) -> None:
        self.owners, self.levels = owners, levels
        self.by_seat: list[list[Holding]] = [[] for _ in range(seats)]
        self.worths = [0] * seats
        views = []
        for square, city in layout.cities.items():
            if owner := owners[square]:
                holding = _holding(city, owner, levels[square], city.is_monopoly(owners, owner))
                self.by_seat[owner - 1].append(holding)
                self.worths[owner - 1] += holding.worth
                views.append(holding.view)
        self.view = b"".join(views)


@lru_cache(maxsize=4096)
def _holding(city: City, owner: Seat, level: int, is_monopoly: bool) -> Holding:
    view = TravelView()
    view.cities.add(
        square=city.square,
        owner=owner,
        level=level,
        toll=city.toll(level, is_monopoly),
        monopoly=is_monopoly,
        tradable=level == 0,
    )
    worth = city.price + city.level_cost * level
    return Holding(city, level, is_monopoly, worth, view.SerializeToString())
