"""Keeps one Play stream open, on whichever gateway answers."""

import asyncio
import contextlib
from collections.abc import Callable

from roundtrip.client.backoff import pauses
from roundtrip.client.link import Link, Links, Stream
from roundtrip.refusal import Refused
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.refusal_pb2 import (
    REFUSAL_CODE_SERVICE_FULL,
    REFUSAL_CODE_TOO_FAST,
    REFUSAL_CODE_UNAVAILABLE,
)

_PASSING = (REFUSAL_CODE_UNAVAILABLE, REFUSAL_CODE_TOO_FAST, REFUSAL_CODE_SERVICE_FULL)
_WELCOME_S = 6.0
_STEADY_S = 1.0
_MOST_UNSENT = 1024


class Connection:
    def __init__(
        self, links: Links, hello: Callable[[], PlayRequest], hear: Callable[[PlayResponse], None]
    ) -> None:
        self._links = links
        self._hello = hello
        self._hear = hear
        self._unsent: asyncio.Queue[PlayRequest] | None = None

    def send(self, request: PlayRequest) -> None:
        """At most once: what matters is sent again after the next welcome."""
        if self._unsent is not None:
            try:
                self._unsent.put_nowait(request)
            except asyncio.QueueFull:
                raise Refused(REFUSAL_CODE_TOO_FAST, limit="unsent") from None

    async def run(self) -> None:
        """Ends only by raising a refusal that another attempt would get too."""
        loop = asyncio.get_running_loop()
        waits = pauses()
        while True:
            link, began = self._links.current, loop.time()
            try:
                await self._converse(link)
            except Refused as refused:
                if refused.code not in _PASSING:
                    raise
            self._links.failed(link)
            if loop.time() - began > _STEADY_S:
                waits = pauses()
            await asyncio.sleep(next(waits))

    async def _converse(self, link: Link) -> None:
        with contextlib.ExitStack() as cleanup:
            unsent: asyncio.Queue[PlayRequest] = asyncio.Queue(_MOST_UNSENT)
            try:
                async with asyncio.timeout(_WELCOME_S):
                    stream = cleanup.enter_context(contextlib.closing(await link.open()))
                    await stream.send(self._hello())
                    message = await _receive(stream)
            except TimeoutError:
                raise Refused(REFUSAL_CODE_UNAVAILABLE) from None
            cleanup.callback(asyncio.create_task(_write(stream, unsent)).cancel)
            farewell = Refused(REFUSAL_CODE_UNAVAILABLE)
            self._unsent = unsent
            try:
                while True:
                    self._hear(message)
                    message = await _receive(stream)
            except Refused as refused:
                farewell = refused
                raise
            finally:
                self._unsent = None
                self._hear(PlayResponse(goodbye=farewell.refusal))


async def _receive(stream: Stream) -> PlayResponse:
    message = await stream.receive()
    if message.HasField("goodbye"):
        raise Refused.of(message.goodbye)
    return message


async def _write(stream: Stream, unsent: asyncio.Queue[PlayRequest]) -> None:
    # The reader learns why a stream has ended.
    with contextlib.suppress(Refused):
        while True:
            await stream.send(await unsent.get())
