"""The gRPC transport."""

import asyncio
from collections.abc import Mapping

import grpc

from roundtrip.client.link import CALL_TIMEOUT_S, CLOSED, unavailable
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import refusal_of
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.gateway_pb2_grpc import GatewayServiceStub
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE

_TIMEOUTS = (
    # A call to a frozen gateway fails within the sum of the first two, unless a proxy is between.
    ("grpc.keepalive_time_ms", 3000),
    ("grpc.keepalive_timeout_ms", 6000),
    ("grpc.http2.ping_timeout_ms", 6000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Despite its name, this is how long one attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", 6000),
)
_OPTIONS = (
    ("grpc.http2.bdp_probe", 0),
    # Two clients in one program are two connections, as they would be in two.
    ("grpc.use_local_subchannel_pool", 1),
    # A proxy meant for the web knows no way to this machine or its network.
    ("grpc.enable_http_proxy", 0),
)


class GrpcLink:
    def __init__(
        self,
        address: str,
        tls: grpc.ChannelCredentials | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        timeouts: bool = True,
    ) -> None:
        """`address` is HOST:PORT, or `tls://HOST:PORT` to trust the usual authorities.

        Without `timeouts` there are no pings, no deadlines and none of gRPC's own retries.
        """
        self._headers = tuple((headers or {}).items())
        self._options = _OPTIONS + (_TIMEOUTS if timeouts else (("grpc.enable_retries", 0),))
        self._call_timeout_s = CALL_TIMEOUT_S if timeouts else None
        self._address = address.removeprefix("tls://")
        self._tls = tls or (grpc.ssl_channel_credentials() if address != self._address else None)
        self._channel: grpc.aio.Channel | None = None

    async def call(self, method: str, request: bytes, token: str) -> bytes:
        send: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = self._connect().unary_unary(method)
        metadata = self._headers + ((("authorization", f"Bearer {token}"),) if token else ())
        try:
            return await send(request, timeout=self._call_timeout_s, metadata=metadata)
        except grpc.aio.AioRpcError as error:
            raise _refusal(error, self._address)  # noqa: B904

    async def open(self) -> "_GrpcStream":
        play = GatewayServiceStub(self._connect()).Play(metadata=self._headers)
        return _GrpcStream(play, self._address)

    async def close(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            await channel.close(None)

    def _connect(self) -> grpc.aio.Channel:
        if self._channel is None:
            self._channel = (
                grpc.aio.secure_channel(self._address, self._tls, self._options)
                if self._tls
                else grpc.aio.insecure_channel(self._address, self._options)
            )
        return self._channel


class _GrpcStream:
    def __init__(
        self, call: "grpc.aio.StreamStreamCall[PlayRequest, PlayResponse]", address: str
    ) -> None:
        self._address = address
        self._call = call

    async def send(self, request: PlayRequest) -> None:
        try:
            await self._call.write(request)
        except (grpc.aio.AioRpcError, asyncio.InvalidStateError) as error:
            raise Refused(REFUSAL_CODE_UNAVAILABLE) from error

    async def receive(self) -> PlayResponse:
        try:
            response = await self._call.read()
        except grpc.aio.AioRpcError as error:
            raise _refusal(error, self._address)  # noqa: B904
        if not isinstance(response, PlayResponse):
            raise unavailable(CLOSED)
        return response

    def close(self) -> None:
        self._call.cancel()


def _refusal(error: grpc.aio.AioRpcError, address: str) -> Refused:
    if (refused := refusal_of(error)).code != REFUSAL_CODE_UNAVAILABLE:
        return refused
    return unavailable(f"no gRPC answer from {address}: {error.details()}")
