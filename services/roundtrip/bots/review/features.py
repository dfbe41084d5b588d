"""A public position as numbers, in the terms that both games share.

Each seat in play gets a row of features, all in money: its net worth, the tolls that it can expect
to collect and pay, and so on. The position gets a context, which says how much time is left, how
many play and how much is for sale, divided by how far luck could still move a lead. Nothing here
knows who controls a seat.

A review takes the features of every outcome of every roll, so what outlasts a roll is kept: the
`Portfolio` until something changes hands, and the `Horizon` until time passes.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Generic, NamedTuple, Protocol, TypeVar

from roundtrip.bots.review.pace import further_rounds
from roundtrip.bots.review.ring import DEPTHS, Ring
from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.room_pb2 import Room

DRAWING = "drawing"
"""In place of a prompt's kind, where a step has been stopped just before a card is drawn."""

CONTEXT = (
    "always",
    "ending",
    "some_rounds",
    "many_rounds",
    "endless",
    "crowd",
    "crowd_some_rounds",
    "crowd_many_rounds",
    "for_sale",
    "crowd_for_sale",
)
SHARED = (
    "worth",
    "tolls",
    "tolls_ahead",
    "bank",
    "turns",
    "held",
    "passes",
    "short_next",
    "short_soon",
    "deficit",
    "debt",
    "debt_later",
    "little_cash",
    "some_cash",
    "log_worth",
    "ruin",
)

_DRAINING_TURNS = 12
_EXPOSED_TURNS = 3


class Debt(Protocol):
    amount: int
    creditor: int


class Token(NamedTuple):
    cash: float
    square: Square
    passes: int
    held: float
    """The turns for which it can expect not to move."""


class Portfolio:
    """Lists by seat begin with the bank's entry."""

    def __init__(
        self,
        ring: Ring,
        owned: Sequence[tuple[Square, Seat, Money]],
        worths: list[Money],
        for_sale: float,
    ) -> None:
        """`owned` gives each property's square, owner and toll."""
        self._ring, self._owned = ring, owned
        self.worths = worths
        self.for_sale = for_sale
        """As a share of the board's prices."""
        self.incomes = [0.0] * len(worths)
        """What an average roll of a rival's brings."""
        self.toll_variance = 0.0
        for square, owner, toll in owned:
            self.incomes[owner] += ring.steady[square] * toll
            self.toll_variance += ring.steady[square] * toll * toll
        charges = [(-income, at, BANK) for at, income in enumerate(ring.incomes) if income < 0]
        charges += [(toll, square, owner) for square, owner, toll in owned]
        charges.sort(reverse=True)
        self.charges = [
            [(amount, square) for amount, square, owner in charges if owner != seat]
            for seat in range(len(worths))
        ]
        """What a seat could be charged and where, dearest first."""
        self._ahead: dict[tuple[int, Square], list[float]] = {}

    def ahead(self, depth: int, origin: Square) -> list[float]:
        """By owner: what a token's next rolls pay in tolls, beyond the average."""
        if (tolls := self._ahead.get((depth, origin))) is None:
            tolls = self._ahead[depth, origin] = [0.0] * len(self.worths)
            visits = self._ring.visits[depth][origin]
            for square, owner, toll in self._owned:
                tolls[owner] += visits[square] * toll
        return tolls


class Horizon(NamedTuple):
    rolls: dict[Seat, float]
    """Those that each seat in play has left. Distant ones count for less."""
    rounds: float
    """Their mean."""
    spread: float
    """About how far luck could still move a lead."""
    context: tuple[float, ...]


class Terms(NamedTuple):
    context: tuple[float, ...]
    rows: dict[Seat, list[float]]


GamePortfolio = TypeVar("GamePortfolio", bound=Portfolio)


