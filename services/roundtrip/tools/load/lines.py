"""One player's connection to a gateway, over either transport.

The generator shares its cores with what it measures. So what arrives goes straight to a callback,
with none of the queues, copies and retries by which `roundtrip.client` would hide a fault.
"""

import asyncio
import contextlib
import functools
import ssl
from typing import Protocol

import grpc
import picows

from roundtrip.gateway.limits import LOAD_KEY_HEADER
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import refusal_of
from roundtrip.tools.load.load import Target, Transport
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse

_GRPC_OPTIONS = (
    ("grpc.use_local_subchannel_pool", 1),  # Or all the players would share one connection.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
)


class LineDown(Exception):
    """The connection could not be made, or was lost."""


class Ear(Protocol):
    def hear(self, response: PlayResponse) -> None: ...

    def fail(self, error: Exception) -> None: ...


class Line(Protocol):
    """Its user sets the deadlines, and makes one call and one send at a time."""

    async def call(self, method: str, request: bytes, token: str) -> bytes:
        """Raises Refused or LineDown."""

    async def send(self, request: PlayRequest) -> None: ...

    async def close(self) -> None:
        """Its ear hears no more."""


async def open_line(transport: Transport, target: Target, ear: Ear) -> Line:
    if transport is Transport.GRPC:
        return _GrpcLine(target, ear)
    line = _SocketLine(ear)
    try:
        await picows.ws_connect(
            lambda: line,
            f"{'wss' if target.is_secure else 'ws'}://{target.address}/socket",
            ssl_context=_tls(target) if target.is_secure else None,
            extra_headers={LOAD_KEY_HEADER: target.load_key},
            websocket_handshake_timeout=None,
            max_redirects=0,
            read_buffer_init_size=4096,
        )
    except (OSError, picows.WSError) as error:
        raise LineDown(f"no WebSocket at {target.address}: {error}") from None
    if not line.was_opened:  # picows returns as usual if the peer hangs up on the handshake.
        raise LineDown(f"no WebSocket at {target.address}: is that the page's port, and TLS right?")
    return line


@functools.lru_cache(maxsize=16)
def _tls(target: Target) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=target.ca_file)


class _SocketLine(picows.WSListener):
    def __init__(self, ear: Ear) -> None:
        super().__init__()
        self.was_opened = False
        self._ear: Ear | None = ear
        self._reply: asyncio.Future[SocketResponse.Reply | None] | None = None
        self._fragments = b""

    async def call(self, method: str, request: bytes, token: str) -> bytes:
        self._reply = asyncio.get_running_loop().create_future()
        call = SocketRequest.Call(method=method, request=request, token=token)
        self._write(SocketRequest(call=call))
        if (reply := await self._reply) is None:
            raise LineDown("the gateway closed a connection")
        if reply.HasField("refusal"):
            raise Refused.of(reply.refusal)
        return reply.response

    async def send(self, request: PlayRequest) -> None:
        self._write(SocketRequest(play=request))

    async def close(self) -> None:
        self._ear = None
        self._transport.disconnect(graceful=False)

    def on_ws_connected(self, transport: picows.WSTransport) -> None:
        self._transport, self.was_opened = transport, True

    def on_ws_frame(self, transport: picows.WSTransport, frame: picows.WSFrame) -> None:
        if frame.msg_type not in (picows.WSMsgType.BINARY, picows.WSMsgType.CONTINUATION):
            return
        data = self._fragments + frame.get_payload_as_bytes()
        self._fragments = b"" if frame.fin else data
        if frame.fin and self._ear:
            response = SocketResponse.FromString(data)
            if play := response.play:
                self._ear.hear(PlayResponse.FromString(play))
            else:
                self._answer(response.reply)

    def on_ws_disconnected(self, transport: picows.WSTransport) -> None:
        self._answer(None)
        if self._ear and self.was_opened:
            self._ear.fail(LineDown("the gateway closed a connection"))

    def _answer(self, reply: SocketResponse.Reply | None) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_result(reply)

    def _write(self, request: SocketRequest) -> None:
        if self._transport.is_disconnected:
            raise LineDown("the gateway closed a connection")
        self._transport.send(picows.WSMsgType.BINARY, request.SerializeToString())


class _GrpcLine:
    def __init__(self, target: Target, ear: Ear) -> None:
        if target.is_secure:
            roots = target.ca_file.read_bytes() if target.ca_file else None
            credentials = grpc.ssl_channel_credentials(roots)
            self._channel = grpc.aio.secure_channel(target.address, credentials, _GRPC_OPTIONS)
        else:
            self._channel = grpc.aio.insecure_channel(target.address, _GRPC_OPTIONS)
        self._address = target.address
        self._key = (LOAD_KEY_HEADER, target.load_key)
        self._ear = ear
        self._reader: asyncio.Task[None] | None = None

    async def call(self, method: str, request: bytes, token: str) -> bytes:
        send: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(method)
        try:
            return await send(request, metadata=(self._key, ("authorization", f"Bearer {token}")))
        except grpc.aio.AioRpcError as error:
            raise self._explain(error) from None

    async def send(self, request: PlayRequest) -> None:
        if self._reader is None:
            self._stream = self._channel.stream_stream(
                "/roundtrip.v1.GatewayService/Play",
                PlayRequest.SerializeToString,
                PlayResponse.FromString,
            )(metadata=(self._key,))
            self._reader = asyncio.create_task(self._read())
        # The reader reports why a stream has ended.
        with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            await self._stream.write(request)

    async def close(self) -> None:
        if self._reader:
            self._reader.cancel()
        await self._channel.close(None)

    async def _read(self) -> None:
        try:
            while isinstance(response := await self._stream.read(), PlayResponse):
                self._ear.hear(response)
            self._ear.fail(LineDown("the gateway closed a connection"))
        except grpc.aio.AioRpcError as error:
            self._ear.fail(self._explain(error))

    def _explain(self, error: grpc.aio.AioRpcError) -> Exception:
        if (refused := refusal_of(error)).code != REFUSAL_CODE_UNAVAILABLE:
            return refused
        return LineDown(f"no gRPC answer from {self._address}: {error.details()}")
