"""Runs an aiohttp application on the event loop that also carries moves.

It adds what aiohttp leaves to a proxy: limits on slow and idle connections, and a pace for
responses. It also lets a connection leave aiohttp, to go on as a WebSocket.
"""

import asyncio
import contextlib
import logging
import socket
import ssl
from collections.abc import AsyncIterator
from typing import NoReturn, cast

import aiofastnet
from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from roundtrip.gateway.acceptor import Acceptor
from roundtrip.gateway.poller import Poller
from roundtrip.runtime.tasks import Tasks

HEALTH_PATH = "/healthz"

REQUEST_S = 10
"""For the head of a request to arrive. For the first, the TLS handshake is part of it."""
RESPONSE_S = 60
IDLE_S = 620
"""Longer than the usual proxies keep a connection, so that none reuses one as it closes."""
MOST_UNANSWERED_BYTES = 32_768
LONGEST_WAIT_S = 10
"""For a response's turn. Past it the answer is 503, so that a flood leaves no backlog behind."""

# What a response is charged, in seconds: about five times the CPU that it takes.
_RESPONSE_COST_S = 0.0005
_BYTE_COST_S = 1e-8
_CONNECTION_COST_S = 0.001
_TLS_COST_S = 0.005
_BURST_S = 0.02

_log = logging.getLogger(__name__)
# A malformed request is the client's fault, and its text could hold a token.
_log.addFilter(lambda log: not (log.exc_info and isinstance(log.exc_info[1], HttpProcessingError)))


class _Pacer:
    """Spaces responses out, first come first served, so that a flood takes a bounded share."""

    def __init__(self) -> None:
        self._free_at = float("-inf")

    async def wait(self, cost_s: float) -> bool:
        """False, at once and at no charge, if the wait would be too long."""
        now = asyncio.get_running_loop().time()
        start = max(self._free_at, now - _BURST_S)
        if start - now > LONGEST_WAIT_S:
            return False
        self._free_at = start + cost_s
        if start > now:
            await asyncio.sleep(start - now)
        return True


class HttpServer:
    def __init__(
        self,
        app: web.Application,
        tls: ssl.SSLContext | None,
        most_connections: int,
        poller: Poller | None = None,
    ) -> None:
        """A connection past the most, WebSockets aside, closes the least recently used."""
        app.middlewares.insert(0, self._pace)
        self._runner = web.AppRunner(
            app,
            access_log=None,
            logger=_log,
            handler_cancellation=True,
            auto_decompress=False,
            keepalive_timeout=2 * IDLE_S,  # The limits above come first.
        )
        self._tls = tls
        self._poller = poller
        self._most_connections = most_connections
        self._tasks = Tasks()
        self._connections: dict[_Connection, None] = {}
        """Ordered by their last request."""
        # Health checks have a pace of their own, or a flood of pages would fail them.
        self._pages, self._health_checks = _Pacer(), _Pacer()

    @contextlib.asynccontextmanager
    async def listen(self, host: str, port: int) -> AsyncIterator[Acceptor]:
        await self._runner.setup()
        with contextlib.closing(Acceptor(host, port, self._on_accept)) as acceptor:
            self._tasks.spawn(self._expire_connections())
            try:
                yield acceptor
            finally:
                acceptor.close()
                for connection in list(self._connections):
                    connection.abort()
                await self._tasks.cancel()

    def _on_accept(self, accepted: socket.socket) -> None:
        if len(self._connections) >= self._most_connections:
            next(iter(self._connections)).abort()
        assert self._runner.server
        connection = _Connection(self._runner.server(), self._connections)
        connection.opening = self._tasks.spawn(self._open(connection, accepted))

    async def _open(self, connection: "_Connection", accepted: socket.socket) -> None:
        loop = cast(asyncio.AbstractEventLoop, self._poller or asyncio.get_running_loop())
        try:
            await aiofastnet.connect_accepted_socket(
                loop, lambda: connection, accepted, ssl=self._tls
            )
        except OSError:
            connection.forget()  # Its TLS handshake failed, or it has already gone.
        finally:
            connection.opening = None

    async def _expire_connections(self) -> None:
        """Seconds are counted in rounds, so time for which the loop was blocked is left out."""
        while True:
            await asyncio.sleep(1)
            for connection in list(self._connections):
                connection.seconds_left -= 1
                if connection.seconds_left < 0:
                    connection.abort()

    @web.middleware
    async def _pace(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        connection = _connection_of(request)
        cost_s = _RESPONSE_COST_S
        if connection.is_new:
            cost_s += _CONNECTION_COST_S + (_TLS_COST_S if self._tls else 0)
        connection.on_request()
        try:
            response = await handler(request)
        except web.HTTPException as error:
            response = web.Response(status=error.status, body=error.body, headers=error.headers)
        response.headers["Server"] = "roundtrip"
        pacer = self._health_checks if request.path == HEALTH_PATH else self._pages
        if not await pacer.wait(cost_s + (response.content_length or 0) * _BYTE_COST_S):
            headers = {"Server": "roundtrip", "Retry-After": str(LONGEST_WAIT_S)}
            response = web.Response(status=503, text="Too many requests.\n", headers=headers)
        with contextlib.suppress(ConnectionError):
            await response.prepare(request)
            await response.write_eof()
        connection.on_response_sent()
        return response


class _Connection(asyncio.Protocol):
    """Passes a transport's events on to aiohttp, and notes how long the client has left."""

    def __init__(self, http: web.RequestHandler, connections: "dict[_Connection, None]") -> None:
        self.seconds_left = REQUEST_S
        self.is_new = True
        self.opening: asyncio.Task[None] | None = None
        self._http = http
        self._transport: asyncio.Transport | None = None
        self._is_idle = False
        self._unanswered_bytes = 0
        self._connections = connections
        connections[self] = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._http.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        if self._is_idle:
            self._is_idle, self.seconds_left = False, REQUEST_S
        self._unanswered_bytes += len(data)
        if self._unanswered_bytes > MOST_UNANSWERED_BYTES:
            self.abort()
        else:
            self._http.data_received(data)

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()

    def connection_lost(self, error: Exception | None) -> None:
        self.forget()
        self._http.connection_lost(error)

    def on_request(self) -> None:
        self.is_new, self._is_idle, self.seconds_left = False, False, RESPONSE_S
        self.forget()
        self._connections[self] = None

    def on_response_sent(self) -> None:
        self._is_idle, self.seconds_left, self._unanswered_bytes = True, IDLE_S, 0

    def forget(self) -> None:
        self._connections.pop(self, None)

    def abort(self) -> None:
        self.forget()
        if self._transport:
            self._transport.abort()
        elif self.opening:
            self.opening.cancel()

    def detach(self) -> None:
        """Ends aiohttp's part, and leaves the transport open."""
        self._http.transport = None
        self.connection_lost(None)


def switch_protocol(
    request: web.Request, protocol: asyncio.BufferedProtocol, received: bytes
) -> NoReturn:
    """Hands a request's connection to `protocol`, which reads `received` first and answers it."""
    connection, transport = _connection_of(request), request.transport
    assert transport
    connection.detach()
    transport.set_protocol(protocol)
    protocol.connection_made(transport)
    memoryview(protocol.get_buffer(len(received)))[: len(received)] = received
    protocol.buffer_updated(len(received))
    raise asyncio.CancelledError


def _connection_of(request: web.Request) -> _Connection:
    """Ends the handler, as aiohttp does, if the client has gone."""
    if not request.transport or request.transport.is_closing():
        raise asyncio.CancelledError
    return cast(_Connection, request.transport.get_protocol())
