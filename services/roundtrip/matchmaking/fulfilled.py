"""Requests for a game that have got one, so that a late repeat does not get a second.

A reservation holds its request's id, but goes when the game ends, which can be within seconds.
"""

from collections import OrderedDict
from collections.abc import Callable

_KEPT_S = 120
"""Longer than a client repeats a call."""


class FulfilledRequests:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._since: OrderedDict[tuple[str, str], float] = OrderedDict()

    def add(self, player_id: str, request_id: str) -> None:
        self._drop_old()
        if request_id:
            self._since.setdefault((player_id, request_id), self._now())

    def has(self, player_id: str, request_id: str) -> bool:
        self._drop_old()
        return (player_id, request_id) in self._since

    def _drop_old(self) -> None:
        while self._since and self._now() - next(iter(self._since.values())) > _KEPT_S:
            self._since.popitem(last=False)
