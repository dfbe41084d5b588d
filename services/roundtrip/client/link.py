"""The interface of a transport: gRPC, the WebSocket, or a caller's own.

Every failure is a Refused. Its code is UNAVAILABLE if the gateway reached no decision.
"""

from typing import Protocol, TypeVar

from google.protobuf.message import Message

from roundtrip.refusal import Refused
from roundtrip.v1 import gateway_pb2, matchmaking_pb2
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE

Response = TypeVar("Response", bound=Message)

CALL_TIMEOUT_S = 15.0
CLOSED = "the gateway closed a connection"
_PATHS = {
    method.output_type.full_name: f"/{service.full_name}/{method.name}"
    for module in (gateway_pb2, matchmaking_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


class Stream(Protocol):
    """One Play stream. The client never sends twice at once, nor receives twice at once."""

    async def send(self, request: PlayRequest) -> None: ...

    async def receive(self) -> PlayResponse:
        """Raises Refused once the stream has ended."""

    def close(self) -> None: ...


class Link(Protocol):
    """To one gateway."""

    async def call(self, method: str, request: bytes, token: str) -> bytes:
        """`method` is such as `/roundtrip.v1.GatewayService/ListGames`. It has a deadline."""

    async def open(self) -> Stream: ...

    async def close(self) -> None: ...


async def call_once(link: Link, request: Message, response: type[Response], token: str) -> Response:
    path = _PATHS[response.DESCRIPTOR.full_name]
    return response.FromString(await link.call(path, request.SerializeToString(), token))


def unavailable(reason: str) -> Refused:
    """A failure of the connection itself, with the reason as its cause."""
    refused = Refused(REFUSAL_CODE_UNAVAILABLE)
    refused.__cause__ = ConnectionError(reason)
    return refused