class Features(ABC, Generic[GamePortfolio]):
    """For the positions of one game, in any order."""

    rolls_a_turn: ClassVar[float] = 1
    name: str
    """Games that are won in the same way share weights, under this name."""
    columns: tuple[str, ...]
    farthest_rolls: float
    """A game that could go on for longer than this seldom does."""

    def __init__(self, ring: Ring, unit: float) -> None:
        """`unit` is the mean price of a property, which scales the features to any board."""
        self.ring, self.unit = ring, unit
        self._moment: tuple[object, ...] = ()
        self._horizons: dict[tuple[Seat, bool], Horizon] = {}

    @abstractmethod
    def portfolio(self, state: GameState, rounds: float) -> GamePortfolio:
        """`rounds` is roughly how many are left."""

    @abstractmethod
    def tokens(self, state: GameState, seat: Seat, prompt: str) -> list[Token]:
        """In seat order. The prompt is open for the seat."""

    @abstractmethod
    def debt(self, state: GameState) -> Debt: ...

    @abstractmethod
    def will_roll(self, state: GameState, prompt: str) -> bool:
        """Whether the turn has a roll to come."""

    @abstractmethod
    def extend(
        self,
        rows: dict[Seat, list[float]],
        room: Room,
        portfolio: GamePortfolio,
        horizon: Horizon,
        tokens: list[Token],
    ) -> None:
        """Adds the game's own columns to the shared ones."""

    def terms(self, room: Room, turn_ms: float) -> Terms:
        state, prompt = room.game, room.prompt
        mover, kind = prompt.seat, prompt.kind
        turns_in_time = (room.setup.last_round_ms - room.time_ms) / turn_ms
        out = [seat.bankruptcy for seat in room.seats[:]]
        portfolio = self.portfolio(state, max(0, turns_in_time) / out.count(0))
        if (moment := (portfolio, turns_in_time, out)) != self._moment:
            self._moment, self._horizons = moment, {}
        key = mover, self.will_roll(state, kind)
        if (horizon := self._horizons.get(key)) is None:
            order = [(room.setup.first_seat + at - 1) % len(out) + 1 for at in range(len(out))]
            in_play = [seat for seat in order if not out[seat - 1]]
            horizon = self._horizons[key] = self._horizon(portfolio, turns_in_time, in_play, *key)
        tokens = self.tokens(state, mover, kind)
        owed = 0.0
        if kind == "debt":
            debt = self.debt(state)
            owed = debt.amount - tokens[mover - 1].cash
            tokens[mover - 1] = tokens[mover - 1]._replace(cash=0)
            if debt.creditor:
                creditor = tokens[debt.creditor - 1]
                tokens[debt.creditor - 1] = creditor._replace(cash=creditor.cash + debt.amount)
        rows = self._shared(portfolio, horizon, tokens, mover, owed)
        self.extend(rows, room, portfolio, horizon, tokens)
        return Terms(horizon.context, rows)

    def _horizon(
        self,
        portfolio: Portfolio,
        turns_in_time: float,
        in_play: list[Seat],
        mover: Seat,
        will_roll: bool,
    ) -> Horizon:
        """`in_play` is in the order of a round."""
        seats, later = len(in_play), in_play[in_play.index(mover) + 1 :]
        further = further_rounds(turns_in_time, len(later) + (1 if will_roll else 0.4), seats)
        further *= self.rolls_a_turn
        further /= 1 + further / self.farthest_rolls
        rolls = {
            seat: further + (will_roll if seat == mover else seat in later) for seat in in_play
        }
        rounds = sum(rolls.values()) / seats
        spread = math.sqrt((rounds + 0.01) * (self.unit**2 / 4 + 4 * portfolio.toll_variance))
        some, many, crowd = rounds / (rounds + 6), rounds / (rounds + 30), seats / 2 - 1
        for_sale = portfolio.for_sale * some
        context = (
            *(1, 1 / (1 + rounds), some, many, many**3),
            *(crowd, crowd * some, crowd * many, for_sale, crowd * for_sale),
        )
        return Horizon(rolls, rounds, spread, tuple([term / spread for term in context]))

    def _shared(
        self, portfolio: Portfolio, horizon: Horizon, tokens: list[Token], mover: Seat, owed: float
    ) -> dict[Seat, list[float]]:
        """`owed` is what the mover must still raise for a debt."""
        ring, unit, incomes, exp = self.ring, self.unit, portfolio.incomes, math.exp
        all_rolls, rounds, spread, _ = horizon
        all_incomes, all_moves, moving = sum(incomes), 0.0, []
        ahead = [0.0] * len(incomes)
        for seat, rolls in all_rolls.items():
            token = tokens[seat - 1]
            moves = rolls - token[3] if rolls > token[3] else 0.3 * rolls
            all_moves += moves
            depth = 0 if moves < 1.5 else 1 if moves < 2.5 else DEPTHS - 1
            share = moves if moves < 1 else 1
            for owner, toll in enumerate(portfolio.ahead(depth, token[1])):
                ahead[owner] += share * toll
                ahead[seat] -= share * toll
            moving.append((seat, token, rolls, moves, share, ring.gains[depth][token[1]]))
        rows, rivals, outlay = {}, len(all_rolls) - 1, unit * rounds / len(ring.steady)
        for seat, (cash, origin, passes, _), rolls, moves, share, gain in moving:
            debt = owed if seat == mover else 0
            worth = portfolio.worths[seat] + cash - debt
            income = incomes[seat]
            paying = all_incomes - income
            short_next = short_soon = 0.0
            first, charges = ring.first[origin], portfolio.charges[seat]
            for amount, square in charges:
                if (short := amount - cash) <= 0:
                    break
                short_soon += ring.steady[square] * short
                if square >= origin or (short := short - ring.salary) > 0:
                    short_next += first[square] * short
            draining = moves if moves < _DRAINING_TURNS else _DRAINING_TURNS
            deficit = (paying - rivals * income - ring.mean_gain) * draining - cash
            means = worth if worth > 0 else 0
            rows[seat] = [
                worth,
                income * (all_moves - moves) - paying * moves,
                ahead[seat],
                ring.mean_gain * moves + share * gain,
                unit * (moves - rounds),
                unit * (rolls - moves),
                passes and share * (unit / 2 + paying) * math.sqrt(passes),
                share * short_next,
                short_soon * (moves if moves < _EXPOSED_TURNS else _EXPOSED_TURNS),
                deficit if deficit > 0 else 0,
                debt,
                debt * outlay / unit,
                outlay * exp(-cash / unit),
                4 * outlay * exp(-cash / (5 * unit)),
                spread * math.log(1 + means / unit),
                spread * share * exp(-means / (unit + 2 * (charges[0][0] if charges else 0))),
            ]
        return rows
