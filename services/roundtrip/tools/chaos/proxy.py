"""TCP proxies on loopback that can delay, hold back or refuse what they carry."""

import asyncio
import contextlib
import signal
from collections import deque
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import cast

import uvloop

from roundtrip.tools.stack.network import LOOPBACK

_MOST_HELD_BYTES = 2**20
"""Past this a proxy stops reading, as a full TCP window would stop the sender."""


@dataclass(frozen=True)
class Condition:
    delay_s: float = 0
    """In each direction."""
    is_silent: bool = False
    """Nothing gets through and nobody is told, as when packets are dropped. It arrives later."""
    is_refused: bool = False
    """Connections are reset, and so are new ones."""


class Proxy:
    def __init__(self, port: int) -> None:
        self.port = port
        """Where it leads."""
        self.condition = Condition()
        self.ends: set[_End] = set()

    async def listen(self) -> int:
        loop = asyncio.get_running_loop()
        self._server = await loop.create_server(lambda: _End(self, None), LOOPBACK, 0)
        return int(self._server.sockets[0].getsockname()[1])

    def close(self) -> None:
        self._server.close()

    def set_condition(self, condition: Condition) -> None:
        self.condition = condition
        for end in list(self.ends):
            if condition.is_refused:
                end.transport.abort()
            else:
                end.forward()


class _End(asyncio.Protocol):
    """One of a connection's two sockets. What it reads is written to the other."""

    def __init__(self, proxy: Proxy, other: "_End | None") -> None:
        self._proxy = proxy
        self._other = other
        self._loop = asyncio.get_running_loop()
        self._held: deque[tuple[float, bytes]] = deque()
        """With when each arrived. An empty one is the end of the stream."""
        self._held_bytes = 0
        self._is_writable = True
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._proxy.ends.add(self)
        if self._other:
            self._other._other = self
            self._other.forward()
        if self._proxy.condition.is_refused:
            self.transport.abort()
        elif not self._other:
            self._dialing = asyncio.create_task(self._dial())

    def data_received(self, data: bytes) -> None:
        self._held.append((self._loop.time(), data))
        self._held_bytes += len(data)
        if self._held_bytes > _MOST_HELD_BYTES and not self.transport.is_closing():
            self.transport.pause_reading()
        self.forward()

    def connection_lost(self, exc: Exception | None) -> None:
        self.resume_writing()
        self.data_received(b"")

    def pause_writing(self) -> None:
        self._is_writable = False

    def resume_writing(self) -> None:
        self._is_writable = True
        if self._other:
            self._other.forward()

    def forward(self) -> None:
        other, condition = self._other, self._proxy.condition
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if not other:
            if self.transport.is_closing() and condition.is_refused:
                self._proxy.ends.discard(self)
            return
        while self._held and other._is_writable and not condition.is_silent:
            if (wait_s := self._held[0][0] + condition.delay_s - self._loop.time()) > 0:
                self._timer = self._loop.call_later(max(wait_s, 0.001), self.forward)
                break
            data = self._held.popleft()[1]
            self._held_bytes -= len(data)
            if not data:
                self._proxy.ends.discard(self)
                other.transport.close()
            elif not other.transport.is_closing():
                other.transport.write(data)
        if self._held_bytes <= _MOST_HELD_BYTES and not self.transport.is_closing():
            self.transport.resume_reading()

    async def _dial(self) -> None:
        proxy = self._proxy
        try:
            await self._loop.create_connection(lambda: _End(proxy, self), LOOPBACK, proxy.port)
        except OSError:
            proxy.ends.discard(self)
            self.transport.abort()


def serve(pipe: Connection) -> None:
    """Until the pipe closes. It answers each request with the port of the proxy concerned.

    A request is the port to which a new proxy is to lead, or a proxy's own port and a Condition.
    """

    async def answer_requests() -> None:
        proxies: dict[int, Proxy] = {}
        while True:
            port, condition = await asyncio.to_thread(pipe.recv)
            if condition:
                proxies[port].set_condition(condition)
            else:
                proxy = Proxy(port)
                port = await proxy.listen()
                proxies[port] = proxy
            pipe.send(port)

    for number in (signal.SIGINT, signal.SIGTERM):  # The stack needs its links in order to stop.
        signal.signal(number, signal.SIG_IGN)
    with contextlib.suppress(EOFError, ConnectionError):
        uvloop.run(answer_requests())
