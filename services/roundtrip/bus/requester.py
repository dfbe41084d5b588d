"""Requests to JetStream, whose timeouts leave out time for which the event loop was blocked.

Time is counted in rounds of one timer, and a round that runs late is still one round. That also
costs less than the library's call, which gives each request a random inbox and a timer of its own.
"""

import asyncio
import itertools
import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import APIError, NoStreamResponseError
from pydantic_core import from_json

_ROUND_S = 0.25
_LONG_ANSWER_BYTES = 2**18

FAILURES = (nats.errors.Error, TimeoutError, OSError)
"""What a request can fail with."""
Headers = dict[str, str] | None
OnReply = Callable[[bytes | Exception], None]


class Requester:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._inbox = ""
        self._subscribing = asyncio.Lock()
        self._numbers = itertools.count()
        self._awaited: dict[str, tuple[OnReply, int]] = {}
        """By the number that ends its inbox, each with the round in which it times out."""
        self._round = 0
        self._timer: asyncio.TimerHandle | None = None
        self._unsent: list[tuple[str, str, bytes, Headers]] = []
        self._sending: asyncio.Task[None] | None = None

    async def request(
        self, subject: str, data: bytes, timeout_s: float, headers: Headers = None
    ) -> dict[str, Any]:
        """The answer's JSON. Raises what the library's JetStream calls do."""
        if not self._inbox:
            await self._subscribe()
        replied: asyncio.Future[bytes | Exception] = asyncio.get_running_loop().create_future()
        number = self._await(partial(_settle, replied), timeout_s)
        try:
            await self._client.publish(subject, data, self._inbox + number, headers)
            reply = await replied
        finally:
            self._awaited.pop(number, None)
        if isinstance(reply, Exception) or len(reply) < _LONG_ANSWER_BYTES:
            return read_reply(reply)
        # The decoder lets other threads run only while it calls Python, as for each count here.
        return dict(await asyncio.to_thread(json.loads, reply, parse_int=lambda text: int(text)))

    def request_soon(
        self, subject: str, data: bytes, timeout_s: float, headers: Headers, on_reply: OnReply
    ) -> None:
        """Calls back once, later, with what `read_reply` takes.

        The requests of one turn of the event loop share one task, and one write to the socket.
        """
        self._unsent.append((self._await(on_reply, timeout_s), subject, data, headers))
        self._sending = self._sending or asyncio.create_task(self._send())

    def _await(self, on_reply: OnReply, timeout_s: float) -> str:
        number = str(next(self._numbers))
        self._awaited[number] = on_reply, self._round + math.ceil(timeout_s / _ROUND_S)
        self._timer = self._timer or asyncio.get_running_loop().call_later(
            _ROUND_S, self._end_round
        )
        return number

    async def _send(self) -> None:
        try:
            while requests := self._unsent:
                self._unsent = []
                for number, subject, data, headers in requests:
                    try:
                        if not self._inbox:
                            await self._subscribe()
                        if number in self._awaited:
                            await self._client.publish(subject, data, self._inbox + number, headers)
                    except FAILURES as error:
                        self._reply(number, error)
        finally:
            self._sending = None

    async def _subscribe(self) -> None:
        async with self._subscribing:
            if not self._inbox:
                inbox = f"{self._client.new_inbox()}."
                await self._client.subscribe(f"{inbox}*", cb=self._on_message)
                self._inbox = inbox

    async def _on_message(self, message: Msg) -> None:
        self._reply(message.subject.removeprefix(self._inbox), message.data)

    def _reply(self, number: str, reply: bytes | Exception) -> None:
        if awaited := self._awaited.pop(number, None):
            awaited[0](reply)

    def _end_round(self) -> None:
        self._round += 1
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(_ROUND_S, self._end_round) if self._awaited else None
        for number in [key for key, (_, last) in self._awaited.items() if last <= self._round]:
            self._reply(number, TimeoutError())


def read_reply(reply: bytes | Exception) -> dict[str, Any]:
    if isinstance(reply, Exception):
        raise reply
    if not reply:  # The server's way to say that nothing listens on the subject.
        raise NoStreamResponseError
    fields: dict[str, Any] = from_json(reply)
    if "error" in fields:
        raise APIError.from_error(fields["error"])
    return fields


def _settle(future: asyncio.Future[bytes | Exception], reply: bytes | Exception) -> None:
    if not future.done():
        future.set_result(reply)
