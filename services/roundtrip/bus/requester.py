"""Requests to JetStream, whose timeouts leave out time for which the event loop was blocked.

Time is counted in rounds of one timer, and a round that runs late is still one round. That also
costs less than the library's call, which gives each request a random inbox and a timer of its own.
"""

import asyncio
import itertools
import json
import math
from typing import Any

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import APIError, NoStreamResponseError

_ROUND_S = 0.25
_LONG_ANSWER_BYTES = 2**18


class Requester:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._inbox = ""
        self._subscribing = asyncio.Lock()
        self._numbers = itertools.count()
        self._awaited: dict[str, tuple[asyncio.Future[bytes | None], int]] = {}
        """By inbox, each with the round in which it times out."""
        self._round = 0
        self._timer: asyncio.TimerHandle | None = None

    async def request(
        self, subject: str, data: bytes, timeout_s: float, headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        """The answer's JSON. Raises what the library's JetStream calls do."""
        if not self._inbox:
            await self._subscribe()
        loop, inbox = asyncio.get_running_loop(), f"{self._inbox}.{next(self._numbers)}"
        answered: asyncio.Future[bytes | None] = loop.create_future()
        self._awaited[inbox] = answered, self._round + math.ceil(timeout_s / _ROUND_S)
        self._timer = self._timer or loop.call_later(_ROUND_S, self._end_round)
        try:
            await self._client.publish(subject, data, inbox, headers)
            answer = await answered
        finally:
            del self._awaited[inbox]
        if answer is None:
            raise TimeoutError
        if not answer:  # The server's way to say that nothing listens on the subject.
            raise NoStreamResponseError
        if len(answer) < _LONG_ANSWER_BYTES:
            fields: dict[str, Any] = json.loads(answer.decode())
        else:
            # The decoder lets other threads run only while it calls Python, as for each count here.
            decoded = await asyncio.to_thread(json.loads, answer, parse_int=lambda text: int(text))
            fields = dict(decoded)
        if "error" in fields:
            raise APIError.from_error(fields["error"])
        return fields

    async def _subscribe(self) -> None:
        async with self._subscribing:
            if not self._inbox:
                inbox = self._client.new_inbox()
                await self._client.subscribe(f"{inbox}.*", cb=self._on_reply)
                self._inbox = inbox

    async def _on_reply(self, message: Msg) -> None:
        if (awaited := self._awaited.get(message.subject)) and not awaited[0].done():
            awaited[0].set_result(message.data)

    def _end_round(self) -> None:
        self._round += 1
        for answered, last_round in self._awaited.values():
            if last_round <= self._round and not answered.done():
                answered.set_result(None)
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(_ROUND_S, self._end_round) if self._awaited else None
