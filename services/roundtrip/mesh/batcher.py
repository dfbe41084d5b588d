"""Batches between replicas: collected for a window, numbered, and checked for gaps.

Waking a process costs more than handling a move, so a replica sends at most one round of batches
a window. When it is quiet the window has long passed, and a message leaves at once. After a round
of very few messages it waits only part of the window, since there is little to gather.
"""

import asyncio
from collections.abc import Callable, Container
from enum import Enum

from roundtrip.v1.mesh_pb2 import Batch

_MOST_MESSAGES = 128
"""Keeps a batch of the largest updates under the 1 MiB that NATS takes."""
_MESSAGES_WORTH_A_WINDOW = 4


class Arrival(Enum):
    IN_ORDER = 1
    AFTER_GAP = 2
    OVERTAKEN = 3


class Batcher:
    def __init__(
        self,
        sender: str,
        send: Callable[[str, bytes], None],
        now: Callable[[], float],
        window_s: float,
    ) -> None:
        self.before_round: Callable[[], object] = lambda: None
        """Called as a window ends. What it adds still leaves in that round."""
        self.last_round_size = 0
        self._sender = sender
        self._send = send
        self._now = now
        self._window_s = window_s
        self._pending: dict[str, Batch] = {}
        self._messages = 0
        self._timer: asyncio.Handle | None = None
        self._next_round_at = float("-inf")
        self._number = 0
        self._last_sent: dict[str, int] = {}
        self._last_received: dict[str, int] = {}

    def to(self, receiver: str) -> Batch:
        """The batch being collected for a replica. Call this once for each message added."""
        if self._messages >= _MOST_MESSAGES:
            self.flush()
        self._messages += 1
        if self._timer is None:
            wait_s = self.until_next_round_s()
            self._timer = asyncio.get_running_loop().call_later(wait_s, self._end_window)
        batch = self._pending.get(receiver)
        if batch is None:
            batch = self._pending[receiver] = Batch()
        return batch

    def until_next_round_s(self) -> float:
        return max(0, self._next_round_at - self._now())

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        pending, self._pending = self._pending, {}
        share = min(1, self._messages / _MESSAGES_WORTH_A_WINDOW)
        self._timer, self._messages, self.last_round_size = None, 0, self._messages
        self._next_round_at = self._now() + self._window_s * share
        for receiver, batch in pending.items():
            self._send_batch(receiver, batch)

    def flush_soon(self) -> None:
        """Sends what is pending as soon as the work in hand is done: no more is coming."""
        if self._timer:
            self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_soon(self.flush)

    def send_keepalives(self, peers: Container[str]) -> None:
        """Sends each receiver an empty batch, so that it notices if the last one was lost."""
        for receiver in list(self._last_sent):
            if receiver in peers:
                self._send_batch(receiver, Batch())
            else:  # It was answered after it had gone.
                self.forget(receiver)

    def check_sequence(self, batch: Batch) -> Arrival:
        last = self._last_received.get(batch.sender, 0)
        if batch.number <= last:
            return Arrival.OVERTAKEN
        self._last_received[batch.sender] = batch.number
        return Arrival.IN_ORDER if batch.previous == last else Arrival.AFTER_GAP

    def forget(self, peer: str) -> None:
        """If the peer has not forgotten this replica too, each sees a gap in the next batch."""
        self._pending.pop(peer, None)
        self._last_sent.pop(peer, None)
        self._last_received.pop(peer, None)

    def _end_window(self) -> None:
        self.before_round()
        self.flush()

    def _send_batch(self, receiver: str, batch: Batch) -> None:
        self._number += 1
        batch.sender = self._sender
        batch.number = self._number
        batch.previous = self._last_sent.get(receiver, 0)
        self._last_sent[receiver] = self._number
        self._send(receiver, batch.SerializeToString())
