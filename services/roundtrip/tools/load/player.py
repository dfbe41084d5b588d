"""A guest of the load test: its connection, and the latest that it has heard."""

from collections import deque
from typing import Protocol, TypeVar

from google.protobuf.message import Message

from roundtrip.refusal import Refused
from roundtrip.tools.load.lines import Line, LineDown, open_line
from roundtrip.tools.load.load import Target, Transport
from roundtrip.v1.gateway_pb2 import (
    CreateGuestRequest,
    CreateGuestResponse,
    PlayRequest,
    PlayResponse,
)
from roundtrip.v1.table_pb2 import Answer, Update

Response = TypeVar("Response", bound=Message)

_CHAT_LINES_KEPT = 64
"""More than the earlier lines that a new stream is sent, which may come after the latest."""


class Company(Protocol):
    """The room, as its players see it."""

    def notice(self) -> None:
        """A player has heard something."""

    def fail(self, error: Exception) -> None: ...

    def count_error(self, cause: str) -> None:
        """For a fault that the game outlives."""


class Player:
    def __init__(self, transport: Transport, target: Target, company: Company) -> None:
        self.update = Update()
        self.number = 0
        """Of `update`, and quicker to read."""
        self.answer: Answer | None = None
        self.chat_line_ids: deque[str] = deque(maxlen=_CHAT_LINES_KEPT)
        self.time_scale = 1.0
        self._transport = transport
        self._target = target
        self._company = company
        self._token = ""
        self._line: Line | None = None

    async def connect(self) -> None:
        self._line = await open_line(self._transport, self._target, self)
        if not self._token:
            guest = await self.call("GatewayService", CreateGuestRequest(), CreateGuestResponse)
            self._token = guest.token

    async def greet(self, room_id: str) -> None:
        await self.send(PlayRequest(hello=PlayRequest.Hello(token=self._token, room_id=room_id)))

    async def disconnect(self) -> None:
        line, self._line = self._line, None
        self.update, self.number = Update(), 0
        if line:
            await line.close()

    async def call(self, service: str, request: Message, response: type[Response]) -> Response:
        assert self._line
        method = f"/roundtrip.v1.{service}/{request.DESCRIPTOR.name.removesuffix('Request')}"
        data = await self._line.call(method, request.SerializeToString(), self._token)
        return response.FromString(data)

    async def send(self, request: PlayRequest) -> None:
        assert self._line
        await self._line.send(request)

    def hear(self, response: PlayResponse) -> None:
        match response.WhichOneof("kind"):
            case "update":
                self.update = response.update
                self.number = self.update.number
            case "answer":
                self.answer = response.answer
            case "welcome":
                self.time_scale = response.welcome.time_scale
            case "chat":
                self.chat_line_ids.extend(line.say.id for line in response.chat.lines)
            case "stalled":
                self._company.count_error("a room was out of reach")
            case "unfollowed":
                self.fail(Refused.of(response.unfollowed.refusal))
            case "refusal":
                self.fail(Refused.of(response.refusal))
            case "goodbye":
                self.fail(LineDown(f"the gateway said goodbye: {Refused.of(response.goodbye)}"))
        self._company.notice()

    def fail(self, error: Exception) -> None:
        self._company.fail(error)
