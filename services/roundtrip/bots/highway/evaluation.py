"""What cash, deeds and chips are worth to a seat, in money ahead of its rivals at the end.

Buying and building leave net worth as it is, so a deed is worth the tolls that it will earn, and a
toll counts for more than its amount, since a rival pays it. Toll tables climb steeply, but chips go
down only three to a visit. So a deed is also worth the chips that its holder can still hope to add,
which depends on how often the holder will land on it before the end.

Against that stands what the same cash could earn elsewhere: a great deal while deeds are for sale.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from roundtrip.bots.bot import rounds_left
from roundtrip.bots.highway.position import Position
from roundtrip.bots.odds import Odds
from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.games.highway.deeds import MOST_CHIPS_A_VISIT
from roundtrip.games.highway.layout import SQUARES, Layout, Site
from roundtrip.v1.highway_pb2 import HighwayBoard

_ROLLS_A_TURN = 1.1
_FARTHEST_ROLLS = 150
"""A game that could go on for longer than this seldom does."""
_RACE_ROLLS = 60
"""The same, for a race to five routes."""
_FORESEEN_VISITS = 4
_EXPOSED_ROLLS = 5
_RESTING_MOVES = 0.3
_GOAL_WORTH = 1
"""What a complete route is worth where five of them win, as a multiple of the starting cash."""


@dataclass(frozen=True, slots=True)
class Weights:
    hurdle: float
    """The share of its cost that an outlay must earn on each visit."""
    hurdle_while_free: float
    """Added as far as deeds are still for sale."""
    hurdle_relief: float
    """Taken off for each rival beyond the first, since it takes more to beat them all."""
    patience: float
    """A further hurdle for the last unit of cash."""
    patience_while_free: float
    reserve: float
    """The share of the starting cash over which that falls away."""
    next_deed: float
    """What it counts to be able to buy a deed that the next roll may reach."""
    shortfall: float
    """The cost of each unit that cash would fall short of a toll."""
    upkeep: float
    """What repairs count for."""
    growth: float
    """What chips still to come count for."""
    steepness: float
    """How much more a toll counts for being large against the starting cash."""
    blocking: float
    """What it counts to take a site from a rival's route."""
    speculation: float
    """What a chip counts for on the route of a deed that is still for sale."""
    denial: float
    """What it counts to keep a deed from the rivals."""
    roll_worth: float
    """What a roll brings apart from deeds and tolls, for each rival."""


class BoardTables:
    """What an evaluation needs of a board, worked out once."""

    def __init__(self, layout: Layout) -> None:
        data = layout.data

        def deck(square: Square) -> list[Square | None]:
            draws = layout.kinds[square] == HighwayBoard.KIND_CARD
            return [_destination(card, square) for card in data.cards if draws]

        self.odds = Odds(SQUARES, deck)
        self.all_deeds = sum(deed.price for deed in layout.deeds.values())
        draws = layout.kinds.count(HighwayBoard.KIND_CARD) / SQUARES / len(data.cards)
        repairs = (card.value for card in data.cards if card.effect == HighwayBoard.EFFECT_REPAIRS)
        self.upkeep = draws * sum(repairs)
        """What a chip costs in repairs, on average, each roll."""


