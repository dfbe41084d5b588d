"""A guest of the load test.

The generator shares its cores with what it measures. So it drives the protocol directly, with none
of the queues, pings and retries by which `roundtrip.client.Client` would hide a fault.
"""

import asyncio
import contextlib
import functools
import ssl
from collections.abc import Callable
from pathlib import Path

import grpc
from google.protobuf.message import Message

from roundtrip.client import GrpcLink, Link, Refused, Stream, WebSocketLink
from roundtrip.client.link import Response, call_once, unavailable
from roundtrip.client.protocol import ClientProtocol
from roundtrip.client.websocket_link import WebSocketStream
from roundtrip.gateway.limits import LOAD_KEY_HEADER
from roundtrip.tools.load.config import Target, Transport
from roundtrip.tools.load.stats import Counters
from roundtrip.v1.gateway_pb2 import (
    CreateGuestRequest,
    CreateGuestResponse,
    PlayRequest,
    PlayResponse,
)
from roundtrip.v1.table_pb2 import Update


def link_to(target: Target, transport: Transport) -> Link:
    headers = {LOAD_KEY_HEADER: target.load_key}
    if transport is Transport.WS:
        context = _ssl_context(target.ca_file) if target.is_secure else None
        return WebSocketLink(f"ws://{target.address}", context, headers=headers, timeouts=False)
    roots = target.ca_file.read_bytes() if target.ca_file else None
    credentials = grpc.ssl_channel_credentials(roots) if target.is_secure else None
    return GrpcLink(target.address, credentials, headers=headers, timeouts=False)


@functools.cache
def _ssl_context(ca_file: Path | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=ca_file)


class LoadPlayer:
    def __init__(
        self, link: Link, counters: Counters, notify: Callable[[Refused | None], None]
    ) -> None:
        """`notify` is called after every message, and with any error that ends the game."""
        self.protocol = ClientProtocol()
        self.update = Update()
        self.number = 0
        """Of `update`, and quicker to read."""
        self._link = link
        self._counters = counters
        self._notify = notify
        self._token = ""
        self._reader: asyncio.Task[None] | None = None

    async def create_guest(self) -> None:
        self._token = (await self.call(CreateGuestRequest(), CreateGuestResponse)).token

    async def call(self, request: Message, response: type[Response]) -> Response:
        return await call_once(self._link, request, response, self._token)

    async def connect(self, room_id: str) -> None:
        self.protocol = ClientProtocol(room_id)
        self._stream = await self._link.open()
        if isinstance(self._stream, WebSocketStream):
            self._stream.on_response = self._on_response
        self._reader = asyncio.create_task(self._read(self._stream))
        await self.flush(self.protocol.hello(self._token))

    async def disconnect(self) -> None:
        self.update, self.number = Update(), 0
        if self._reader:
            self._reader.cancel()
        await self._link.close()

    async def flush(self, *more: PlayRequest) -> None:
        with contextlib.suppress(Refused):  # The reader reports why a stream has ended.
            for request in (*self.protocol.requests_to_send(), *more):
                await self._stream.send(request)

    async def _read(self, stream: Stream) -> None:
        try:
            while True:
                self._on_response(await stream.receive())
        except Refused as refused:
            self._notify(refused)

    def _on_response(self, response: PlayResponse) -> None:
        error = None
        match self.protocol.receive(response) and response.WhichOneof("kind"):
            case "update":
                self.update = response.update
                self.number = self.update.number
            case "stalled":
                self._counters.count_error("a room was out of reach")
            case "unfollowed":
                error = Refused.of(response.unfollowed.refusal)
            case "refusal":
                error = Refused.of(response.refusal)
            case "goodbye":
                error = unavailable(f"the gateway said goodbye: {Refused.of(response.goodbye)}")
        self._notify(error)
