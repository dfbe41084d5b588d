"""The page over HTTP, and the public API over its WebSocket."""

import asyncio
import re
from http import HTTPStatus

import picows
from google.protobuf.message import DecodeError
from picows import WSFrame, WSMsgType, WSTransport, WSUpgradeRequest, WSUpgradeResponse

from roundtrip.gateway import metrics
from roundtrip.gateway.keepalive import Keepalive
from roundtrip.gateway.limits import LOAD_KEY_HEADER, Limits
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.static import StaticSite
from roundtrip.gateway.unary import Call, UnaryCalls
from roundtrip.refusal import Refused
from roundtrip.runtime.process import cannot_listen
from roundtrip.runtime.settings import Settings, listed
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.tls import web_context
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse

_GOODBYE_S = 2
_MOST_CALLS_AT_ONCE = 32
_HOST = re.compile(r"[A-Za-z0-9.:\[\]_-]{1,255}")


class WebServer:
    def __init__(
        self,
        settings: Settings,
        site: StaticSite,
        gateway: Gateway,
        calls: UnaryCalls,
        limits: Limits,
        tasks: Tasks,
    ) -> None:
        self.settings = settings
        self.gateway = gateway
        self.calls = calls
        self.limits = limits
        self.tasks = tasks
        self.connections = metrics.CONNECTIONS.labels("websocket")
        self.keepalive = Keepalive()
        self._site = site
        origins = listed(f"{settings.allowed_origins},{settings.public_url}")
        self._origins = {origin.rstrip("/").lower() for origin in origins}

    async def listen(self) -> asyncio.Server:
        settings = self.settings
        self.tasks.spawn(self.keepalive.run())
        try:
            return await picows.ws_create_server(
                self._route,
                settings.host,
                settings.web_port,
                max_frame_size=settings.max_message_bytes,
                read_buffer_init_size=2048,
                enable_auto_pong=False,  # Or pings would not count as messages.
                backlog=2048,
                ssl=web_context(settings),
            )
        except OSError:
            raise cannot_listen("the page", settings.host, settings.web_port) from None

    def _route(
        self, request: WSUpgradeRequest
    ) -> picows.WSListener | picows.WSUpgradeResponseWithListener:
        path, headers = request.path.decode("latin-1"), request.headers
        host = headers.get("Host", "")
        if not _HOST.fullmatch(host):
            return _plain(HTTPStatus.BAD_REQUEST, "The request needs a valid Host header.")
        if path.partition("?")[0] != "/socket":
            scheme = "https" if self.settings.tls_cert_file else "http"
            origin = self.settings.public_url.rstrip("/") or f"{scheme}://{host}"
            page = self._site.respond(path, headers, origin)
            return _respond(page.status, page.headers, page.body)
        # A program sends no Origin. A browser always does, and only our own page may connect.
        origin = headers.get("Origin", f"http://{host}").lower()
        if origin.partition("://")[2] != host.lower() and origin not in self._origins:
            return _plain(HTTPStatus.FORBIDDEN, "This origin may not open the socket.")
        if "upgrade" in headers.get("Connection", "").lower():
            # Firefox sends "keep-alive, Upgrade", which picows would turn away.
            headers["Connection"] = "upgrade"
        return _SocketConnection(self)


class _SocketConnection(picows.WSListener):
    """One WebSocket, which is its session's Connection."""

    def __init__(self, web: WebServer) -> None:
        super().__init__()
        self.silent_rounds = 0
        self._web = web
        self._fragments = b""
        self._calls = 0

    def on_ws_connected(self, transport: WSTransport) -> None:
        web, headers = self._web, transport.request.headers
        self._transport = transport
        tcp = transport.underlying_transport
        tcp.set_write_buffer_limits(high=web.settings.max_backlog_bytes)
        source = web.limits.source(
            (tcp.get_extra_info("peername") or ("",))[0],
            ",".join(headers.getall("X-Forwarded-For", ())),
            headers.get(LOAD_KEY_HEADER, ""),
        )
        web.connections.inc()
        web.keepalive.connections.add(self)
        self._session = web.gateway.open(self, source)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._web.connections.dec()
        self._web.keepalive.connections.discard(self)
        self._web.gateway.close(self._session)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        gateway, self.silent_rounds = self._web.gateway, 0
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
        self._write(SocketResponse(play=response))

    def close(self) -> None:
        self._transport.send_close(picows.WSCloseCode.OK)
        self._transport.disconnect()
        asyncio.get_running_loop().call_later(_GOODBYE_S, self._transport.disconnect, False)

    def _reassemble(self, frame: WSFrame) -> None:
        data = self._fragments + frame.get_payload_as_bytes()
        if len(data) > (most := self._web.settings.max_message_bytes):
            raise Refused(codes.REFUSAL_CODE_TOO_LONG, field="request", most=most)
        self._fragments = b"" if frame.fin else data
        if not frame.fin:
            return
        try:
            request = SocketRequest.FromString(data)
        except DecodeError:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="request") from None
        if not request.HasField("call"):
            self._web.gateway.handle(self._session, request.play)
        elif self._calls < _MOST_CALLS_AT_ONCE:
            self._calls += 1
            self._web.tasks.spawn(self._answer(request.call))
        else:
            raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="calls", most=_MOST_CALLS_AT_ONCE)

    async def _answer(self, call: SocketRequest.Call) -> None:
        reply = SocketResponse.Reply(id=call.id)
        try:
            reply.response = await self._web.calls.answer(
                Call(call.method, call.request, call.token, self._session.source)
            )
        except Refused as refused:
            reply.refusal.CopyFrom(refused.refusal)
        finally:
            self._calls -= 1
        self._write(SocketResponse(reply=reply))

    def _write(self, response: SocketResponse) -> None:
        if not self._transport.is_disconnected:
            self._transport.send(WSMsgType.BINARY, response.SerializeToString())


def _plain(status: HTTPStatus, text: str) -> picows.WSUpgradeResponseWithListener:
    return _respond(status, {}, f"{text}\n".encode())


def _respond(
    status: int, headers: dict[str, str], body: bytes
) -> picows.WSUpgradeResponseWithListener:
    response = WSUpgradeResponse.create_ok_response(body, headers)
    response.status = HTTPStatus(status)
    return picows.WSUpgradeResponseWithListener(response, None)
