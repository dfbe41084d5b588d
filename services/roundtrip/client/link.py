"""All that the client needs of a way to a gateway, and the choice among several.

Every failure is a Refused. Its code is UNAVAILABLE if the gateway reached no decision.
"""

from collections.abc import Sequence
from typing import Protocol

from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse


class Stream(Protocol):
    """One Play stream. The client never sends twice at once, nor receives twice at once."""

    async def send(self, request: PlayRequest) -> None: ...

    async def receive(self) -> PlayResponse:
        """Raises Refused once the stream has ended, or the gateway has stopped answering."""

    def close(self) -> None: ...


class Link(Protocol):
    """To one gateway."""

    async def call(self, method: str, request: bytes, token: str) -> bytes:
        """`method` is such as `/roundtrip.v1.GatewayService/ListGames`. It has a deadline."""

    async def open(self) -> Stream: ...

    async def close(self) -> None: ...


class Links:
    """Stays with one gateway until it fails, and then moves to the next."""

    def __init__(self, links: Sequence[Link]) -> None:
        if not links:
            raise ValueError("A client needs the address of at least one gateway.")
        self._links = links
        self._index = 0

    @property
    def current(self) -> Link:
        return self._links[self._index]

    def failed(self, link: Link) -> None:
        # Several calls may fail on one gateway, and must not skip the next.
        if link is self.current:
            self._index = (self._index + 1) % len(self._links)

    async def close(self) -> None:
        for link in self._links:
            await link.close()
