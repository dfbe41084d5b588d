"""Runs the protocol on asyncio: keeps one Play stream open, and its token fresh."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import TypeVar

from roundtrip.client.failover import Backoff, Failover
from roundtrip.client.feed import Feed
from roundtrip.client.link import Link, Stream
from roundtrip.client.liveness import Liveness
from roundtrip.client.protocol import ClientProtocol
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse

Found = TypeVar("Found")

_TRANSIENT = (
    codes.REFUSAL_CODE_UNAVAILABLE,
    codes.REFUSAL_CODE_TOO_FAST,
    codes.REFUSAL_CODE_SERVICE_FULL,
)
_PING = PlayRequest(ping=PlayRequest.Ping())
_STABLE_S = 1.0
_SOONEST_RENEWAL_S = 0.25
_MOST_UNSENT = 1024


class ReconnectingStream:
    def __init__(
        self,
        protocol: ClientProtocol,
        gateways: Failover,
        token: Callable[[], str],
        renew_token: Callable[[], Awaitable[None]],
        settled_token: Callable[[], Awaitable[str]],
        on_response: Callable[[PlayResponse], None],
    ) -> None:
        self.feeds: list[Feed] = []
        self.failure: Refused | None = None
        """Why it has ended for good."""
        self._protocol = protocol
        self._gateways = gateways
        self._token = token
        self._renew_token = renew_token
        self._settled_token = settled_token
        self._hello_token = ""
        self._on_response = on_response
        self._changed = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._unsent: asyncio.Queue[PlayRequest] | None = None
        self._welcomed_at = float("-inf")

    async def start(self) -> None:
        if self.failure or not self._tasks:
            await self.stop()
            self.failure = None
            self._tasks = [asyncio.create_task(each) for each in (self._run(), self._renew())]

    async def stop(self) -> None:
        tasks, self._tasks = self._tasks, []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def end(self, refused: Refused | None) -> None:
        self.failure = self.failure or refused or Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        for feed in self.feeds:
            feed.end(refused)
        self._notify()

    def flush(self, *more: PlayRequest) -> None:
        """Sends what the protocol has ready, and `more`, which is lost if the stream is down."""
        if self._unsent is not None:
            try:
                for request in (*self._protocol.requests_to_send(), *more):
                    self._unsent.put_nowait(request)
            except asyncio.QueueFull:
                raise Refused(codes.REFUSAL_CODE_TOO_FAST, limit="unsent") from None

    async def wait_until(self, look: Callable[[], Found | None]) -> Found:
        while not (found := look()):
            if self.failure:
                raise self.failure
            await self._changed.wait()
        return found

    def _dispatch(self, response: PlayResponse) -> None:
        if self._protocol.receive(response):
            self.flush()
            for feed in self.feeds:
                feed.put(response)
            self._on_response(response)
            self._notify()

    def _notify(self) -> None:
        self._changed.set()
        self._changed.clear()

    async def _run(self) -> None:
        loop, backoff = asyncio.get_running_loop(), Backoff()
        try:
            while True:
                link, began = self._gateways.current, loop.time()
                try:
                    await self._run_once(link)
                except Refused as refused:
                    if refused.code == codes.REFUSAL_CODE_TOKEN_EXPIRED:
                        await self._replace_expired_token()
                        await asyncio.sleep(_SOONEST_RENEWAL_S)
                        continue
                    is_bad_token = refused.code == codes.REFUSAL_CODE_BAD_TOKEN
                    if is_bad_token and await self._settled_token() != self._hello_token:
                        continue
                    if refused.code not in _TRANSIENT:
                        raise
                    self._gateways.failed(link)
                    if self._welcomed_at >= began and loop.time() - self._welcomed_at > _STABLE_S:
                        backoff = Backoff()
                    await asyncio.sleep(backoff.after(refused))
        except Refused as refused:
            self.end(refused)
        except Exception as error:
            # A fault in an observer, say. Whoever waits must learn of it.
            failure = Refused(codes.REFUSAL_CODE_UNAVAILABLE)
            failure.__cause__ = error
            self.end(failure)

    async def _replace_expired_token(self) -> None:
        backoff = Backoff()
        while True:
            try:
                return await self._renew_token()
            except Refused as refused:
                if refused.code not in _TRANSIENT:
                    raise
                await asyncio.sleep(backoff.after(refused))

    async def _run_once(self, link: Link) -> None:
        unsent = asyncio.Queue[PlayRequest](_MOST_UNSENT)
        liveness = Liveness(lambda: unsent.put_nowait(_PING) if unsent.empty() else None)
        goodbye = Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        try:
            async with liveness.watch(), contextlib.AsyncExitStack() as cleanup:
                stream = cleanup.enter_context(contextlib.closing(await link.open()))
                await stream.send(self._hello())
                cleanup.callback(asyncio.create_task(_write(stream, unsent)).cancel)
                response = await _receive(stream)
                self._welcomed_at = asyncio.get_running_loop().time()
                self._unsent = unsent
                while True:
                    liveness.heard()
                    if not response.HasField("pong"):
                        self._dispatch(response)
                    response = await _receive(stream)
        except Refused as refused:
            goodbye = refused
            raise
        finally:
            if self._unsent is not None:
                self._unsent = None
                self._dispatch(PlayResponse(goodbye=goodbye.refusal))

    def _hello(self) -> PlayRequest:
        self._hello_token = self._token()
        return self._protocol.hello(self._hello_token, pings=True)

    async def _renew(self) -> None:
        while True:
            left_s = await self.wait_until(lambda: self._protocol.state.welcome.token_valid_seconds)
            await asyncio.sleep(max(left_s / 2, _SOONEST_RENEWAL_S))
            # If this fails, the token lasts a while yet, and its end is reported then.
            with contextlib.suppress(Refused):
                await self._renew_token()
                self.flush(self._hello())


async def _receive(stream: Stream) -> PlayResponse:
    response = await stream.receive()
    if response.HasField("goodbye"):
        raise Refused.of(response.goodbye)
    return response


async def _write(stream: Stream, unsent: asyncio.Queue[PlayRequest]) -> None:
    # The reader learns why a stream has ended.
    with contextlib.suppress(Refused):
        while True:
            await stream.send(await unsent.get())
