"""Unary calls to another service, on whichever of its replicas answers."""

import asyncio
import itertools
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from roundtrip.mesh.roster import Roster
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import refusal_of
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE

Response = TypeVar("Response", bound=Message)
Metadata = tuple[tuple[str, bytes], ...]

_CALL_S = 3.0
_PATIENCE_S = 5.0
_PAUSE_S = 0.1
_CHANNEL_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
)


class Peers:
    """Every call between services may be repeated, so one that gets no decision is."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._channels: dict[str, grpc.aio.Channel] = {}
        self._turns = itertools.count()
        self._closing = Tasks()

    async def call(
        self, service: str, method: str, request: Message, response: type[Response]
    ) -> Response:
        """`method` is such as `EngineService/GetRoom`. Raises Refused."""
        path = f"/roundtrip.v1.{method}"
        return response.FromString(await self.relay(service, path, request.SerializeToString()))

    async def relay(
        self, service: str, path: str, request: bytes, metadata: Metadata = ()
    ) -> bytes:
        """Makes a call without opening its messages. Raises Refused."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + _PATIENCE_S
        turn = next(self._turns)
        while loop.time() < deadline:
            self._close_unused()
            if names := self._roster.names(service):
                send: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]
                send = self._channel(names[turn % len(names)]).unary_unary(path)
                try:
                    return await send(request, timeout=_CALL_S, metadata=metadata)
                except grpc.aio.AioRpcError as error:
                    if (refused := refusal_of(error)).code != REFUSAL_CODE_UNAVAILABLE:
                        raise refused from None
            turn += 1
            await asyncio.sleep(_PAUSE_S)
        raise Refused(REFUSAL_CODE_UNAVAILABLE)

    async def close(self) -> None:
        await self._closing.cancel()
        while self._channels:
            await self._channels.popitem()[1].close()

    def _channel(self, name: str) -> grpc.aio.Channel:
        if name not in self._channels:
            address = self._roster.peers[name].address
            self._channels[name] = grpc.aio.insecure_channel(address, _CHANNEL_OPTIONS)
        return self._channels[name]

    def _close_unused(self) -> None:
        gone = [name for name in self._channels if name not in self._roster.peers]
        for channel in [self._channels.pop(name) for name in gone]:
            # Without a grace period, calls in flight would see their own task cancelled.
            self._closing.spawn(channel.close(_CALL_S))
