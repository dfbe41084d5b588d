"""What cash, land and buildings are worth to a seat, in money ahead of its rivals at the end.

Buying and building leave net worth as it is, so only two things move it: tolls, and forced sales,
which lose as much as they raise. A toll counts for more than its amount, since a rival pays it.

A player may build anywhere on any turn. So the question is seldom whether to build, but when: cash
kept in hand can become a hotel just as a rival comes within a roll of it, and meanwhile it keeps a
forced sale away. The next two rolls are weighed exactly, and the rest is summed up in `patience`.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from roundtrip.bots.odds import MEAN_ROLL, Odds
from roundtrip.bots.travel.position import Position
from roundtrip.games.game import BANK, Money, Square
from roundtrip.games.travel.board import SQUARES, TOP_LEVEL, Layout
from roundtrip.games.travel.island import MOST_FAILED_ROLLS
from roundtrip.v1.travel_pb2 import TravelBoard

_SECOND_CHARGE = 1.3
"""A charge on the second roll counts as larger, since the first may have cost something too."""
_STRANDED_MOVES = 0.3
_LEAST_FUNDED = -0.3
_UNTIL_REBUILT = 0.4
"""The share of its tolls that a sold level loses. Sold land loses them all."""
_NO_DOUBLE = 5 / 6


@dataclass(frozen=True, slots=True)
class Weights:
    first_shortfall: float
    """The cost of each unit that cash would fall short of a charge on the next roll."""
    second_shortfall: float
    """The same on the roll after it."""
    patience: float
    """What the last unit of cash is worth for being free to use later."""
    reserve: float
    """The share of the starting cash over which that falls away."""
    patience_rounds: float
    """With this many rounds left, patience is halved."""
    second_visit: float
    """What a rival's chance of landing on its second roll counts for, against its first."""
    later_rounds: float
    """The rounds after those two for which a building is credited with average tolls."""
    squeeze: float
    """The worth of each unit by which a toll exceeds its payer's cash."""
    land_hurdle: float
    """Land's terms are shares of its price for each visit. This is what its price could earn."""
    land_if_funded: float
    """Added as far as cash would also build up all that the seat has."""
    land_per_rival: float
    land_while_free: float
    """Added as far as the board is still for sale."""
    land_if_dear: float
    """Added as far as the city is dearer than most."""


class BoardTables:
    """What an evaluation needs of a board, worked out once."""

    def __init__(self, layout: Layout) -> None:
        data = layout.data

        def deck(square: Square) -> list[Square | None]:
            is_event = layout.kinds[square] == TravelBoard.KIND_EVENT
            return [_destination(card, square) for card in data.cards if is_event]

        self.odds = Odds(SQUARES, deck)
        signs = {TravelBoard.KIND_BONUS: 1, TravelBoard.KIND_TAX: -1}
        self.incomes = [signs.get(square.kind, 0) * square.amount for square in data.squares]
        self.salary = data.salary
        self.all_land = sum(city.price for city in layout.cities.values())
        draws = layout.kinds.count(TravelBoard.KIND_EVENT) / SQUARES / len(data.cards)
        repairs = (card.value for card in data.cards if card.effect == TravelBoard.EFFECT_REPAIRS)
        self.upkeep = draws * sum(repairs)
        """What a level costs in repairs, on average, each turn."""


