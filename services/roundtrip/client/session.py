"""A player's stream: opening it, waiting on it, and keeping its token fresh."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Self, TypeVar

from roundtrip.client.address import DEFAULT_SERVER
from roundtrip.client.calls import Calls
from roundtrip.client.commands import Commands
from roundtrip.client.connection import Connection
from roundtrip.client.feed import Feed
from roundtrip.client.grpc_link import GrpcLink
from roundtrip.client.link import Link, Links
from roundtrip.client.state import State
from roundtrip.refusal import Refused
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOKEN_EXPIRED, REFUSAL_CODE_UNAVAILABLE

Found = TypeVar("Found")
Observer = Callable[[PlayResponse], None]

_SOONEST_RENEWAL_S = 0.25


class Session(Calls):
    def __init__(
        self,
        gateways: str | Sequence[str | Link] = DEFAULT_SERVER,
        *,
        token: str = "",
        nickname: str = "",
        room_id: str = "",
        patience_s: float = 60,
        fresh_token: Callable[[], Awaitable[str]] | None = None,
    ) -> None:
        """
        `gateways` are addresses, in a list or separated by commas. Without a token, connecting
        makes a guest. `room_id` is a room to follow from the start. `fresh_token` renews a token
        that is not a guest's.
        """
        named = gateways.replace(",", " ").split() if isinstance(gateways, str) else gateways
        links = Links([GrpcLink(each) if isinstance(each, str) else each for each in named])
        super().__init__(links, token, patience_s)
        self.state = State(room_id)
        self.observers: list[Observer] = []
        """Each is called with every message, as it arrives and after `state` shows it."""
        self._nickname = nickname
        self._fresh_token = fresh_token
        self._connection = Connection(links, self._hello, self._hear)
        self._commands = Commands(self.state, self._connection.send)
        self._feeds: list[Feed] = []
        self._changed = asyncio.Event()
        self._exchanging = asyncio.Lock()
        self._tasks: list[asyncio.Task[None]] = []
        self._failure: Refused | None = None
        self._asked_for = ""
        """The room that the gateway was last asked to follow."""

    async def __aenter__(self) -> Self:
        try:
            await self.connect()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def connect(self) -> None:
        """Opens the stream, which then reopens itself until `disconnect` or `close`."""
        if not self.token:
            await self.create_guest(self._nickname)
        if self._failure or not self._tasks:
            await self.disconnect()
            self._failure = None
            self._tasks = [asyncio.create_task(each) for each in (self._run(), self._renew())]
        try:
            async with asyncio.timeout(self.patience_s):
                await self.wait_until(lambda: self.state.connected)
        except TimeoutError:
            raise Refused(REFUSAL_CODE_UNAVAILABLE) from None

    async def disconnect(self) -> None:
        """Closes the stream. Calls still work, and unanswered commands wait for `connect`."""
        tasks, self._tasks = self._tasks, []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def close(self) -> None:
        await self.disconnect()
        self._end(None)
        await self._links.close()

    @contextlib.contextmanager
    def listen(self) -> Iterator[Feed]:
        """Every message from now on."""
        feed = Feed()
        if self._failure:
            feed.end(self._failure)
        self._feeds.append(feed)
        try:
            yield feed
        finally:
            self._feeds.remove(feed)

    async def wait_until(self, look: Callable[[], Found | None]) -> Found:
        """What `look` returns once that is true. Raises Refused if the stream ends for good."""
        while not (found := look()):
            if self._failure:
                raise self._failure
            await self._changed.wait()
        return found

    def _hello(self) -> PlayRequest:
        self._asked_for = self.state.room_id
        return PlayRequest(hello=PlayRequest.Hello(token=self.token, room_id=self.state.room_id))

    def _hear(self, message: PlayResponse) -> None:
        if not self.state.hear(message):
            return
        match message.WhichOneof("kind"):
            case "update":
                self._commands.hear_update(message.update)
            case "answer":
                self._commands.hear_answer(message.answer)
            case "goodbye":
                self._commands.lose_stream()
            case "unfollowed":
                self._commands.flush()
            case "welcome":
                self.player = message.welcome.player
                if self._asked_for != self.state.room_id:
                    self._send_follow()
                self._commands.flush()
            # A game that began during an outage is not one that this stream saw start.
            case "place" if self._asked_for and self.state.room_id not in ("", self._asked_for):
                self._send_follow()
        for feed in self._feeds:
            feed.put(message)
        for observer in self.observers:
            observer(message)
        self._notify()

    def _send_follow(self) -> None:
        self._asked_for = self.state.room_id
        self._connection.send(PlayRequest(follow=PlayRequest.Follow(room_id=self.state.room_id)))

    def _notify(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _end(self, refused: Refused | None) -> None:
        self._failure = self._failure or refused or Refused(REFUSAL_CODE_UNAVAILABLE)
        self._commands.fail(self._failure)
        for feed in self._feeds:
            feed.end(refused)
        self._notify()

    async def _run(self) -> None:
        try:
            while True:
                try:
                    await self._connection.run()
                except Refused as refused:
                    if refused.code != REFUSAL_CODE_TOKEN_EXPIRED:
                        raise
                await self._renew_token()
                await asyncio.sleep(_SOONEST_RENEWAL_S)
        except Refused as refused:
            self._end(refused)
        except Exception as error:
            # A fault in an observer, say. Whoever waits must hear of it.
            failure = Refused(REFUSAL_CODE_UNAVAILABLE)
            failure.__cause__ = error
            self._end(failure)

    async def _renew(self) -> None:
        while True:
            left_s = await self.wait_until(lambda: self.state.welcome.token_valid_seconds)
            await asyncio.sleep(max(left_s / 2, _SOONEST_RENEWAL_S))
            # If this fails, the token lasts a while yet, and its end is reported then.
            with contextlib.suppress(Refused):
                await self._renew_token()
                self._connection.send(self._hello())

    async def _renew_token(self) -> None:
        if self._fresh_token:
            self.token = await self._fresh_token()
        else:
            await self.renew_guest()
