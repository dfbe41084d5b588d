"""Dice and cards that can be checked afterwards. docs/dice.md gives the derivation.

The hash of a room's secret seed is published when the game begins, and the seed when it ends.
Every number also depends on the id of the latest answer from a human, which that player's client
made at random after the hash was out. So the server cannot have picked a seed that suits it.
"""

import hashlib
import hmac

from roundtrip.v1.room_pb2 import Room

SEED_BYTES = 32
_RANGE = 2**32


def commit(seed: bytes) -> bytes:
    return hashlib.sha256(seed).digest()


def below(state: Room.RngState, bound: int) -> int:
    """A number from 0 up to, but not including, `bound`, each as likely as any other."""
    while True:
        message = state.counter.to_bytes(8) + state.salt.encode()
        state.counter += 1
        value = int.from_bytes(hmac.digest(state.seed, message, "sha256")[:4])
        if value < _RANGE - _RANGE % bound:
            return value % bound


class Rng:
    """Rolls and draws from a room's seed. A game script puts its own queues in place of this."""

    def roll(self, state: Room.RngState) -> tuple[int, int]:
        return below(state, 6) + 1, below(state, 6) + 1

    def draw(self, state: Room.RngState, cards: int) -> int:
        """T14, T15. Picking among the cards left is a shuffled deck whose order nobody holds."""
        if not state.deck:
            state.deck.extend(card for card in range(cards) if card not in state.held)
        return state.deck.pop(below(state, len(state.deck)))


SEEDED = Rng()
