"""Notices WebSocket clients that have gone silent without closing, as a locked phone does.

One round a second serves every connection. A timer for each would wake the gateway hundreds of
times a second while nothing happens.
"""

import asyncio
from typing import Protocol

_ROUND_S = 1
_PING_AT_ROUND = 6
_DROP_AT_ROUND = 9


class Caller(Protocol):
    silent_rounds: int
    """It sets this to 0 whenever it hears from its client."""

    def ping(self) -> None: ...

    def drop(self) -> None: ...


class RollCall:
    def __init__(self) -> None:
        self.callers: set[Caller] = set()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_ROUND_S)
            for caller in list(self.callers):
                caller.silent_rounds += 1
                if caller.silent_rounds == _PING_AT_ROUND:
                    caller.ping()
                elif caller.silent_rounds == _DROP_AT_ROUND:
                    caller.drop()
