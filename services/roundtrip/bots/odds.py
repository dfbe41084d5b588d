"""Where two dice and a deck of cards take a token."""

from collections import Counter
from collections.abc import Callable, Sequence

from roundtrip.games.game import Square

MEAN_ROLL = 7

_MOST_CARD_MOVES = 3
_MIXING_ROLLS = 40

Deck = Callable[[Square], Sequence[Square | None]]
"""Where each card would take a token from a square: None is nowhere. Empty if none is drawn."""


class Odds:
    """Every card counts as equally likely: a bot keeps no memory of those drawn."""

    def __init__(self, squares: int, deck: Deck) -> None:
        self._squares = squares
        self._deck = deck
        self._rolls = [self._roll_from(origin) for origin in range(squares)]
        self.first = [[roll.get(square, 0) for square in range(squares)] for roll in self._rolls]
        """By origin, then square: the chance that the next roll ends there."""
        self.second = [self._roll_on(row) for row in self.first]
        """The same for the roll after it."""
        self.steady = [1 / squares] * squares
        """By square: the share of all rolls that end there in the long run."""
        for _ in range(_MIXING_ROLLS):
            self.steady = self._roll_on(self.steady)

    def _roll_from(self, origin: Square) -> dict[Square, float]:
        ends: dict[Square, float] = {}
        for steps in range(2, 13):
            self._land(ends, (origin + steps) % self._squares, (6 - abs(steps - MEAN_ROLL)) / 36, 0)
        return ends

    def _land(self, ends: dict[Square, float], square: Square, chance: float, moves: int) -> None:
        cards = self._deck(square) if moves < _MOST_CARD_MOVES else ()
        for target, count in Counter(cards or [None]).items():
            share = chance * count / max(1, len(cards))
            if target is None:
                ends[square] = ends.get(square, 0) + share
            else:
                self._land(ends, target, share, moves + 1)

    def _roll_on(self, chances: Sequence[float]) -> list[float]:
        later = [0.0] * self._squares
        for chance, roll in zip(chances, self._rolls, strict=True):
            for square, share in roll.items():
                later[square] += chance * share
        return later


def dearest_toll(tolls: list[int], owners: list[int], seat: int) -> int:
    """The most that a seat could owe a rival."""
    return max(toll if owner != seat else 0 for toll, owner in zip(tolls, owners, strict=True))
