"""Stores messages in JetStream, at less cost than the library's own call.

This is the one request that every move makes. The library gives each a random inbox, a task's worth
of waiting and a dataclass for the answer. Here it is a numbered inbox, a future and a timer.
"""

import asyncio
import itertools
import json

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import APIError, NoStreamResponseError


class Appender:
    def __init__(self, client: Client, timeout_s: float) -> None:
        self._client = client
        self._timeout_s = timeout_s
        self._inbox = ""
        self._subscribing = asyncio.Lock()
        self._numbers = itertools.count()
        self._awaited: dict[str, asyncio.Future[bytes | None]] = {}

    async def append(self, subject: str, data: bytes, headers: dict[str, str] | None) -> int:
        """The message's sequence. Raises what `JetStreamContext.publish` does."""
        if not self._inbox:
            await self._subscribe()
        loop, inbox = asyncio.get_running_loop(), f"{self._inbox}.{next(self._numbers)}"
        answered = self._awaited[inbox] = loop.create_future()
        timer = loop.call_later(self._timeout_s, self._resolve, inbox, None)
        try:
            await self._client.publish(subject, data, inbox, headers)
            answer = await answered
        finally:
            timer.cancel()
            del self._awaited[inbox]
        if answer is None:
            raise TimeoutError
        if not answer:  # The server's way to say that nothing listens on the subject.
            raise NoStreamResponseError
        ack = json.loads(answer.decode())
        if "error" in ack:
            raise APIError.from_error(ack["error"])
        return int(ack["seq"])

    async def _subscribe(self) -> None:
        async with self._subscribing:
            if not self._inbox:
                inbox = self._client.new_inbox()
                await self._client.subscribe(f"{inbox}.*", cb=self._on_reply)
                self._inbox = inbox

    async def _on_reply(self, message: Msg) -> None:
        self._resolve(message.subject, message.data)

    def _resolve(self, inbox: str, answer: bytes | None) -> None:
        answered = self._awaited.get(inbox)
        if answered and not answered.done():
            answered.set_result(answer)
