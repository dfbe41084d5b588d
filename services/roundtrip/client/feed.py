"""A stream's messages, for one reader."""

import asyncio
from collections import deque
from typing import Self

from roundtrip.refusal import Refused
from roundtrip.v1.gateway_pb2 import PlayResponse

MOST_UNREAD = 4096
"""A reader who falls further behind loses the oldest, and so only events: views are whole."""


class Feed:
    """`async for message in feed`. It ends with the client, or raises the refusal that ended it.

    A lost connection shows as a `goodbye`, and the next one as a `welcome`.
    """

    def __init__(self) -> None:
        self._unread: deque[PlayResponse] = deque(maxlen=MOST_UNREAD)
        self._arrived = asyncio.Event()
        self._end: Exception | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> PlayResponse:
        while not self._unread:
            if self._end:
                raise self._end
            self._arrived.clear()
            await self._arrived.wait()
        return self._unread.popleft()

    def put(self, message: PlayResponse) -> None:
        self._unread.append(message)
        self._arrived.set()

    def end(self, refused: Refused | None) -> None:
        self._end = refused or StopAsyncIteration()
        self._arrived.set()
