"""The numbers and cards that a seed gives."""

import hmac
from collections.abc import Sequence

_RANGE = 2**32


class Numbers:
    def __init__(self, seed: bytes) -> None:
        self.salt = ""
        self.counter = 0
        self._seed = seed

    def below(self, bound: int) -> int:
        while True:
            message = self.counter.to_bytes(8, "big") + self.salt.encode()
            self.counter += 1
            value = int.from_bytes(hmac.digest(self._seed, message, "sha256")[:4], "big")
            if value < _RANGE // bound * bound:
                return value % bound


class Deck:
    """Cards are counted by their places in `cards`, since two may have one id."""

    def __init__(self, cards: Sequence[str]) -> None:
        self._cards = cards
        self._left: list[int] = []
        self._held: list[int] = []

    def draw(self, numbers: Numbers, *, kept: bool) -> str | None:
        """None if every card is held."""
        if not self._left:
            self._left = sorted(set(range(len(self._cards))) - set(self._held))
        if not self._left:
            return None
        place = self._left.pop(numbers.below(len(self._left)))
        if kept:
            self._held.append(place)
        return self._cards[place]

    def take_back(self, card: str) -> bool:
        """False if no such card is held."""
        for place in self._held:
            if self._cards[place] == card:
                self._held.remove(place)
                return True
        return False
