"""How near a seat is to five complete routes: the chance that it has them within so many rolls.

Visits to a square are taken to be a Poisson process, and routes to be independent of each other.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from roundtrip.games.game import BANK, Seat, Square
from roundtrip.games.highway.deeds import MOST_CHIPS_A_VISIT
from roundtrip.games.highway.layout import GOAL, SQUARES, Layout, Site
from roundtrip.v1.highway_state_pb2 import HighwayState

COLUMNS = ("goal_soon", "goal_later", "goal_at_last", "routes_at_last", "goal_now", "goal_reached")

_HORIZONS = (12, 40, 120)
_FLOORS = (1e-4, 1e-3, 1e-2)
"""For each horizon: a chance below this tells nothing more."""
_GIFTS_A_ROLL = 0.02
"""Free chips that would go to a route with one empty site."""
_CERTAIN = 5
_MOST_VISITS = 20


class Need(NamedTuple):
    """What a route still takes."""

    deeds: int
    for_sale: int
    of_rivals: int
    empty: int

    @classmethod
    def of(cls, owners: Sequence[Seat], seat: Seat, empty: int) -> "Need":
        for_sale = owners.count(BANK)
        return cls(len(owners), for_sale, len(owners) - for_sale - owners.count(seat), empty)

    def visited(self) -> "Need":
        """After a visit on which the seat buys what it can, and builds."""
        empty = max(0, self.empty - MOST_CHIPS_A_VISIT)
        return Need(self.deeds, max(0, self.for_sale - 1), self.of_rivals, empty)


class Race:
    """One seat's, for as long as no deed or chip changes hands."""

    def __init__(self, layout: Layout, state: HighwayState, seat: Seat) -> None:
        self._layout, self._chips, self._seats = layout, state.chips, len(state.players)
        owners = state.owners
        self._needs = [
            Need.of(
                [owners[at] for at in route.deeds], seat, route.chips_on(self._chips).count(BANK)
            )
            for route in layout.routes
        ]
        self.terms = _terms(self._needs, self._seats)
        now = _nearness(self._needs, self._seats)
        self.wanted: list[tuple[Square, float]] = []
        """The squares on which the seat would get nearer, and by how much."""
        for number, (route, need) in enumerate(zip(layout.routes, self._needs, strict=True)):
            if not need.of_rivals and (need.empty or need.for_sale):
                gain = _nearness(self._with({number: need.visited()}), self._seats) - now
                self.wanted += [(square, gain) for square in route.deeds]

    def after_visit(self, number: int, buys: bool, chips: int) -> tuple[float, ...]:
        need = self._needs[number]
        need = need._replace(for_sale=need.for_sale - buys, empty=need.empty - chips)
        return _terms(self._with({number: need}), self._seats)

    @cached_property
    def after_gift(self) -> tuple[float, ...]:
        """With a free chip on the site that helps most."""
        routes_through: dict[Site, list[int]] = {}
        for number, (route, need) in enumerate(zip(self._layout.routes, self._needs, strict=True)):
            for site in () if need.of_rivals else route.sites:
                if self._chips[site] == BANK:
                    routes_through.setdefault(site, []).append(number)
        ways = [
            self._with(
                {at: self._needs[at]._replace(empty=self._needs[at].empty - 1) for at in way}
            )
            for way in sorted(set(map(tuple, routes_through.values())))
        ]
        best = max(ways, key=lambda needs: _nearness(needs, self._seats), default=self._needs)
        return _terms(best, self._seats)

    def _with(self, changed: Mapping[int, Need]) -> list[Need]:
        return [changed.get(number, need) for number, need in enumerate(self._needs)]


def _terms(needs: Sequence[Need], seats: int) -> tuple[float, ...]:
    """One for each of COLUMNS."""
    by_horizon = list(zip(*[_completions(need, seats) for need in needs], strict=True))
    goals = [_reaches_goal(chances) for chances in by_horizon]
    logs = [math.log(1 + goal / floor) for goal, floor in zip(goals, _FLOORS, strict=True)]
    is_reached = by_horizon[0].count(1) >= GOAL
    return *logs, sum(by_horizon[-1]), goals[0], _CERTAIN * is_reached


def _nearness(needs: Sequence[Need], seats: int) -> float:
    """One figure, by which to compare ways forward."""
    chances = [_completions(need, seats)[1] for need in needs]
    return math.log(_reaches_goal(chances) + _FLOORS[1]) + (chances.count(1) >= GOAL)


def _reaches_goal(chances: Sequence[float]) -> float:
    exactly = [1.0] + [0.0] * (GOAL - 1)
    for chance in chances:
        if chance > _FLOORS[0]:
            fewer = 0.0
            for count, now in enumerate(exactly):
                exactly[count], fewer = now + chance * (fewer - now), now
    return max(0, 1 - sum(exactly))


@lru_cache(maxsize=4096)
def _completions(need: Need, seats: int) -> tuple[float, ...]:
    """By horizon."""
    if need.of_rivals:
        return (0.0,) * len(_HORIZONS)
    to_buy = need.for_sale
    visits = min(_MOST_VISITS, max(0, math.ceil(need.empty / MOST_CHIPS_A_VISIT) - to_buy))
    chances = []
    for rolls in _HORIZONS:
        buys = (1 - math.exp(-seats * rolls / SQUARES)) / seats
        rate = need.deeds / SQUARES + _GIFTS_A_ROLL * (need.empty % MOST_CHIPS_A_VISIT == 1)
        mean = rate * rolls * (0.6 if to_buy else 1)
        too_few = sum(
            math.exp(-mean) * mean**count / math.factorial(count) for count in range(visits)
        )
        chances.append(buys**to_buy * max(0, 1 - too_few))
    return tuple(chances)
