"""Parcels between replicas: gathered for a window, numbered, and checked for gaps.

Waking a process costs more than handling a move, so a replica sends at most one round of parcels
a window. When it is quiet the window has long passed, and a letter leaves at once. After a round
of very few letters it waits only part of the window, since there is little to gather.
"""

import asyncio
from collections.abc import Callable
from enum import Enum

from roundtrip.v1.mesh_pb2 import Parcel

_MOST_LETTERS = 128
"""Keeps a parcel of the largest updates under the 1 MiB that NATS takes."""
_LETTERS_WORTH_A_WINDOW = 4


class Arrival(Enum):
    IN_ORDER = 1
    AFTER_GAP = 2
    OVERTAKEN = 3


class Post:
    def __init__(
        self,
        sender: str,
        send: Callable[[str, bytes], None],
        now: Callable[[], float],
        window_s: float,
    ) -> None:
        self._sender = sender
        self._send = send
        self._now = now
        self._window_s = window_s
        self._gathering: dict[str, Parcel] = {}
        self._letters = 0
        self._timer: asyncio.Handle | None = None
        self._next_round_at = float("-inf")
        self._number = 0
        self._last_sent: dict[str, int] = {}
        self._last_received: dict[str, int] = {}

    def to(self, receiver: str) -> Parcel:
        """The parcel being gathered for a replica. Call this once for each letter added."""
        if self._letters >= _MOST_LETTERS:
            self.flush()
        self._letters += 1
        if self._timer is None:
            wait = max(0, self._next_round_at - self._now())
            self._timer = asyncio.get_running_loop().call_later(wait, self.flush)
        parcel = self._gathering.get(receiver)
        if parcel is None:
            parcel = self._gathering[receiver] = Parcel()
        return parcel

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        gathered, self._gathering = self._gathering, {}
        share = min(1, self._letters / _LETTERS_WORTH_A_WINDOW)
        self._timer, self._letters = None, 0
        self._next_round_at = self._now() + self._window_s * share
        for receiver, parcel in gathered.items():
            self._dispatch(receiver, parcel)

    def hurry(self) -> None:
        """Sends what is gathered as soon as the work in hand is done: no more is coming."""
        if self._timer:
            self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_soon(self.flush)

    def confirm(self) -> None:
        """Sends each correspondent an empty parcel, so that it notices a last one gone missing."""
        for receiver in self._last_sent:
            self._dispatch(receiver, Parcel())

    def check_in(self, parcel: Parcel) -> Arrival:
        last = self._last_received.get(parcel.sender, 0)
        if parcel.number <= last:
            return Arrival.OVERTAKEN
        self._last_received[parcel.sender] = parcel.number
        return Arrival.IN_ORDER if parcel.previous == last else Arrival.AFTER_GAP

    def keep_only(self, is_wanted: Callable[[str], bool]) -> None:
        """Forgets the replicas that are no longer there."""
        for numbers in (self._last_sent, self._last_received):
            for name in [name for name in numbers if not is_wanted(name)]:
                del numbers[name]

    def _dispatch(self, receiver: str, parcel: Parcel) -> None:
        self._number += 1
        parcel.sender = self._sender
        parcel.number = self._number
        parcel.previous = self._last_sent.get(receiver, 0)
        self._last_sent[receiver] = self._number
        self._send(receiver, parcel.SerializeToString())
