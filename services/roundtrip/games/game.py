"""What a game is to the table, and what the table lends it.

The table (roundtrip.table) owns seats, turns, prompts, time, absence and chance. A game owns what
is on the board. Every call that moves play on must finish by opening a prompt (`ask`), ending the
turn (`end_turn`) or ending the game (`win`), unless it leaves the open prompt as it is.

A game changes `table.state` freely and raises Refused at any point: the table works on a copy.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

from roundtrip.v1.games_pb2 import Board, GameEvent, GameInfo, GameView, Move
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.table_pb2 import Own

Seat = int
"""From 1."""
Square = int
"""From 0, clockwise."""
Money = int
"""A count of ₩1,000."""
Millis = int

BANK: Seat = 0


@dataclass(frozen=True)
class PromptRule:
    default: Move
    limit_ms: Millis = 20_000
    """At the default time to choose."""


class Score(NamedTuple):
    """Seats rank by these, in this order."""

    worth: Money
    cash: Money
    holdings: int


class Charge(NamedTuple):
    payer: Seat
    payee: Seat
    amount: Money
    reason: str


class Seating(Protocol):
    """What a game may read of its table."""

    @property
    def state(self) -> GameState: ...

    @property
    def now_ms(self) -> Millis: ...

    @property
    def prompt_seat(self) -> Seat: ...

    @property
    def prompt_kind(self) -> str: ...

    def seats_in_play(self) -> list[Seat]:
        """Those that are not bankrupt, in seat order."""

    def is_human(self, seat: Seat) -> bool:
        """Whether the seat's player, and no bot, controls it."""


class Table(Seating, Protocol):
    """What a game may do during one step. Rolls, draws and movement earn their allowance."""

    def roll(self, seat: Seat) -> tuple[int, int]: ...

    def draw(self, seat: Seat) -> int:
        """An index into the board's cards. One of the game's `kept_cards` stays with the seat."""

    def return_card(self, seat: Seat) -> None:
        """Discards the kept card that has been held longest."""

    def walked(self, seat: Seat, origin: Square, square: Square, steps: int) -> None: ...

    def jumped(self, seat: Seat, origin: Square, square: Square) -> None: ...

    def paid(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None: ...

    def tell(self, event: GameEvent, only: Iterable[Seat] | None = None) -> None: ...

    def ask(self, kind: str, *, renew_turn_time: bool = False) -> None:
        """Opens a prompt for the seat whose turn it is."""

    def end_turn(self) -> None: ...

    def go_bankrupt(self, seat: Seat) -> None:
        """Takes the seat whose turn it is out of play, which ends the turn."""

    def win(self, seat: Seat) -> None:
        """Ends the game with this seat alone in first place."""


class Explainer:
    """Tells players why money did or did not move. A table need not offer it."""

    def paid_privately(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        """Only the two seats hear of it."""

    def waived(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        """A pass stands in for this payment."""

    def owed(self, charge: Charge, cash: Money) -> None:
        """The payer's cash does not cover the charge."""

    def insolvent(self, charge: Charge, means: Money) -> None:
        """Nor does selling everything. It gives the reason for `go_bankrupt`, which follows."""

    def unaffordable(self, charge: Charge, means: Money) -> None:
        """A prompt is left out, because its seat could not pay."""


def explain(table: Table) -> Explainer:
    return table if isinstance(table, Explainer) else Explainer()


class Game(ABC):
    """A game's rules, bound to one board.

    The engine shows each room through a shallow copy of its own. So a game may keep what it last
    worked out for a view in an attribute, and use that again while the state still bears it out.
    """

    info: ClassVar[GameInfo]
    prompts: ClassVar[Mapping[str, PromptRule]]
    kept_cards: frozenset[int]

    def __init__(self, board: Board) -> None:
        self.board = board

    @staticmethod
    @abstractmethod
    def read_board(text: str) -> Board:
        """Parses and checks the game's data. Raises BadBoard, naming the entry at fault."""

    def board_defaults(self) -> Mapping[str, str]:
        """The defaults of the options that this board decides."""
        return {}

    @abstractmethod
    def set_up(self, state: GameState, seats: int, options: Mapping[str, str]) -> Millis:
        """Lays out a new game, and returns when its last round falls.

        It is given every option, but for one that has its `implicit_default`.
        """

    @abstractmethod
    def open_turn(self, table: Table, seat: Seat) -> None: ...

    @abstractmethod
    def answer(self, table: Table, seat: Seat, move: Move) -> None:
        """Takes a move, or a default, at the seat's open prompt."""

    def is_aside(self, move: Move) -> bool:
        """Whether the move is one that names no prompt."""
        return False

    def take_aside(self, table: Table, seat: Seat, move: Move) -> None:
        """Takes such a move, from any seat in play."""
        raise NotImplementedError

    def receiver_of(self, move: Move) -> Seat | None:
        """The seat to which an aside makes an offer, if it does."""
        return None

    def proposer_accepted(self, state: GameState, seat: Seat, move: Move) -> Seat | None:
        """The seat whose offer an aside accepts, if it does."""
        return None

    def hide_offer(self, state: GameState, seat: Seat) -> None:
        """From now on, only this seat is to know of the offer that it has just made."""
        raise NotImplementedError

    def next_alarm_ms(self, state: GameState) -> Millis | None:
        """When something of the game's own next falls due."""
        return None

    def ring(self, table: Table) -> None:  # noqa: B027
        """Does what has fallen due."""

    def withdraw(self, table: Table, seat: Seat) -> None:  # noqa: B027
        """The seat has passed to a bot or gone bankrupt, or the game is ending."""

    @abstractmethod
    def scores(self, state: GameState) -> Sequence[Score]:
        """In seat order."""

    def buildings_worth(self, state: GameState, seat: Seat) -> Money:
        """The part of the seat's net worth that is neither cash nor land."""
        return 0

    @abstractmethod
    def show(self, state: GameState, view: GameView) -> None:
        """Fills in what everybody may see."""

    @abstractmethod
    def show_own(self, table: Seating, seat: Seat, own: Own, *, may_move: bool) -> None:
        """Fills in what only this seat may see and, if it may move, its choices."""

    def involves_others(self, state: GameState) -> bool:
        """False promises that `show_own` now takes nothing from the state, the prompt or the time
        for any seat but the prompt's. The table then keeps those seats' parts between steps."""
        return True
