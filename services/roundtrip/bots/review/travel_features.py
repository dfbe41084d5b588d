"""What Travel adds to the shared features: cities still to build up, and the cash to do it."""

from functools import lru_cache

from roundtrip.bots.review.features import SHARED, Debt, Features, Horizon, Portfolio, Token
from roundtrip.bots.review.ring import Ring
from roundtrip.bots.travel.evaluation import BoardTables
from roundtrip.games.game import Seat
from roundtrip.games.travel.board import SQUARES, TOP_LEVEL, Layout
from roundtrip.games.travel.island import MOST_FAILED_ROLLS
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.travel_pb2 import TravelBoard

_OWN = (
    "unbuilt",
    "funded_now",
    "funded_later",
    "buildable_next",
    "upkeep",
    "cities",
    "offered",
    "offered_funded",
    "may_fly",
)
_ROLLING = frozenset({"roll", "island", "travel"})
_STAYS = 0.75


def dice_class(prompt: str, first: int, second: int) -> int:
    """Rolls of one class have the same effect."""
    return 0 if prompt == "island" and first != second else first + second


class TravelPortfolio(Portfolio):
    def __init__(
        self, layout: Layout, ring: Ring, seats: int, owners: list[Seat], levels: list[int]
    ) -> None:
        self.basis = owners, levels
        self.backlog = [0] * (seats + 1)
        """What it would cost to build every city to the top."""
        self.unbuilt = [0.0] * (seats + 1)
        """What that would add to the seat's income."""
        self.levels, self.cities = [0] * (seats + 1), [0] * (seats + 1)
        owned, worths = [], [0] * (seats + 1)
        for square, city in layout.cities.items():
            owner, level = owners[square], levels[square]
            worths[owner] += city.price + city.level_cost * level
            if owner:
                toll = city.toll(level, not level and city.is_monopoly(owners, owner))
                owned.append((square, owner, toll))
                self.backlog[owner] += city.level_cost * (TOP_LEVEL - level)
                self.unbuilt[owner] += ring.steady[square] * (city.tolls[TOP_LEVEL] - toll)
                self.levels[owner] += level
                self.cities[owner] += 1
        prices = sum(city.price for city in layout.cities.values())
        super().__init__(ring, owned, worths, worths[0] / max(1, prices))


class TravelFeatures(Features[TravelPortfolio]):
    name = "travel"
    columns = SHARED + _OWN
    farthest_rolls = 200

    def __init__(self, board: Board, opening: GameState) -> None:
        self._layout, ring, self._upkeep = _tables(board.data.travel.SerializeToString())
        super().__init__(ring, self._layout.mean_price())
        self._portfolio: TravelPortfolio | None = None

    def portfolio(self, state: GameState, rounds: float) -> TravelPortfolio:
        travel = state.travel
        basis = travel.owners[:], travel.levels[:]
        if self._portfolio is None or self._portfolio.basis != basis:
            self._portfolio = TravelPortfolio(self._layout, self.ring, len(travel.players), *basis)
        return self._portfolio

    def tokens(self, state: GameState, seat: Seat, prompt: str) -> list[Token]:
        return [
            Token(
                it.cash,
                it.square,
                it.passes,
                it.stranded and _STAYS * (MOST_FAILED_ROLLS - it.failed_rolls),
            )
            for it in state.travel.players[:]
        ]

    def debt(self, state: GameState) -> Debt:
        return state.travel.debt

    def will_roll(self, state: GameState, prompt: str) -> bool:
        return prompt in _ROLLING

    def extend(
        self,
        rows: dict[Seat, list[float]],
        room: Room,
        portfolio: TravelPortfolio,
        horizon: Horizon,
        tokens: list[Token],
    ) -> None:
        unit, mover, prompt = self.unit, room.prompt.seat, room.prompt.kind
        all_rolls, players = horizon.rounds * len(rows), room.game.travel.players
        for seat, rolls in horizon.rolls.items():
            cash, square, _, _ = tokens[seat - 1]
            visits, backlog = all_rolls - rolls, portfolio.backlog[seat]
            unbuilt = portfolio.unbuilt[seat] * visits
            later = cash + self.ring.mean_gain * rolls / 2
            offered = funded = 0.0
            if seat == mover and prompt == "buy":
                city = self._layout.cities[square]
                offered = city.tolls[TOP_LEVEL] * visits / SQUARES
                funded = offered * min(1, cash / (backlog + city.price + 3 * city.level_cost))
            may_fly = prompt == "travel" if seat == mover else False
            will_build = seat == mover or rolls >= 1
            rows[seat] += (
                unbuilt,
                unbuilt * cash / backlog if cash < backlog else unbuilt,
                unbuilt * max(0, later) / backlog if 0 < backlog > later else unbuilt,
                will_build and min(cash, backlog, 2 * unit) * min(1, visits),
                portfolio.levels[seat] * self._upkeep * rolls,
                portfolio.cities[seat] * unit * visits / SQUARES / 10,
                offered,
                funded,
                unit * min(1, rolls) if may_fly or players[seat - 1].may_fly else 0,
            )


@lru_cache(maxsize=8)
def _tables(data: bytes) -> tuple[Layout, Ring, float]:
    layout = Layout(TravelBoard.FromString(data))
    tables = BoardTables(layout)
    return layout, Ring(tables.odds, tables.salary, tables.incomes), tables.upkeep