class Evaluation:
    def __init__(self, tables: BoardTables, weights: Weights, at: Position) -> None:
        self._odds, self._weights, self._at = tables.odds, weights, at
        self._deeds = at.layout.deeds
        self._starting_cash = at.layout.data.starting_cash
        table = at.update.table
        self._rivals = {
            seat: (player.square, _RESTING_MOVES if player.resting else 1)
            for seat, player in enumerate(at.view.players, 1)
            if seat != at.seat and not table.seats[seat - 1].bankrupt
        }
        rivals = len(self._rivals)
        horizon = _RACE_ROLLS if at.view.goal else _FARTHEST_ROLLS
        self._rolls = min(horizon, _ROLLS_A_TURN * rounds_left(table) + 0.3)
        self._swing = 1 + 1 / rivals
        self._visits = self._rolls * rivals * self._swing
        self._for_sale = at.deeds_of(BANK)
        free = sum(self._deeds[square].price for square in self._for_sale) / tables.all_deeds
        hurdle = weights.hurdle + weights.hurdle_while_free * free
        hurdle -= weights.hurdle_relief * (rivals - 1)
        self._hurdle = hurdle * self._visits / SQUARES
        patience = weights.patience + weights.patience_while_free * free
        self._patience = patience * self._visits / SQUARES
        self._upkeep = weights.upkeep * tables.upkeep * self._rolls

    def cash(self, cash: Money) -> float:
        """What having just this much is worth beyond its amount."""
        reserve = self._weights.reserve * self._starting_cash
        worth = -self._patience * reserve * math.exp(-cash / reserve)
        for toll, exposure in self._exposures:
            if toll <= cash:
                break
            worth -= exposure * (toll - cash)
        return worth + sum(gain for price, gain in self._openings if price <= cash)

    def spending(self, cost: Money) -> float:
        """What an outlay gives up."""
        return cost * self._hurdle + self._unspent - self.cash(self._at.cash - cost)

    def purchase(self, square: Square) -> float:
        """What buying a deed gains."""
        deed = self._deeds[square]
        theirs = sum(deed.tolls[self._counts(square, rival)[0]] for rival in self._rivals)
        denial = theirs / len(self._rivals) * self._odds.steady[square] * self._visits
        return self.holding(square) + self._weights.denial * denial - self.spending(deed.price)

    def building(self, count: int) -> float:
        """What building so many chips gains, through the deed that the seat stands on."""
        if not count:
            return 0
        square = self._at.square
        cost = count * self._deeds[square].site_cost
        return self.chips(self._at.empty_sites(square)[:count]) - self.spending(cost)

    def sale_loss(self, square: Square) -> float:
        """What selling a deed loses, in net worth and in tolls."""
        return self._at.layout.data.sale_fee + self.holding(square)

    def winning(self) -> float:
        """What it is worth to reach the goal."""
        return self._at.view.goal * _GOAL_WORTH * self._starting_cash

    def holding(self, square: Square) -> float:
        """What a deed is worth to this seat."""
        return self._deed(square, self._at.seat, *self._counts(square, self._at.seat))

    def chips(self, sites: Sequence[Site]) -> float:
        """What putting this seat's chips on these sites gains, on every route that they touch."""
        touched = [square for site in sites for square in self._at.layout.deeds_through[site]]
        gains = (self.filling(square, touched.count(square)) for square in sorted(set(touched)))
        return sum(gains) - len(sites) * self._upkeep

    def filling(self, square: Square, count: int) -> float:
        """What this seat gains through one deed by taking so many sites of its route."""
        seat, owner = self._at.seat, self._at.owners[square]
        holder = owner or seat
        chips, empty = self._counts(square, holder)
        after = self._deed(square, holder, chips + count * (holder == seat), empty - count)
        change = after - self._deed(square, holder, chips, empty)
        if holder != seat:
            return -self._weights.blocking * change / len(self._rivals)
        return change if owner else self._weights.speculation * change

    def moving(self) -> float:
        """What an average roll brings, against resting."""
        at, steady = self._at, self._odds.steady
        worth = self._weights.roll_worth * len(self._rivals)
        for square, deed in self._deeds.items():
            if at.owners[square] == BANK and deed.price <= at.cash:
                worth += steady[square] * max(0, self.purchase(square))
            elif at.owners[square] != at.seat:
                worth -= steady[square] * at.tolls[square] * self._swing
        return worth

    def _deed(self, square: Square, holder: Seat, chips: int, empty: int) -> float:
        deed, steady = self._deeds[square], self._odds.steady[square]
        visits = steady * self._visits
        if holder == self._at.seat:
            for origin, mobility in self._rivals.values():
                nearness = mobility * self._odds.first[origin][square] - steady
                visits += nearness * self._swing * min(1, self._rolls)
        toll = deed.tolls[chips]
        worth = visits * toll * (1 + self._weights.steepness * toll / self._starting_cash)
        if deed.route is None:
            return worth
        held = [at for at in deed.route.deeds if at == square or self._at.owners[at] == holder]
        if self._at.view.goal and len(held) == len(deed.route.deeds):
            worth += (
                _GOAL_WORTH * self._starting_cash / len(held) / (1 + empty / MOST_CHIPS_A_VISIT)
            )
        return worth + self._weights.growth * self._growth(square, held, chips, empty)

    def _growth(self, square: Square, held: Sequence[Square], chips: int, empty: int) -> float:
        """The best that building on the holder's next few visits, which come by chance, can add."""
        deed, steady = self._deeds[square], self._odds.steady
        landing = sum(steady[at] for at in held)
        expected = landing * self._rolls
        chip_cost = (deed.site_cost * self._hurdle + self._upkeep) * steady[square] / landing
        exactly = at_most = math.exp(-expected)
        time_left, total, best = 1.0, 0.0, 0.0
        for visit in range(1, _FORESEEN_VISITS + 1):
            if not (count := min(MOST_CHIPS_A_VISIT, empty)):
                break
            # The share of the game that is left, on average, after this visit of a Poisson process.
            time_left -= (1 - at_most) / expected
            exactly *= expected / visit
            at_most += exactly
            rise = deed.tolls[chips + count] - deed.tolls[chips]
            total += time_left * (rise * steady[square] * self._visits - count * chip_cost)
            chips, empty, best = chips + count, empty - count, max(best, total)
        return best

    def _counts(self, square: Square, seat: Seat) -> tuple[int, int]:
        """The seat's chips on a deed's route, and the route's empty sites."""
        route = self._deeds[square].route
        chips = route.chips_on(self._at.chips) if route else ()
        return chips.count(seat), chips.count(BANK)

    @cached_property
    def _unspent(self) -> float:
        return self.cash(self._at.cash)

    @cached_property
    def _exposures(self) -> list[tuple[Money, float]]:
        """Rivals' tolls, dearest first, each with the cost of falling a unit short of it."""
        at, weight = self._at, self._weights.shortfall * min(self._rolls, _EXPOSED_ROLLS)
        squares = zip(at.tolls, at.owners, self._odds.steady, strict=True)
        exposures = [(toll, weight * odds) for toll, owner, odds in squares if owner != at.seat]
        return sorted(exposures, reverse=True)

    @cached_property
    def _openings(self) -> list[tuple[Money, float]]:
        """The prices of the deeds for sale, each with the worth of being able to pay it."""
        weight = self._weights.next_deed * self._visits / SQUARES * (self._rolls > 1)
        first = self._odds.first[self._at.square]
        return [
            (self._deeds[square].price, weight * first[square] * self._deeds[square].tolls[0])
            for square in self._for_sale
            if first[square]
        ]


def _destination(card: HighwayBoard.Card, square: Square) -> Square | None:
    if card.effect == HighwayBoard.EFFECT_WALK:
        return (square + card.value) % SQUARES
    moves = card.effect in (HighwayBoard.EFFECT_ADVANCE, HighwayBoard.EFFECT_JUMP)
    return card.value if moves else None
