"""Admission control: under overload, the least important work is refused first.

The order is moves, returning players, new games, and then history and lists. Moves and returning
players are never refused: they queue in the send windows. How long they queue there, or how late
the event loop runs, is the measure of overload by which unary calls are admitted.
"""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator
from enum import Enum

from roundtrip.gateway import metrics
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE

RETRY_AFTER_MS = 2000

_MOST_QUEUED = 2048
_LONGEST_WAIT_S = 5
_BLOCKED_S = 1.0
_CROWD = 32
"""Connections in one heartbeat. So many, on a busy loop, mean that more are waiting to get in."""
_BUSY_S = 0.1
_SETTLE_S = 5
_LONGEST_CROWD_S = 60
"""Or anybody who kept connecting could stop every deadline."""


class Priority(Enum):
    """The delay in seconds past which a call is refused, and how many run at once on a service."""

    ESSENTIAL = float("inf"), 64
    NEW_GAME = 0.5, 32
    BROWSING = 0.25, 16

    def __init__(self, most_delay_s: float, at_once: int) -> None:
        self.most_delay_s = most_delay_s
        self.at_once = at_once


class Admission:
    def __init__(self) -> None:
        self._delay_s = self._last_sample_s = 0.0
        self._unsettled_until = self._crowd_since = self._crowd_seen_at = float("-inf")
        self._slots: dict[tuple[str, Priority], asyncio.Semaphore] = {}
        self._queued: Counter[Priority] = Counter()
        for priority in Priority:
            metrics.SHED.labels(priority.name.lower())

    def observe(self, now: float, lag_s: float, queue_delay_s: float, arrivals: int) -> None:
        """Called at each heartbeat. One slow moment is not overload; two in a row are."""
        sample_s = max(lag_s, queue_delay_s)
        self._delay_s, self._last_sample_s = min(sample_s, self._last_sample_s), sample_s
        metrics.QUEUE_DELAY.set(self._delay_s)
        is_crowd = lag_s > _BUSY_S and arrivals >= _CROWD
        if is_crowd:
            if now - self._crowd_seen_at > _LONGEST_CROWD_S:
                self._crowd_since = now
            self._crowd_seen_at = now
        if lag_s > _BLOCKED_S or (is_crowd and now - self._crowd_since < _LONGEST_CROWD_S):
            self._unsettled_until = now + _SETTLE_S

    def hears_everybody(self, now: float) -> bool:
        """False if, lately, a player may have been trying in vain to get through."""
        return now >= self._unsettled_until

    def admits(self, priority: Priority) -> bool:
        return self._delay_s <= priority.most_delay_s

    def check(self, priority: Priority) -> None:
        """Raises Refused, with a time to retry, if such a call cannot be taken now."""
        if not self.admits(priority) or self._queued[priority] >= _MOST_QUEUED:
            raise _shed(priority)

    @contextlib.asynccontextmanager
    async def slot(self, service: str, priority: Priority) -> AsyncIterator[None]:
        """Waits for a place among the calls to a service. Raises Refused if that takes long."""
        if (service, priority) not in self._slots:
            self._slots[service, priority] = asyncio.Semaphore(priority.at_once)
        slots = self._slots[service, priority]
        self._queued[priority] += 1
        try:
            async with asyncio.timeout(_LONGEST_WAIT_S):
                await slots.acquire()
        except TimeoutError:
            raise _shed(priority) from None
        finally:
            self._queued[priority] -= 1
        try:
            yield
        finally:
            slots.release()


def _shed(priority: Priority) -> Refused:
    metrics.SHED.labels(priority.name.lower()).inc()
    return Refused(REFUSAL_CODE_UNAVAILABLE, RETRY_AFTER_MS)
