"""Unary calls to another service, on whichever of its replicas answers."""

import asyncio
import itertools
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from roundtrip.mesh.membership import Membership
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import IMPLICIT_DEFAULTS, as_caller, method_of, path_of, refusal_of
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.bots_pb2 import WeighTradesRequest
from roundtrip.v1.gateway_pb2 import GetReviewRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Player

Response = TypeVar("Response", bound=Message)

CALL_S = 3.0
_RETRY_FOR_S = 5.0
_PAUSE_S = 0.1
_CHANNEL_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
)


class RpcClient:
    """Every call between services may be repeated, so one that fails undecided is retried."""

    def __init__(self, membership: Membership) -> None:
        self._membership = membership
        self._channels: dict[str, grpc.aio.Channel] = {}
        self._turns = itertools.count()
        self._closing = Tasks()

    async def call(
        self, service: str, request: Message, response: type[Response], caller: Player | None = None
    ) -> Response:
        """Calls the method that takes this type of request. Raises Refused."""
        return response.FromString(await self.relay(service, request, caller))

    async def relay(self, service: str, request: Message, caller: Player | None = None) -> bytes:
        """As `call`, without parsing the response."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + _RETRY_FOR_S
        turn = self._first_turn(service, request)
        while loop.time() < deadline:
            self._close_unused()
            if names := self._membership.names(service):
                try:
                    return await self.send(names[turn % len(names)], request, caller)
                except Refused as refused:
                    if refused.code != REFUSAL_CODE_UNAVAILABLE:
                        raise
            turn += 1
            await asyncio.sleep(_PAUSE_S)
        raise Refused(REFUSAL_CODE_UNAVAILABLE)

    async def send(self, name: str, request: Message, caller: Player | None) -> bytes:
        """One attempt, on the replica with this name. Raises Refused."""
        method: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]
        method = self._channel(name).unary_unary(path_of(method_of(type(request))))
        metadata: list[tuple[str, str | bytes]] = [IMPLICIT_DEFAULTS]
        metadata += as_caller(caller) if caller else ()
        try:
            return await method(request.SerializeToString(), timeout=CALL_S, metadata=metadata)
        except grpc.aio.AioRpcError as error:
            raise refusal_of(error) from None

    async def close(self) -> None:
        await self._closing.cancel()
        while self._channels:
            await self._channels.popitem()[1].close()

    def _first_turn(self, service: str, request: Message) -> int:
        """Calls that share one job try the replicas in one order, from the room's owner."""
        if isinstance(request, GetReviewRequest | WeighTradesRequest) and (
            owner := self._membership.owner(service, request.room_id)
        ):
            return self._membership.names(service).index(owner)
        return next(self._turns)

    def _channel(self, name: str) -> grpc.aio.Channel:
        if name not in self._channels:
            address = self._membership.peers[name].address
            self._channels[name] = grpc.aio.insecure_channel(address, _CHANNEL_OPTIONS)
        return self._channels[name]

    def _close_unused(self) -> None:
        gone = [name for name in self._channels if name not in self._membership.peers]
        for channel in [self._channels.pop(name) for name in gone]:
            # Without a grace period, calls in flight would see their own task cancelled.
            self._closing.spawn(channel.close(CALL_S))
