"""What Highway adds to the shared features: tolls that can still grow, and the race to five routes.

A deed or chips on offer count as nearly taken, so that the roll which reached them gets the credit.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from roundtrip.bots.highway.evaluation import BoardTables
from roundtrip.bots.review import highway_race
from roundtrip.bots.review.features import (
    DRAWING,
    SHARED,
    Debt,
    Features,
    Horizon,
    Portfolio,
    Token,
)
from roundtrip.bots.review.highway_race import Race
from roundtrip.bots.review.ring import Ring
from roundtrip.games.game import BANK, Seat, Square
from roundtrip.games.highway.deeds import MOST_CHIPS_A_VISIT
from roundtrip.games.highway.layout import SQUARES, Layout, Route
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.highway_pb2 import HighwayBoard
from roundtrip.v1.highway_state_pb2 import HighwayState
from roundtrip.v1.room_pb2 import Room

_OWN = (
    "growth",
    "growth_funded",
    "growth_cost",
    "upkeep",
    "deeds",
    "deed_offered",
    "deed_growth",
    "deed_cost",
    "chips_offered",
    "chips_growth",
    "chips_cost",
    "gift",
    "drawing",
)
_RACE = (
    *highway_race.COLUMNS,
    "goal_next_roll",
    "goal_ahead",
    *(
        f"goal_{when}_{why}"
        for why in ("sold", "at_risk", "unfunded")
        for when in ("soon", "later")
    ),
)
_DEBT, _SHORT_NEXT = SHARED.index("debt"), SHARED.index("short_next")
_NOTHING_OFFERED = (0.0,) * 8

_STAYS = 0.85
_FORESEEN_VISITS = 4
_GRADES = 8
"""Growth is worked out again whenever the time left has shrunk by a factor of 2 ** (1 / this)."""


def dice_class(prompt: str, first: int, second: int) -> tuple[int, bool]:
    """Rolls of one class have the same effect."""
    return 0 if prompt == "rest" else first + second, first == second


class _Yield(NamedTuple):
    """Of a seat's deeds on one route, for each roll of a rival's."""

    income: float
    growth: float
    """What the chips still to come add, on average over the time left."""
    cost: float
    """What is tied up in them, on the same average."""


class _Tables:
    """What is worked out once for a board."""

    def __init__(self, data: HighwayBoard) -> None:
        self.layout = layout = Layout(data)
        tables = BoardTables(layout)
        amounts = {
            HighwayBoard.KIND_DONATION: -data.donation,
            HighwayBoard.KIND_SCHOLARSHIP: data.donation,
        }
        self.ring = Ring(tables.odds, data.salary, [amounts.get(kind, 0) for kind in layout.kinds])
        self.upkeep, self.prices = tables.upkeep, tables.all_deeds
        self.route_numbers = {at: n for n, route in enumerate(layout.routes) for at in route.deeds}
        self.yield_of = lru_cache(maxsize=8192)(self._yield_of)

    def _yield_of(self, held: tuple[Square, ...], chips: int, empty: int, grade: int) -> _Yield:
        """The holder builds all that it may on each visit, and visits come by chance."""
        deeds, steady = self.layout.deeds, self.ring.steady

        def income(count: int) -> float:
            return sum(steady[at] * deeds[at].tolls[count] for at in held)

        now, growth, cost = income(chips), 0.0, 0.0
        expected = max(1e-6, sum(steady[at] for at in held) * 2 ** (grade / _GRADES))
        exactly = at_most = math.exp(-expected)
        time_left = 1.0
        for visit in range(1, _FORESEEN_VISITS + 1):
            count = min(MOST_CHIPS_A_VISIT, empty)
            time_left -= (1 - at_most) / expected
            exactly *= expected / visit
            at_most += exactly
            growth += time_left * (income(chips + count) - income(chips))
            cost += time_left * count * deeds[held[0]].site_cost / SQUARES
            chips, empty = chips + count, empty - count
        return _Yield(now, growth, cost)


class HighwayPortfolio(Portfolio):
    def __init__(self, tables: _Tables, state: HighwayState, grade: int) -> None:
        layout, owners, chips, paid = tables.layout, state.owners, state.chips, state.paid[:]
        self.basis = owners, chips, paid, grade
        self.owners, self.grade, seats = owners, grade, range(len(state.players) + 1)
        self.chips_on = [route.chips_on(chips) for route in layout.routes]
        self.chips = [chips.count(seat) for seat in seats]
        self.deeds = [owners.count(seat) for seat in seats]
        self.growth, self.cost = [0.0 for _ in seats], [0.0 for _ in seats]
        owned, worths = [], [0 for _ in seats]
        for square, deed in layout.deeds.items():
            worths[owner := owners[square]] += deed.price
            if not owner:
                continue
            count = 0
            if deed.route:
                on_route = self.chips_on[tables.route_numbers[square]]
                count, held = on_route.count(owner), self.held(deed.route, owner)
                if square == held[0]:
                    _, growth, cost = tables.yield_of(held, count, on_route.count(BANK), grade)
                    self.growth[owner] += growth
                    self.cost[owner] += cost
            owned.append((square, owner, deed.tolls[count]))
        for_sale = worths[BANK] / tables.prices
        for seat, cost in zip(chips, paid, strict=True):
            worths[seat] += cost
        self.races = {seat: Race(layout, state, seat) for seat in seats[1:] if state.goal}
        super().__init__(tables.ring, owned, worths, for_sale)

    def held(self, route: Route, seat: Seat) -> tuple[Square, ...]:
        return tuple([at for at in route.deeds if self.owners[at] == seat])


class HighwayFeatures(Features[HighwayPortfolio]):
    rolls_a_turn = 1.15

    def __init__(self, board: Board, opening: GameState) -> None:
        self._tables = tables = _tables(board.data.highway.SerializeToString())
        super().__init__(tables.ring, tables.prices / len(tables.layout.deeds))
        is_race = opening.highway.goal > 0
        self.name = "highway-five-routes" if is_race else "highway"
        self.columns = SHARED + _OWN + (_RACE if is_race else ())
        self.farthest_rolls = 80 if is_race else 200
        self._portfolio: HighwayPortfolio | None = None

    def portfolio(self, state: GameState, rounds: float) -> HighwayPortfolio:
        highway, rolls = state.highway, self.rolls_a_turn * rounds
        grade = round(_GRADES * math.log2(1 + rolls / (1 + rolls / self.farthest_rolls)))
        basis = highway.owners, highway.chips, highway.paid[:], grade
        if self._portfolio is None or self._portfolio.basis != basis:
            self._portfolio = HighwayPortfolio(self._tables, highway, grade)
        return self._portfolio

    def tokens(self, state: GameState, seat: Seat, prompt: str) -> list[Token]:
        highway = state.highway
        tokens = [
            Token(it.cash, it.square, it.passes, _STAYS * it.resting) for it in highway.players[:]
        ]
        if unclaimed := highway.unclaimed:
            tokens[seat - 1] = tokens[seat - 1]._replace(cash=tokens[seat - 1].cash + unclaimed)
        return tokens

    def debt(self, state: GameState) -> Debt:
        return state.highway.debt

    def will_roll(self, state: GameState, prompt: str) -> bool:
        return prompt in ("roll", "rest") or state.highway.rolls_again

    def extend(
        self,
        rows: dict[Seat, list[float]],
        room: Room,
        portfolio: HighwayPortfolio,
        horizon: Horizon,
        tokens: list[Token],
    ) -> None:
        unit, mover, prompt = self.unit, room.prompt.seat, room.prompt.kind
        all_rolls, upkeep = horizon.rounds * len(rows), self._tables.upkeep
        for seat, rolls in horizon.rolls.items():
            token, visits, row = tokens[seat - 1], all_rolls - rolls, rows[seat]
            growth, race = portfolio.growth[seat] * visits, portfolio.races.get(seat)
            nearness = race.terms if race else ()
            row += (
                growth,
                growth * math.exp(-token[0] / (3 * unit)),
                portfolio.cost[seat] * visits,
                portfolio.chips[seat] * upkeep * rolls,
                portfolio.deeds[seat] * unit * visits / SQUARES / 4,
            )
            if seat != mover:
                row += _NOTHING_OFFERED
            elif prompt in ("buy", "build"):
                offer, nearness = self._offer(portfolio, seat, token, prompt == "buy")
                row += [term * visits for term in offer]
                row += _NOTHING_OFFERED[len(offer) :]
            else:
                row += _NOTHING_OFFERED[:-2]
                row += (
                    unit * visits / SQUARES if prompt == "gift" else 0,
                    portfolio.chips[seat] * upkeep if prompt == DRAWING else 0,
                )
                if race and prompt == "gift":
                    nearness = race.after_gift
            if race:
                # The square that is being visited has been counted as taken.
                taken = token.square if seat == mover and prompt in ("buy", "build") else None
                terms = self._race_terms(race, nearness, token, taken, row)
                row += [horizon.spread * term for term in terms]

    def _race_terms(
        self,
        race: Race,
        nearness: tuple[float, ...],
        token: Token,
        taken: Square | None,
        row: list[float],
    ) -> list[float]:
        """A forced sale undoes routes, and only cash completes them."""
        terms, unit = list(nearness), self.unit
        for depth in (0, -1):
            visits = self.ring.visits[depth][token.square]
            terms.append(sum([visits[at] * gain for at, gain in race.wanted if at != taken]))
        sold = row[_DEBT] and 1 - 0.7 * math.exp(-row[_DEBT] / (3 * unit))
        for doubt in (sold, min(1, row[_SHORT_NEXT] / unit), math.exp(-token.cash / (2 * unit))):
            terms += (doubt * nearness[0], doubt * nearness[1])
        return terms

    def _offer(
        self, portfolio: HighwayPortfolio, seat: Seat, token: Token, is_for_sale: bool
    ) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """What buying the deed would add, then building on it, and the race after both."""
        tables, square, cash = self._tables, token.square, token.cash
        deed, race = tables.layout.deeds[square], portfolio.races.get(seat)
        price = deed.price if is_for_sale else 0
        # The less cash that would be left, the more an outlay gives up.
        strain = (1 + 2 * math.exp(-max(0, cash - price) / (3 * self.unit))) / SQUARES
        if deed.route is None:
            return (self.ring.steady[square] * deed.tolls[0], 0, price * strain), (
                race.terms if race else ()
            )
        number = tables.route_numbers[square]
        on_route, held = portfolio.chips_on[number], portfolio.held(deed.route, seat)
        chips, empty, grade = on_route.count(seat), on_route.count(BANK), portfolio.grade
        count = int(min(MOST_CHIPS_A_VISIT, empty, max(0, cash - price) // deed.site_cost))
        now = tables.yield_of(held, chips, empty, grade) if held else _Yield(0, 0, 0)
        held = tuple(sorted({*held, square}))
        bought = tables.yield_of(held, chips, empty, grade)
        built = tables.yield_of(held, chips + count, empty - count, grade)
        nearness = race.after_visit(number, is_for_sale, count) if race else ()
        return (
            *(bought.income - now.income, bought.growth - now.growth, price * strain),
            *(built.income - bought.income, built.growth - bought.growth),
            count * deed.site_cost * strain,
        ), nearness


@lru_cache(maxsize=4)
def _tables(data: bytes) -> _Tables:
    return _Tables(HighwayBoard.FromString(data))
