"""A game's own words in a game script (docs/scripts.md), and how a script's words are read."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import NamedTuple

from roundtrip.games.game import Game, Millis, Money, Seat, Seating, Square
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.games_state_pb2 import GameState

_LARGEST = 1_000_000_000
_MOST_CASH = 100_000_000
_MOST_PASSES = 99


class Unreadable(Exception):
    """A script's line makes no sense. The message names the cause."""


class Offer(NamedTuple):
    receiver: Seat
    give_cash: Money
    give: list[Square]
    take_cash: Money
    take: list[Square]


class Words:
    """What is left of one statement, in lower case. Each reading takes a word."""

    def __init__(self, words: list[str], seats: int) -> None:
        self._words = words[::-1]
        self._seats = seats

    def __bool__(self) -> bool:
        return bool(self._words)

    def peek(self) -> str:
        return self._words[-1] if self._words else ""

    def word(self, what: str = "a word") -> str:
        if not self._words:
            raise Unreadable(f"{what} is missing")
        return self._words.pop()

    def accept(self, word: str) -> bool:
        """Takes the next word if it is this one."""
        return self.peek() == word and bool(self.word())

    def one_of(self, words: Collection[str]) -> str:
        word = self.word(f"one of {', '.join(words)}")
        if word not in words:
            raise Unreadable(f"{word!r} is not one of {', '.join(words)}")
        return word

    def at_seat(self) -> bool:
        return re.fullmatch(r"p[0-9]+", self.peek()) is not None

    def seat(self) -> Seat:
        word = self.word("a seat")
        if word not in (f"p{seat}" for seat in range(1, self._seats + 1)):
            raise Unreadable(f"{word!r} is not a seat of this game, P1 to P{self._seats}")
        return int(word[1:])

    def owner(self) -> Seat:
        """A seat, or 0 for `none`."""
        return 0 if self.accept("none") else self.seat()

    def number(self) -> int:
        """A command's argument: any whole number, for the rules to judge."""
        return whole_number(self.word("a number"))

    def within(self, least: int = 0, most: int = _LARGEST - 1) -> int:
        word = self.word("a number")
        if not least <= (number := whole_number(word)) <= most:
            raise Unreadable(f"{word!r} is not from {least} to {most}")
        return number

    def cash(self) -> Money:
        return self.within(0, _MOST_CASH)

    def passes(self) -> int:
        return self.within(0, _MOST_PASSES)

    def millis(self) -> Millis:
        word = self.word("a time")
        if not (match := re.fullmatch(r"([0-9]{1,9})(?:\.([0-9]{1,3}))?", word)):
            raise Unreadable(f"{word!r} is not a time in seconds with up to three decimals")
        return int(match[1]) * 1000 + int((match[2] or "").ljust(3, "0"))

    def terms(self, names: Collection[str]) -> dict[str, str]:
        """The rest of the line, as NAME=VALUE pairs."""
        terms: dict[str, str] = {}
        while self and names:
            name, _, value = (word := self.word()).partition("=")
            if name not in names or not value:
                raise Unreadable(f"{word!r} is not NAME=VALUE for any of: {', '.join(names)}")
            if name in terms:
                raise Unreadable(f"{name} is given twice")
            terms[name] = value
        return terms

    def offer(self) -> Offer:
        """What follows `offer`."""
        receiver = self.seat()
        terms = self.terms(("give-cash", "give", "take-cash", "take"))

        def squares(name: str) -> list[Square]:
            return [whole_number(word) for word in terms[name].split(",")] if name in terms else []

        def cash(name: str) -> Money:
            return whole_number(terms.get(name, "0"))

        return Offer(
            receiver, cash("give-cash"), squares("give"), cash("take-cash"), squares("take")
        )

    def end(self) -> None:
        if self._words:
            raise Unreadable(f"{self.peek()!r} is one word too many")


def whole_number(word: str) -> int:
    """One too large for a message is read as the largest, which names nothing either."""
    if not re.fullmatch(r"[0-9]+", word):
        raise Unreadable(f"{word!r} is not a whole number")
    return min(int(word.lstrip("0")[:11] or "0"), _LARGEST)


def seat_name(seat: Seat) -> str:
    return f"P{seat}" if seat else "none"


Comparison = tuple[object, object]
"""What a line expects, and what is so."""


class Dialect(ABC):
    """`seat` is the seat that a statement begins with, or 0. Unknown words are Unreadable."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def place(self, state: GameState, seat: Seat, words: Words) -> None:
        """Carries out a `set`."""

    @abstractmethod
    def move(self, table: Seating, seat: Seat, words: Words) -> Move:
        """Reads a command."""

    @abstractmethod
    def compare(self, state: GameState, seat: Seat, words: Words) -> Comparison:
        """Reads an `expect`."""
