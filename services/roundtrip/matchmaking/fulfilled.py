"""Requests for a game that have got one, so that a late repeat does not get a second.

A game can end within seconds. Its reservation then shrinks to the request's id, for a replica that
starts later to find. Memory also covers a player who has taken another place since.
"""

from collections import OrderedDict
from collections.abc import Callable

from roundtrip.v1.matchmaking_state_pb2 import Reservation

FULFILLED_TTL_S = 120
"""Longer than a client repeats a call."""


def request_id_of(reservation: Reservation) -> str:
    return reservation.ticket.id or reservation.request_id


def after_game(reservation: Reservation) -> Reservation | None:
    """What replaces a reservation once its player has no seat in the game."""
    request_id = request_id_of(reservation)
    return Reservation(fulfilled_id=request_id) if request_id else None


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
        while self._since and self._now() - next(iter(self._since.values())) > FULFILLED_TTL_S:
            self._since.popitem(last=False)
