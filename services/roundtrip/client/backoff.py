"""Pauses between attempts."""

import random
from collections.abc import Iterator

_FIRST_S = 0.05
_LONGEST_S = 1.0


def pauses() -> Iterator[float]:
    """They grow, and vary so that the clients of a failed gateway do not return all at once."""
    pause = _FIRST_S
    while True:
        yield random.uniform(pause / 2, pause)
        pause = min(pause * 2, _LONGEST_S)
