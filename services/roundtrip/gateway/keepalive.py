"""Notices clients that have gone silent without closing, as a locked phone does.

One round a second serves every connection. A timer for each would wake the gateway hundreds of
times a second while nothing happens. And a blocked event loop makes one round of however long it
was blocked, so that time is not held against a client.
"""

import asyncio
from typing import Protocol

ROUND_S = 1.0
_PING_AT_ROUND = 6
_DROP_AT_ROUND = 9
_QUIET_PING_ROUNDS = 15
"""Half of the shortest idle timeout that is usual in a proxy."""
_SLICE = 1024
"""Connections that are looked at in one turn of the event loop. Moves go on between turns."""


class Pingable(Protocol):
    silent_rounds: int
    """It sets this to 0 whenever it hears from its client."""
    may_be_silent: bool
    """Its client neither pings nor answers pings, which then only keep a proxy from closing it."""

    def ping(self) -> None: ...

    def drop(self) -> None: ...


class Keepalive:
    def __init__(self) -> None:
        self.connections: set[Pingable] = set()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(ROUND_S)
            for count, connection in enumerate(list(self.connections), 1):
                if count % _SLICE == 0:
                    await asyncio.sleep(0)
                connection.silent_rounds = rounds = connection.silent_rounds + 1
                if connection.may_be_silent:
                    if rounds % _QUIET_PING_ROUNDS == 0:
                        connection.ping()
                elif rounds == _PING_AT_ROUND:
                    connection.ping()
                elif rounds == _DROP_AT_ROUND:
                    connection.drop()
