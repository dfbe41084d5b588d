"""Notices a gateway that has stopped answering on a stream.

A proxy answers gRPC's keepalive itself, so only a message on the stream shows that the gateway
lives. Any message does, so one that is slow but sending is not left.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from roundtrip.client.link import unavailable

ROUND_S = 1.0
_PING_ROUNDS = 3
_SILENT_ROUNDS = 8


class Liveness:
    """Time is counted in rounds, and a blocked event loop makes only one however long it lasts."""

    def __init__(self, ping: Callable[[], None]) -> None:
        self._ping = ping
        self._silent_rounds = 0

    def heard(self) -> None:
        self._silent_rounds = 0

    @contextlib.asynccontextmanager
    async def watch(self) -> AsyncIterator[None]:
        """Pings during the block, and ends it with Refused once the gateway has gone silent."""
        self.heard()
        try:
            async with asyncio.timeout(None) as timeout:
                counting = asyncio.create_task(self._count(timeout))
                try:
                    yield
                finally:
                    counting.cancel()
        except TimeoutError:
            if not timeout.expired():
                raise
            raise unavailable("the gateway went silent")  # noqa: B904

    async def _count(self, block: asyncio.Timeout) -> None:
        rounds = 0
        while self._silent_rounds < _SILENT_ROUNDS:
            if rounds and rounds % _PING_ROUNDS == 0:
                self._ping()
            await asyncio.sleep(ROUND_S)
            rounds += 1
            self._silent_rounds += 1
        block.reschedule(0)
