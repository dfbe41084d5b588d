"""A stack's network, with a proxy on each link from a process to a NATS node.

The proxies have a process of their own, so that busy clients do not delay them.
"""

import contextlib
import multiprocessing
import threading
from collections.abc import Collection, Iterator
from typing import Self

from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.chaos import proxy
from roundtrip.tools.chaos.proxy import Condition
from roundtrip.tools.stack.network import LOOPBACK


class Network:
    """A context manager. Give its `via` to the stack. Processes go by their roles' names."""

    def __init__(self) -> None:
        self._ports: dict[tuple[str, str], int] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=proxy.serve, args=[theirs])
        self._process.start()
        theirs.close()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def via(self, source: str, node: str, address: str) -> str:
        port = self._ports[source, node] = self._ask(int(address.rpartition(":")[2]), None)
        return f"{LOOPBACK}:{port}"

    @contextlib.contextmanager
    def impaired(self, name: str, peers: Collection[str], condition: Condition) -> Iterator[None]:
        """For the block, the links between a process and these, whichever end made them."""
        ports = [
            port
            for (source, node), port in self._ports.items()
            if (source == name and node in peers) or (node == name and source in peers)
        ]
        assert ports, f"{name} has no link to {peers}"
        try:
            for port in ports:
                self._ask(port, condition)
            yield
        finally:
            for port in ports:
                self._ask(port, Condition())

    def _ask(self, port: int, condition: Condition | None) -> int:
        try:
            with self._lock:
                self._pipe.send((port, condition))
                return int(self._pipe.recv())
        except (EOFError, OSError):
            raise CannotRun("The process of the proxies has failed.") from None
