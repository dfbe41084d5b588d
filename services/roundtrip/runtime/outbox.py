"""Events on their way to the events stream. Whoever adds one does not wait for it."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from itertools import islice

import structlog
from prometheus_client import Counter, Gauge

from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1.events_pb2 import ServiceEvent

log = structlog.get_logger()

MOST_PENDING = 10_000
_AT_ONCE = 32
_FIRST_RETRY_S = 0.25
_LONGEST_RETRY_S = 5.0
_DRAIN_S = 1.0

PUBLISHED = Counter("roundtrip_events_published", "Events stored in the events stream.")
DROPPED = Counter("roundtrip_events_dropped", "Events dropped because too many were waiting.")
PENDING = Gauge("roundtrip_events_pending", "Events that wait to be stored.")


class Outbox:
    """This one stores nothing, for a service that runs with no stream, as in a simulation."""

    def add(self, event: ServiceEvent, on_stored: Callable[[], None] = lambda: None) -> None:
        on_stored()

    def withdraw(self, player_id: str) -> None:
        """Empties the events of a player's that have yet to be stored."""


class RetryingOutbox(Outbox):
    def __init__(self, publish: Callable[[ServiceEvent], Awaitable[None]]) -> None:
        self._publish = publish
        self._pending: dict[str, tuple[ServiceEvent, Callable[[], None]]] = {}
        self._has_work = asyncio.Event()
        self._is_empty = asyncio.Event()

    def add(self, event: ServiceEvent, on_stored: Callable[[], None] = lambda: None) -> None:
        if event.id in self._pending:
            self._pending[event.id] = self._pending[event.id][0], on_stored
        elif len(self._pending) < MOST_PENDING:
            self._pending[event.id] = event, on_stored
            PENDING.set(len(self._pending))
            self._is_empty.clear()
            self._has_work.set()
        else:
            DROPPED.inc()

    def withdraw(self, player_id: str) -> None:
        for event, _ in self._pending.values():
            if event.player_id == player_id:
                event.ClearField("kind")

    async def run(self) -> None:
        """Publishes for ever, oldest first."""
        retry_s, at_once = 0.0, 1
        while await self._has_work.wait():
            batch = list(islice(self._pending, at_once))
            if failures := list(filter(None, await asyncio.gather(*map(self._send, batch)))):
                if not retry_s:
                    log.warning("events cannot be published", cause=failures[0])
                # One event at a time finds out when the stream works again.
                retry_s, at_once = min(2 * retry_s or _FIRST_RETRY_S, _LONGEST_RETRY_S), 1
                await asyncio.sleep(retry_s)
            else:
                retry_s, at_once = 0.0, _AT_ONCE
            if not self._pending:
                self._has_work.clear()
                self._is_empty.set()

    async def drain(self) -> None:
        """Gives what is pending a moment, before the process ends."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_S):
                while self._pending:
                    await self._is_empty.wait()

    async def _send(self, event_id: str) -> str:
        """Why it failed, if it did."""
        try:
            await self._publish(self._pending[event_id][0])
        except StoreUnavailable as error:
            return str(error) or repr(error)
        self._pending.pop(event_id)[1]()
        PUBLISHED.inc()
        PENDING.set(len(self._pending))
        return ""
