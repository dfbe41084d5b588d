"""Reads the clients' sockets: each as it speaks when all is quiet, and together when busy.

Waking for a command costs as much as handling it, and the command then waits for the next round of
batches anyway. So while a round is being gathered the sockets are read on a tick, and once more
just before it leaves. No move misses its round, and anything else waits one tick at most.
It needs Linux's epoll.
"""

import asyncio
import contextlib
import select
from collections.abc import Callable

from roundtrip.mesh.batcher import Batcher

TICK_S = 0.015
_BUSY_ROUND = 8
"""Messages in the last round. With fewer, a tick would wake the gateway as often as they do."""


class Poller:
    """To a transport it is the event loop, but for having an epoll of its own for reading."""

    def __init__(self, batcher: Batcher) -> None:
        self._loop = asyncio.get_running_loop()
        self._batcher = batcher
        self._sockets, self._gate = select.epoll(), select.epoll()
        # The loop watches the sockets through the gate, which is shut by changing its mask. Adding
        # an epoll to another would have the kernel visit every socket in it, each time.
        self._gate.register(self._sockets, select.EPOLLIN)
        self._readers: dict[int, Callable[[], None]] = {}
        self._tick: asyncio.TimerHandle | None = None
        self._loop.add_reader(self._gate.fileno(), self._read)
        batcher.before_round = self._read_ready

    def __getattr__(self, name: str) -> object:
        return getattr(self._loop, name)

    def add_reader(self, descriptor: int, on_readable: Callable[[], None]) -> None:
        self.remove_reader(descriptor)
        self._sockets.register(descriptor, select.EPOLLIN)
        self._readers[descriptor] = on_readable

    def remove_reader(self, descriptor: int) -> None:
        if self._readers.pop(descriptor, None):
            with contextlib.suppress(OSError):  # A socket that is closed has left already.
                self._sockets.unregister(descriptor)

    def _read(self) -> None:
        has_read, batcher = self._read_ready(), self._batcher
        wait_s = min(TICK_S, batcher.until_next_round_s())
        if has_read and wait_s and batcher.last_round_size >= _BUSY_ROUND:
            if not self._tick:
                self._gate.modify(self._sockets, 0)
            self._tick = self._loop.call_later(wait_s, self._read)
        elif self._tick:
            self._tick = None
            self._gate.modify(self._sockets, select.EPOLLIN)

    def _read_ready(self) -> bool:
        """Whether there was anything."""
        ready = self._sockets.poll(0, len(self._readers) or 1)
        for descriptor, _ in ready:
            if on_readable := self._readers.get(descriptor):
                try:
                    on_readable()
                except Exception as error:  # As the loop does, so that the others are still read.
                    failure = {"message": "a socket's reader failed", "exception": error}
                    self._loop.call_exception_handler(failure)
        return bool(ready)
