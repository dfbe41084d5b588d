"""The WebSocket transport, on the page's port."""

import asyncio
import ssl
from collections.abc import Callable, Mapping

import picows

from roundtrip.client.link import CALL_TIMEOUT_S, CLOSED, unavailable
from roundtrip.refusal import Refused
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_SERVICE_FULL, REFUSAL_CODE_TOO_MANY
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse

SCHEMES = ("ws://", "wss://", "http://", "https://")
_CONNECT_S = 6
_MOST_CALLS_AT_ONCE = 16
"""A gateway closes a socket at 32, and counts those that were cancelled here."""
_DATA_FRAMES = (picows.WSMsgType.BINARY, picows.WSMsgType.CONTINUATION)


class WebSocketStream(picows.WSListener):
    """One socket, which carries a Play stream and any number of calls."""

    def __init__(self) -> None:
        super().__init__()
        self.transport: picows.WSTransport | None = None
        self.is_closed = False
        self._received: asyncio.Queue[PlayResponse | None] = asyncio.Queue()
        self.on_response: Callable[[PlayResponse], None] = self._received.put_nowait
        """Replace it to get responses with no queue. `receive` then only reports the end."""
        self._replies: dict[int, asyncio.Future[SocketResponse.Reply | None]] = {}
        self._last_call_id = 0
        self._fragments = b""

    async def connect(
        self, url: str, tls: ssl.SSLContext | None, headers: Mapping[str, str], timeouts: bool
    ) -> None:
        scheme, _, address = url.rstrip("/").removesuffix("/socket").partition("://")
        reason = "is that the page's port, and TLS right?"  # picows ignores an early close.
        try:
            async with asyncio.timeout(_CONNECT_S if timeouts else None):
                await picows.ws_connect(
                    lambda: self,
                    f"{'wss' if tls else scheme.lower().replace('http', 'ws')}://{address}/socket",
                    ssl_context=tls,
                    extra_headers=headers,
                    websocket_handshake_timeout=2 * _CONNECT_S if timeouts else None,
                    max_redirects=0,
                    read_buffer_init_size=4096,
                )
        except (OSError, ValueError, picows.WSError) as error:
            reason = str(error) or "it timed out"
        finally:
            if not self.transport:
                self.close()
        if not self.transport:
            raise unavailable(f"no WebSocket at {address}: {reason}")

    async def call(self, method: str, request: bytes, token: str) -> SocketResponse.Reply:
        call_id = self._last_call_id = self._last_call_id + 1
        call = SocketRequest.Call(id=call_id, method=method, request=request, token=token)
        self.write(SocketRequest(call=call).SerializeToString())
        self._replies[call_id] = asyncio.get_running_loop().create_future()
        try:
            if reply := await self._replies[call_id]:
                return reply
        finally:
            del self._replies[call_id]
        raise unavailable(CLOSED)

    async def send(self, request: PlayRequest) -> None:
        self.write(SocketRequest(play=request).SerializeToString())

    async def receive(self) -> PlayResponse:
        if not (self.is_closed and self._received.empty()) and (got := await self._received.get()):
            return got
        raise unavailable(CLOSED)

    def write(self, data: bytes) -> None:
        if self.is_closed or not self.transport:
            raise unavailable(CLOSED)
        self.transport.send(picows.WSMsgType.BINARY, data)

    def close(self) -> None:
        self.is_closed = True
        self._received.put_nowait(None)
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result(None)
        if self.transport:
            self.transport.disconnect(graceful=False)

    def on_message(self, data: bytes) -> None:
        response = SocketResponse.FromString(data)
        if play := response.play:
            self.on_response(PlayResponse.FromString(play))
        elif (reply := self._replies.get(response.reply.id)) and not reply.done():
            reply.set_result(response.reply)

    def on_ws_connected(self, transport: picows.WSTransport) -> None:
        self.transport = transport
        if self.is_closed:  # `connect` was cancelled during the handshake.
            self.close()

    def on_ws_frame(self, transport: picows.WSTransport, frame: picows.WSFrame) -> None:
        if frame.msg_type in _DATA_FRAMES and not self.is_closed:
            data = self._fragments + frame.get_payload_as_bytes()
            self._fragments = b"" if frame.fin else data
            if frame.fin:
                self.on_message(data)

    def on_ws_disconnected(self, transport: picows.WSTransport) -> None:
        self.close()


class WebSocketLink:
    def __init__(
        self,
        address: str,
        tls: ssl.SSLContext | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        timeouts: bool = True,
    ) -> None:
        """`address` is the page's URL. Without `timeouts` there are no deadlines."""
        self._options = (address, tls, headers or {}, timeouts)
        self._call_timeout_s = CALL_TIMEOUT_S if timeouts else None
        self._socket: WebSocketStream | None = None
        """The latest, on which calls are made."""
        self._has_stream = False
        self._connecting = asyncio.Lock()
        self._calling = asyncio.Semaphore(_MOST_CALLS_AT_ONCE)

    async def call(self, method: str, request: bytes, token: str) -> bytes:
        try:
            async with asyncio.timeout(self._call_timeout_s), self._calling:
                socket = await self._connect(for_stream=False)
                try:
                    reply = await socket.call(method, request, token)
                except Refused:
                    # A gateway with no room for a socket says so in a goodbye that nobody reads.
                    if socket is self._socket and not self._has_stream:
                        goodbye = (await socket.receive()).goodbye
                        if goodbye.code in (REFUSAL_CODE_SERVICE_FULL, REFUSAL_CODE_TOO_MANY):
                            raise Refused.of(goodbye) from None
                    raise
        except TimeoutError:
            # A stream watches its own socket. One with none may lead to a frozen gateway.
            if not self._has_stream:
                await self.close()
            raise unavailable("a call timed out") from None
        if reply.HasField("refusal"):
            raise Refused.of(reply.refusal)
        return reply.response

    async def open(self) -> WebSocketStream:
        return await self._connect(for_stream=True)

    async def close(self) -> None:
        if self._socket:
            self._socket.close()

    async def _connect(self, *, for_stream: bool) -> WebSocketStream:
        async with self._connecting:
            socket = self._socket
            if not socket or socket.is_closed or (for_stream and self._has_stream):
                socket = WebSocketStream()
                await socket.connect(*self._options)
                self._socket, self._has_stream = socket, False
            self._has_stream |= for_stream
            return socket
