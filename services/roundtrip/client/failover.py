"""Stays with one gateway until it fails, and then moves to the next."""

import asyncio
import random
from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from roundtrip.client.grpc_link import GrpcLink
from roundtrip.client.link import Link, Response, call_once
from roundtrip.client.websocket_link import SCHEMES, WebSocketLink
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE


def backoff() -> Iterator[float]:
    """Seconds between attempts, with jitter so that a gateway's clients do not return at once."""
    delay_s = 0.05
    while True:
        yield random.uniform(delay_s / 2, delay_s)
        delay_s = min(delay_s * 2, 1.0)


def _link_to(address: str) -> Link:
    return WebSocketLink(address) if address.lower().startswith(SCHEMES) else GrpcLink(address)


class Failover:
    def __init__(self, gateways: str | Sequence[str | Link]) -> None:
        named = gateways.replace(",", " ").split() if isinstance(gateways, str) else gateways
        if not named:
            raise ValueError("A client needs the address of at least one gateway.")
        self.links = [_link_to(each) if isinstance(each, str) else each for each in named]
        self._index = 0

    @property
    def current(self) -> Link:
        return self.links[self._index]

    def failed(self, link: Link) -> None:
        # Several calls may fail on one gateway, and must not skip the next.
        if link is self.current:
            self._index = (self._index + 1) % len(self.links)

    async def call(
        self, request: Message, response: type[Response], token: str, timeout_s: float
    ) -> Response:
        """Every public call is safe to repeat, so it is retried until a gateway decides."""
        delays, cause = backoff(), None
        try:
            async with asyncio.timeout(timeout_s):
                while True:
                    link = self.current
                    try:
                        return await call_once(link, request, response, token)
                    except Refused as refused:
                        if refused.code != REFUSAL_CODE_UNAVAILABLE:
                            raise
                        cause = refused.__cause__
                    self.failed(link)
                    await asyncio.sleep(next(delays))
        except TimeoutError:
            raise Refused(REFUSAL_CODE_UNAVAILABLE) from cause
