"""Stays with one gateway until it fails, and then moves to the next."""

import asyncio
import random
from collections.abc import Sequence

from google.protobuf.message import Message

from roundtrip.client.grpc_link import GrpcLink
from roundtrip.client.link import Link, Response, call_once
from roundtrip.client.websocket_link import SCHEMES, WebSocketLink
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes

_FIRST_DELAY_S, _LONGEST_DELAY_S = 0.05, 1.0
_LONGEST_OVERLOAD_DELAY_S = 8.0
_OVERLOADED = (codes.REFUSAL_CODE_TOO_FAST, codes.REFUSAL_CODE_SERVICE_FULL)


class Backoff:
    """Seconds between attempts, with jitter so that a gateway's clients do not return at once."""

    def __init__(self) -> None:
        self._delay_s = _FIRST_DELAY_S
        self._overload_delay_s = 0.0

    def after(self, refused: Refused) -> float:
        """Never less than the refusal asks. A gateway that is overloaded is given the longest."""
        asked_s = refused.refusal.retry_after_ms / 1000
        if asked_s or refused.code in _OVERLOADED:
            doubled_s = min(2 * self._overload_delay_s, _LONGEST_OVERLOAD_DELAY_S)
            self._overload_delay_s = max(asked_s or _LONGEST_DELAY_S, doubled_s)
            return self._overload_delay_s * random.uniform(1, 1.5)
        delay_s, self._delay_s = self._delay_s, min(2 * self._delay_s, _LONGEST_DELAY_S)
        return random.uniform(delay_s / 2, delay_s)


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
        backoff, last = Backoff(), Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        try:
            async with asyncio.timeout(timeout_s):
                while True:
                    link = self.current
                    try:
                        return await call_once(link, request, response, token)
                    except Refused as refused:
                        if refused.code != codes.REFUSAL_CODE_UNAVAILABLE:
                            raise
                        last = refused
                    self.failed(link)
                    await asyncio.sleep(backoff.after(last))
        except TimeoutError:
            raise last from last.__cause__
