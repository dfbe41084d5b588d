"""Notices WebSocket clients that have gone silent without closing, as a locked phone does.

One round a second serves every connection. A timer for each would wake the gateway hundreds of
times a second while nothing happens.
"""

import asyncio
from typing import Protocol

_ROUND_S = 1
_PING_AT_ROUND = 6
_DROP_AT_ROUND = 9


class Pingable(Protocol):
    silent_rounds: int
    """It sets this to 0 whenever it hears from its client."""

    def ping(self) -> None: ...

    def drop(self) -> None: ...


class Keepalive:
    def __init__(self) -> None:
        self.connections: set[Pingable] = set()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_ROUND_S)
            for connection in list(self.connections):
                connection.silent_rounds += 1
                if connection.silent_rounds == _PING_AT_ROUND:
                    connection.ping()
                elif connection.silent_rounds == _DROP_AT_ROUND:
                    connection.drop()
