"""The public API over the page's WebSocket.

aiohttp reads the request to upgrade. picows, which costs far less for each message, then takes the
connection over. Its messages are framed here, so that several can leave in one write.
"""

import asyncio
import logging
from typing import NoReturn

import picows
from aiohttp import web
from google.protobuf.message import DecodeError
from picows import WSFrame, WSMsgType, WSTransport
from picows.picows import WSProtocol  # type: ignore[attr-defined]

from roundtrip.gateway import metrics
from roundtrip.gateway.envelopes import frame_head, play_frame_head
from roundtrip.gateway.http_server import switch_protocol
from roundtrip.gateway.keepalive import Keepalive
from roundtrip.gateway.limits import Source
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.unary import Call, UnaryCalls
from roundtrip.gateway.web import Callers
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse

_GOODBYE_S = 2
_MOST_CALLS_AT_ONCE = 32
_HANDSHAKE = (
    "GET /socket HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: websocket\r\n"
    "Sec-WebSocket-Version: {:.8}\r\nSec-WebSocket-Key: {:.64}\r\n\r\n"
)
"""All that picows needs of a request. It checks both values."""
_PICOWS_LOG = logging.getLogger("picows.server")


class WebSockets:
    def __init__(
        self,
        settings: Settings,
        gateway: Gateway,
        calls: UnaryCalls,
        callers: Callers,
        keepalive: Keepalive,
        tasks: Tasks,
    ) -> None:
        self.settings = settings
        self.gateway = gateway
        self.calls = calls
        self.keepalive = keepalive
        self.tasks = tasks
        self.connections = metrics.CONNECTIONS.labels("websocket")
        self._callers = callers
        self._unflushed: list[_SocketConnection] = []

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/socket", self._upgrade)]

    def flush_soon(self, connection: "_SocketConnection") -> None:
        """Once the work in hand is done, so that a mover's update and answer are one write."""
        if not self._unflushed:
            asyncio.get_running_loop().call_soon(self._flush)
        self._unflushed.append(connection)

    def _flush(self) -> None:
        unflushed, self._unflushed = self._unflushed, []
        for connection in unflushed:
            connection.flush()

    async def _upgrade(self, request: web.Request) -> NoReturn:
        self._callers.check_origin(request)
        headers = request.headers
        if not (
            request.method == "GET"
            and headers.get("Upgrade", "").lower() == "websocket"
            and "upgrade" in headers.get("Connection", "").lower()
        ):
            raise web.HTTPBadRequest(text="This address takes only a WebSocket.\n")
        handshake = _HANDSHAKE.format(
            headers.get("Sec-WebSocket-Version", ""), headers.get("Sec-WebSocket-Key", "")
        )
        connection = _SocketConnection(self, self._callers.source(request))
        # picows has no public way to adopt a connection, so pyproject.toml bounds its version.
        protocol = WSProtocol(
            host_port=None,
            ws_path=None,
            is_client_side=False,
            ws_listener_factory=lambda _: connection,
            logger=_PICOWS_LOG,
            disconnect_on_exception=True,
            websocket_handshake_timeout=None,
            enable_auto_ping=False,
            auto_ping_idle_timeout=0,
            auto_ping_reply_timeout=0,
            auto_ping_strategy=picows.WSAutoPingStrategy.PING_WHEN_IDLE,
            enable_auto_pong=False,  # Or pings would not count as messages.
            max_frame_size=self.settings.max_message_bytes,
            extra_headers=None,
            read_buffer_init_size=1024,
        )
        switch_protocol(request, protocol, handshake.encode("ascii", "replace"))


class _SocketConnection(picows.WSListener):
    """One WebSocket, which is its session's Connection."""

    may_be_silent = False

    def __init__(self, sockets: WebSockets, source: Source) -> None:
        super().__init__()
        self.silent_rounds = 0
        self._sockets = sockets
        self._source = source
        self._fragments = b""
        self._calls = 0
        self._unsent = bytearray()

    def on_ws_connected(self, transport: WSTransport) -> None:
        sockets, self._transport = self._sockets, transport
        for handshake in (transport.request, transport.response):
            handshake.headers.clear()  # picows would keep them, at 1.5 KB a connection.
        backlog_bytes = sockets.settings.max_backlog_bytes
        transport.underlying_transport.set_write_buffer_limits(high=backlog_bytes)
        sockets.connections.inc()
        sockets.keepalive.connections.add(self)
        self._session = sockets.gateway.open(self, self._source)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._sockets.connections.dec()
        self._sockets.keepalive.connections.discard(self)
        self._sockets.gateway.close(self._session)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        gateway, self.silent_rounds = self._sockets.gateway, 0
        if frame.msg_type == WSMsgType.CLOSE:
            self.close()
            gateway.close(self._session)
        elif not gateway.admit(self._session):
            return
        elif frame.msg_type == WSMsgType.PING:
            transport.send_pong(frame.get_payload_as_bytes())
        elif frame.msg_type != WSMsgType.PONG:
            try:
                self._reassemble(frame)
            except Refused as refused:
                gateway.disconnect(self._session, refused)

    def pause_writing(self) -> None:
        metrics.SLOW_CLIENTS.inc()
        self._transport.disconnect(graceful=False)

    def ping(self) -> None:
        self._transport.send_ping()

    def drop(self) -> None:
        self._transport.disconnect(graceful=False)

    def send(self, response: bytes) -> None:
        self._write(play_frame_head(len(response)) + response)

    def flush(self) -> None:
        unsent, self._unsent = self._unsent, bytearray()
        transport = self._transport
        if unsent and not (transport.is_disconnected or transport.is_close_frame_sent):
            transport.underlying_transport.write(unsent)

    def close(self) -> None:
        self.flush()
        self._transport.send_close(picows.WSCloseCode.OK)
        self._transport.disconnect()
        asyncio.get_running_loop().call_later(_GOODBYE_S, self._transport.disconnect, False)

    def _reassemble(self, frame: WSFrame) -> None:
        data = self._fragments + frame.get_payload_as_bytes()
        if len(data) > (most := self._sockets.settings.max_message_bytes):
            raise Refused(codes.REFUSAL_CODE_TOO_LONG, field="request", most=most)
        self._fragments = b"" if frame.fin else data
        if not frame.fin:
            return
        try:
            request = SocketRequest.FromString(data)
        except DecodeError:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="request") from None
        if not request.HasField("call"):
            self._sockets.gateway.handle(self._session, request.play)
        elif self._calls < _MOST_CALLS_AT_ONCE:
            self._calls += 1
            self._sockets.tasks.spawn(self._answer(request.call))
        else:
            raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="calls", most=_MOST_CALLS_AT_ONCE)

    async def _answer(self, call: SocketRequest.Call) -> None:
        reply = SocketResponse.Reply(id=call.id)
        try:
            reply.response = await self._sockets.calls.answer(
                Call(call.method, call.request, call.token, self._session.source)
            )
        except Refused as refused:
            reply.refusal.CopyFrom(refused.refusal)
        finally:
            self._calls -= 1
        response = SocketResponse(reply=reply).SerializeToString()
        self._write(frame_head(len(response)) + response)

    def _write(self, frame: bytes) -> None:
        if not self._unsent:
            self._sockets.flush_soon(self)
        self._unsent += frame