class Evaluation:
    def __init__(self, tables: BoardTables, weights: Weights, at: Position) -> None:
        self._tables, self._odds, self._weights, self._at = tables, tables.odds, weights, at
        self._rounds = rounds = at.rounds_left
        self._swing = 1 + 1 / at.rivals
        self._visits = (rounds + 0.25) * at.rivals * self._swing
        self._reserve = weights.reserve * at.layout.data.starting_cash
        self._patience = weights.patience * rounds / (rounds + weights.patience_rounds)
        self._charges = [
            (square, toll or -income)
            for square, (toll, income) in enumerate(zip(at.tolls, tables.incomes, strict=True))
            if income < 0 or (toll and at.owners[square] != at.seat)
        ]
        self._spending: dict[Money, float] = {}

    def cash(self, cash: float, origin: Square) -> float:
        """What having just this much, on that square, is worth beyond its amount. Never above 0."""
        worth = -self._patience * self._reserve * math.exp(-cash / self._reserve)
        if self._rounds < 1:
            return worth
        first, second = self._odds.first[origin], self._odds.second[origin]
        first_short = second_short = 0.0
        for square, charge in self._charges:
            means = cash + self._tables.salary if square < origin else cash
            if _SECOND_CHARGE * charge > means:
                first_short += first[square] * max(0, charge - means)
                second_short += second[square] * (_SECOND_CHARGE * charge - means)
        worth -= self._weights.first_shortfall * first_short
        return worth - (self._rounds >= 2) * self._weights.second_shortfall * second_short

    def spending(self, cost: Money) -> float:
        """What an outlay gives up, where the seat stands."""
        if cost not in self._spending:
            left = self.cash(self._at.cash - cost, self._at.player.square)
            self._spending[cost] = self._unspent - left
        return self._spending[cost]

    def purchase(self, square: Square) -> float:
        """What buying a city gains."""
        return self.land(square) - self.spending(self._at.layout.cities[square].price)

    def sale_loss(self, square: Square) -> float:
        """What selling once from a city loses, in net worth and in tolls."""
        _, loss, toll = self._at.sale(square)
        return loss + self.tolls(square, toll * (_UNTIL_REBUILT if self._at.levels[square] else 1))

    def land(self, square: Square) -> float:
        at, weights, cities = self._at, self._weights, self._at.layout.cities
        city, all_land = cities[square], self._tables.all_land
        backlog = sum(
            cities[own].level_cost * (TOP_LEVEL - at.levels[own]) for own in at.cities_of(at.seat)
        )
        for_sale = sum(cities[free].price for free in at.cities_of(BANK))
        share = (
            weights.land_if_funded * max(_LEAST_FUNDED, 1 - (backlog + city.price) / (at.cash + 1))
            + weights.land_per_rival * (at.rivals - 1)
            + weights.land_while_free * for_sale / all_land
            + weights.land_if_dear * (city.price * len(cities) / all_land - 1)
            - weights.land_hurdle
        )
        toll = share * city.price
        if all(at.owners[other] == at.seat or other == square for other in city.group):
            toll += city.monopoly_toll - city.tolls[0]
        return self.tolls(square, toll)

    def tolls(self, square: Square, toll: float) -> float:
        """What a toll on that square earns from now to the end."""
        return toll * self._odds.steady[square] * self._visits

    def building(self, square: Square, level: int) -> float:
        """What raising a city now earns over the next few rounds."""
        at, odds, weights = self._at, self._odds, self._weights
        old, new = at.tolls[square], at.layout.cities[square].tolls[level]
        later = min(self._rounds, weights.later_rounds)
        second_visit = weights.second_visit * (self._rounds >= 1)
        visits, squeeze = at.rivals * later * odds.steady[square], 0.0
        for origin, cash, mobility in self._rivals:
            first = odds.first[origin][square]
            visits += mobility * first + second_visit * odds.second[origin][square]
            means = cash + self._tables.salary if square < origin else cash
            if new > means:
                squeeze += first * (new - max(old, means))
        upkeep = self._tables.upkeep * (level - at.levels[square]) * min(self._rounds, later + 1)
        return (new - old) * visits * self._swing + weights.squeeze * squeeze / at.rivals - upkeep

    def moving(self) -> float:
        """What an average turn on the move brings, against one spent standing still."""
        squares = enumerate(self._odds.steady)
        landings = sum(chance * self._landing(square, self._at.cash) for square, chance in squares)
        return landings + self._tables.salary * MEAN_ROLL / SQUARES

    def leaving(self) -> float:
        """What leaving the Island now gains, against rolling for a double."""
        waits = range(1, MOST_FAILED_ROLLS - self._at.player.failed_rolls + 1)
        return self.moving() * sum(_NO_DOUBLE**wait for wait in waits)

    def flight(self, square: Square) -> float:
        """What flying to a city leads to, for comparing with `rolling`."""
        fare = self._at.layout.data.fare
        return self._arriving(square, self._at.cash - fare) - fare

    def rolling(self) -> float:
        """What this turn's roll leads to."""
        origin, worth = self._at.player.square, 0.0
        for square, chance in enumerate(self._odds.first[origin]):
            if chance:
                salary = self._tables.salary * (square < origin)
                worth += chance * (salary + self._arriving(square, self._at.cash + salary))
        return worth

    def standing(self, origin: Square, cash: float) -> float:
        """What it is worth to end this turn on a square: the way to Start, and what lies ahead."""
        worth = self.cash(cash, origin)
        if self._rounds >= 1:
            worth += self._tables.salary * origin / SQUARES
            for square, chance in enumerate(self._odds.first[origin]):
                if chance:
                    worth += chance * self._landing(square, math.inf)
        return worth

    @cached_property
    def _unspent(self) -> float:
        return self.cash(self._at.cash, self._at.player.square)

    @cached_property
    def _rivals(self) -> list[tuple[Square, Money, float]]:
        """Each one's square, its cash, and how likely it is to move on its next turn."""
        update, rivals = self._at.update, []
        for seat, player in enumerate(update.game.travel.players, 1):
            if seat != self._at.seat and not update.table.seats[seat - 1].bankrupt:
                is_held = player.stranded and player.failed_rolls < MOST_FAILED_ROLLS
                rivals.append((player.square, player.cash, _STRANDED_MOVES if is_held else 1))
        return rivals

    def _income(self, square: Square) -> Money:
        at = self._at
        return self._tables.incomes[square] - at.tolls[square] * (at.owners[square] != at.seat)

    def _arriving(self, square: Square, cash: float) -> float:
        left = max(0, cash + self._income(square))
        return self._landing(square, cash) + self.standing(square, left)

    def _landing(self, square: Square, cash: float) -> float:
        income = self._income(square)
        return income * (self._swing if self._at.tolls[square] else 1) + min(0, cash + income)


def _destination(card: TravelBoard.Card, square: Square) -> Square | None:
    if card.effect == TravelBoard.EFFECT_WALK:
        return (square + card.value) % SQUARES
    return card.value if card.effect == TravelBoard.EFFECT_JUMP else None
