"""The public API over gRPC. Messages pass through as bytes, so an update is serialized once."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from functools import partial
from urllib.parse import unquote

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection

from roundtrip.gateway import metrics
from roundtrip.gateway.keepalive import Keepalive
from roundtrip.gateway.limits import LOAD_KEY_HEADER, Limits, Source
from roundtrip.gateway.routes import SERVICES
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.session import Session
from roundtrip.gateway.unary import Call, UnaryCalls
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import Context, abort, add_raw_handler, path_of
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_MALFORMED

_HELLO_S = 10
_GOODBYE_S = 2
_PONG = PlayResponse(pong=PlayResponse.Pong()).SerializeToString()


class _GrpcConnection:
    """Writes to a stream must not overlap, so one task makes them all."""

    __slots__ = (
        "_backlog",
        "_backlog_bytes",
        "_is_closed",
        "_most_bytes",
        "_wake",
        "_writer",
        "may_be_silent",
        "silent_rounds",
    )

    def __init__(self, most_bytes: int) -> None:
        self.silent_rounds = 0
        self.may_be_silent = True
        self._most_bytes = most_bytes
        self._backlog: deque[bytes] = deque()
        self._backlog_bytes = 0
        self._is_closed = False
        self._wake = asyncio.Event()
        self._writer = asyncio.current_task()

    def send(self, response: bytes) -> None:
        if self._is_closed:
            return
        self._backlog.append(response)
        self._backlog_bytes += len(response)
        self._wake.set()
        if self._backlog_bytes > self._most_bytes:
            metrics.SLOW_CLIENTS.inc()
            self._is_closed = True
            self._give_up()

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()
        asyncio.get_running_loop().call_later(_GOODBYE_S, self._give_up)

    def ping(self) -> None:
        self.send(_PONG)

    def drop(self) -> None:
        self._is_closed = True
        self._give_up()

    async def write_to(self, context: Context) -> None:
        try:
            while self._backlog or not self._is_closed:
                if self._backlog:
                    response = self._backlog.popleft()
                    self._backlog_bytes -= len(response)
                    await context.write(response)
                else:
                    self._wake.clear()
                    await self._wake.wait()
        except asyncio.CancelledError:
            # A handler that ends cancelled sends no status, and its client would wait for ever.
            if self._writer:
                raise
        finally:
            self._is_closed, self._writer = True, None

    def _give_up(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer.cancel()


class PublicRpc:
    def __init__(
        self,
        gateway: Gateway,
        calls: UnaryCalls,
        limits: Limits,
        keepalive: Keepalive,
        most_backlog_bytes: int,
    ) -> None:
        self._gateway = gateway
        self._calls = calls
        self._limits = limits
        self._keepalive = keepalive
        self._most_backlog_bytes = most_backlog_bytes
        self._connections = metrics.CONNECTIONS.labels("grpc")

    def add_to(self, server: grpc.aio.Server) -> None:
        for method in (each for service in SERVICES for each in service.methods):
            unary = partial(self._call, path_of(method))
            add_raw_handler(server, method, self._play if method.server_streaming else unary)
        names = [service.full_name for service in SERVICES]
        reflection.enable_server_reflection(
            [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
        )

    async def _call(self, path: str, request: bytes, context: Context) -> bytes:
        scheme, _, token = _metadata(context, "authorization").partition(" ")
        call = Call(
            path, request, token if scheme.lower() == "bearer" else "", self._source(context)
        )
        try:
            return await self._calls.answer(call)
        except Refused as refused:
            await abort(context, refused)

    async def _play(self, requests: AsyncIterator[bytes], context: Context) -> None:
        connection = _GrpcConnection(self._most_backlog_bytes)
        session = self._gateway.open(connection, self._source(context))
        # A client that has finished sending may go on listening.
        reader = asyncio.create_task(self._read(connection, session, requests))
        greeting = asyncio.get_running_loop().call_later(_HELLO_S, self._require_hello, session)
        self._connections.inc()
        self._keepalive.connections.add(connection)
        try:
            await connection.write_to(context)
        except grpc.aio.InternalError:
            pass  # The client went away in mid-write.
        finally:
            self._connections.dec()
            self._keepalive.connections.discard(connection)
            greeting.cancel()
            reader.cancel()
            self._gateway.close(session)

    async def _read(
        self, connection: _GrpcConnection, session: Session, requests: AsyncIterator[bytes]
    ) -> None:
        async for data in requests:
            connection.silent_rounds = 0
            if not self._gateway.admit(session):
                return
            try:
                request = PlayRequest.FromString(data)
            except DecodeError:
                self._gateway.disconnect(session, Refused(REFUSAL_CODE_MALFORMED, field="request"))
                return
            if request.HasField("hello") and request.hello.pings:
                connection.may_be_silent = False
            self._gateway.handle(session, request)

    def _require_hello(self, session: Session) -> None:
        if not session.player_id:
            self._gateway.disconnect(session, Refused(REFUSAL_CODE_MALFORMED, field="hello"))

    def _source(self, context: Context) -> Source:
        # Such as ipv4:127.0.0.1:50000 or ipv6:%5B::1%5D:50000.
        peer = unquote(context.peer()).partition(":")[2].rpartition(":")[0].strip("[]")
        forwarded_for = _metadata(context, "x-forwarded-for")
        return self._limits.source(peer, forwarded_for, _metadata(context, LOAD_KEY_HEADER))


def _metadata(context: Context, name: str) -> str:
    return ",".join(str(value) for key, value in context.invocation_metadata() or () if key == name)
