"""Accepts TCP connections, a bounded batch for each turn of the event loop.

uvloop accepts one a turn, which starves a returning crowd whenever turns are long. asyncio accepts
a whole backlog, which holds up moves and heartbeats until the crowd is in.
"""

import asyncio
import socket
from collections.abc import Callable

import structlog

log = structlog.get_logger()

ACCEPTS_PER_TURN = 64
_BACKLOG = 16_384
"""The kernel may lower it: on Linux, to net.core.somaxconn."""
_RETRY_S = 1


class Acceptor:
    def __init__(self, host: str, port: int, on_accept: Callable[[socket.socket], None]) -> None:
        """Listens on every address of `host`, or raises OSError."""
        self._on_accept = on_accept
        self._loop = asyncio.get_running_loop()
        found = socket.getaddrinfo(host or None, port, 0, socket.SOCK_STREAM, 0, socket.AI_PASSIVE)
        self.sockets = [
            socket.create_server(address, family=family, backlog=_BACKLOG)
            for family, address in dict.fromkeys((each[0], each[4]) for each in found)
        ]
        for listening in self.sockets:
            listening.setblocking(False)
            self._watch(listening)

    def close(self) -> None:
        while self.sockets:
            with self.sockets.pop() as listening:
                self._loop.remove_reader(listening.fileno())

    def _watch(self, listening: socket.socket) -> None:
        if listening in self.sockets:
            self._loop.add_reader(listening.fileno(), self._accept, listening)

    def _accept(self, listening: socket.socket) -> None:
        for _ in range(ACCEPTS_PER_TURN):
            try:
                accepted, _ = listening.accept()
            except BlockingIOError:
                return
            except ConnectionError:
                continue
            except OSError as error:
                # Out of files, say. The socket stays readable, so trying again at once would spin.
                log.error("connections cannot be accepted", cause=error.strerror)
                self._loop.remove_reader(listening.fileno())
                self._loop.call_later(_RETRY_S, self._watch, listening)
                return
            self._on_accept(accepted)
