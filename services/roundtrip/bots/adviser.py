"""What the review needs of a game to advise on it: the moves that were made, and their value."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from roundtrip.bots.bot import Bot
from roundtrip.games.game import Money, Square
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.table_pb2 import Choice, Event, Update


class Adviser(ABC):
    """The hard bot's opinions on one board."""

    bot: Bot

    @abstractmethod
    def moves(self, prompt: str, events: Sequence[Event]) -> list[Move]:
        """The moves that an answer's public events show, in order.

        An automatic sale gives each sale that it made. A move that decides nothing gives none.
        """

    @abstractmethod
    def value(self, update: Update, choice: Choice) -> float:
        """In money ahead of the rivals. Only the differences within one prompt mean anything."""

    @abstractmethod
    def least_gain(self, prompt: str, made: Choice, better: Choice) -> float:
        """The difference in value from which the bot is sure. Rollouts settle it."""

    @abstractmethod
    def sold(self, move: Move) -> Square | None:
        """The square that a move sells from, if it is a sale."""

    @abstractmethod
    def square_and_cash(self, update: Update) -> tuple[Square, Money]:
        """Where the seat stands, and what it can spend."""

    def choice(self, update: Update, move: Move) -> Choice | None:
        """The move as the seat was offered it, if it was."""
        return next((choice for choice in update.own.choices if choice.move == move), None)

    def decides_game(self, choice: Choice) -> bool:
        """Whether the choice ends the game on the spot."""
        return False

    def is_made_up_for(self, update: Update, better: Move, later: Iterable[Update]) -> bool:
        """Whether the seat soon did what the bot would have, and lost nothing by the delay."""
        return False
