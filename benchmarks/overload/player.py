"""A player who connects, pings and retries as the page does, at little cost to the generator."""

import asyncio
import contextlib
import random
import time
from collections.abc import Callable

from google.protobuf.message import Message

from roundtrip.client import Refused
from roundtrip.client.link import CALL_TIMEOUT_S, Response, call_once
from roundtrip.client.protocol import ClientProtocol
from roundtrip.client.websocket_link import WebSocketStream
from roundtrip.tools.load.config import Target, Transport
from roundtrip.tools.load.player import link_to
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import (
    CreateGuestRequest,
    CreateGuestResponse,
    PlayRequest,
    PlayResponse,
)
from roundtrip.v1.socket_pb2 import SocketRequest
from roundtrip.v1.table_pb2 import Command

TRANSIENT = (
    codes.REFUSAL_CODE_UNAVAILABLE,
    codes.REFUSAL_CODE_TOO_FAST,
    codes.REFUSAL_CODE_SERVICE_FULL,
)

_CONNECT_TIMEOUT_S = 8
_FIRST_BACKOFF_S = 0.25
_LONGEST_BACKOFF_S = 4
_PING_AT_ROUND = 4
_DROP_AT_ROUND = 7
_PING = PlayRequest(ping=PlayRequest.Ping())


def retry_delay_s(failures: int, retry_after_ms: int) -> float:
    backoff_s = min(_LONGEST_BACKOFF_S, _FIRST_BACKOFF_S * (2.0 ** min(failures, 10) - 1))
    return max(backoff_s * random.uniform(0.5, 1), retry_after_ms / 1000 * random.uniform(1, 1.5))


class Player:
    def __init__(
        self, target: Target, on_response: Callable[["Player", str, PlayResponse], None]
    ) -> None:
        """`on_response` is also told the response's kind."""
        self.protocol = ClientProtocol()
        self.viewing_since: float | None = None
        """When the open stream brought its first view of the room."""
        self.streams = 0
        """How many have been welcomed."""
        self._link = link_to(target, Transport.WS)
        self._notify = on_response
        self._token = ""
        self._stream: WebSocketStream | None = None
        self._failures = self._retry_after_ms = self._silent_rounds = 0

    async def create_guest(self) -> None:
        self._token = (await self.call(CreateGuestRequest(), CreateGuestResponse)).token

    async def call(self, request: Message, response: type[Response]) -> Response:
        """Repeats it until it is decided. Raises Refused."""
        failures = 0
        while True:
            failures, retry_after_ms = failures + 1, 0
            try:
                async with asyncio.timeout(CALL_TIMEOUT_S):
                    return await call_once(self._link, request, response, self._token)
            except TimeoutError:
                pass
            except Refused as refused:
                if refused.code not in TRANSIENT:
                    raise
                retry_after_ms = refused.refusal.retry_after_ms
            await asyncio.sleep(retry_delay_s(failures, retry_after_ms))

    async def stay_connected(self, room_id: str) -> None:
        self.protocol = ClientProtocol(room_id)
        while True:
            with contextlib.suppress(Refused, TimeoutError):
                await self._read_one_stream()
            self._stream = self.viewing_since = None
            self.protocol.connection_lost()
            await asyncio.sleep(retry_delay_s(self._failures, self._retry_after_ms))
            self._failures, self._retry_after_ms = self._failures + 1, 0

    async def close(self) -> None:
        await self._link.close()

    def submit(self, command: Command) -> None:
        self.protocol.submit(command)
        self._flush()

    def check_silence(self) -> None:
        """Called once a second. Calls are counted, not time, so a late generator drops nobody."""
        self._silent_rounds += 1
        if self._silent_rounds == _PING_AT_ROUND:
            self._send(_PING)
        elif self._silent_rounds == _DROP_AT_ROUND and self._stream:
            self._stream.close()

    async def _read_one_stream(self) -> None:
        async with asyncio.timeout(_CONNECT_TIMEOUT_S):
            stream = await self._link.open()
        assert isinstance(stream, WebSocketStream)
        self._stream, self._silent_rounds = stream, 0
        stream.on_response = self._on_response
        self._send(self.protocol.hello(self._token))
        while True:
            self._on_response(await stream.receive())

    def _on_response(self, response: PlayResponse) -> None:
        self._silent_rounds = 0
        kind = response.WhichOneof("kind")
        if not kind or kind == "pong" or not self.protocol.receive(response):
            return
        if kind == "welcome":
            self._failures, self.streams = 0, self.streams + 1
        elif kind == "update":
            self.viewing_since = self.viewing_since or time.monotonic()
        elif kind == "goodbye" and self._stream:
            self._retry_after_ms = response.goodbye.retry_after_ms
            self._stream.close()
        self._flush()
        self._notify(self, kind, response)

    def _flush(self) -> None:
        for request in self.protocol.requests_to_send():
            self._send(request)

    def _send(self, request: PlayRequest) -> None:
        if self._stream and not self._stream.is_closed:
            self._stream.write(SocketRequest(play=request).SerializeToString())
