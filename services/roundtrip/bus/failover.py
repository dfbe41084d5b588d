"""A NATS client that leaves a frozen server promptly, and stays with one that is only slow.

It replaces private methods of nats-py, whose own pings wait behind unsent writes, and which closes
a connection by waiting for the frozen server to read them.
"""

import asyncio
import contextlib

import nats.errors
from nats.aio.client import PING_PROTO, Client, Srv
from nats.aio.transport import TcpTransport

# Time is counted in rounds, so that a blocked event loop is not held against the server.
_ROUND_S = 0.25
_PING_AFTER = 2
_PROBE_AFTER = 3
_LEAVE_AFTER = 6
"""Silent rounds, after which a server is left for one that answers."""
_GIVE_UP_AFTER = 40
"""Rounds with no pong, after which a connection is made afresh whatever else is heard."""
_PROBE_S = 1.0
_CLOSE_S = 1.0


class FailoverClient(Client):
    _answering: Srv | None = None

    async def close(self) -> None:
        timer = asyncio.get_running_loop().call_later(_CLOSE_S, self._abort)
        try:
            await super().close()
        finally:
            timer.cancel()

    async def _ping_interval(self) -> None:
        """The library runs this for as long as a connection lasts."""
        self._answering = None
        while await self._is_answered():  # noqa: ASYNC110
            await asyncio.sleep(_PING_AFTER * _ROUND_S)
        await self._error_cb(nats.errors.StaleConnectionError())
        await self.force_reconnect()

    async def _is_answered(self) -> bool:
        assert self._transport
        pong = asyncio.get_running_loop().create_future()
        self._pongs.append(pong)
        with contextlib.suppress(RuntimeError):  # It has just closed, which the reader will see.
            self._transport.write(PING_PROTO)
        heard, silent = self.stats["in_msgs"], 0
        probes: list[asyncio.Task[None]] = []
        try:
            for _ in range(_GIVE_UP_AFTER):
                await asyncio.wait([pong], timeout=_ROUND_S)
                if pong.done():
                    return True
                # A pong can be far behind in a busy connection, so any message is a sign of life.
                silent = silent + 1 if heard == self.stats["in_msgs"] else 0
                heard = self.stats["in_msgs"]
                if silent < _PROBE_AFTER:
                    self._answering = None
                elif self._answering:
                    if silent >= _LEAVE_AFTER:
                        return False
                elif all(probe.done() for probe in probes):
                    probes = [asyncio.create_task(self._probe(each)) for each in self._server_pool]
            return False
        finally:
            for probe in probes:
                probe.cancel()

    async def _probe(self, server: Srv) -> None:
        """A server greets each new connection, before any TLS or password."""
        with contextlib.suppress(OSError):
            async with asyncio.timeout(_PROBE_S):
                reader, writer = await asyncio.open_connection(server.uri.hostname, server.uri.port)
                try:
                    is_greeted = (await reader.read(4)) == b"INFO"
                finally:
                    writer.close()
            if is_greeted and server is self._current_server:
                # If it has only just woken, its pong is on the way.
                await asyncio.sleep(2 * _ROUND_S)
            if is_greeted:
                self._answering = self._answering or server

    async def _attempt_reconnect(self) -> None:
        self._abort()
        await super()._attempt_reconnect()

    async def _select_next_server(self) -> None:
        first, self._answering = self._answering, None
        self._server_pool.sort(key=lambda server: server is not first)
        await super()._select_next_server()

    async def _connect_to_server(self, s: Srv) -> None:
        self._abort()
        await super()._connect_to_server(s)

    def _abort(self) -> None:
        if isinstance(self._transport, TcpTransport) and (writer := self._transport._io_writer):
            writer.transport.abort()
