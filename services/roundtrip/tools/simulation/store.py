"""What JetStream does for the engines.

A call is a request and a reply over the network. So a write can time out and yet be stored, at
once if its reply is lost, and later, or twice, if the request is held up.
"""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.tools.simulation.network import STORE, Network
from roundtrip.tools.simulation.scheduler import Machine, Scheduler
from roundtrip.v1.room_pb2 import Outcome

Result = TypeVar("Result")

_TIMEOUT_S = 2.0


class SimulatedStore:
    def __init__(self, on_append: Callable[[str, bytes], None]) -> None:
        self.records: dict[str, tuple[int, bytes]] = {}
        self.archives: dict[tuple[str, int], bytes] = {}
        self.boards: dict[str, bytes] = {}
        self.outcomes: list[Outcome] = []
        self.is_refusing = False
        """As while it has no leader: every call fails at once."""
        self._on_append = on_append
        self._sequence = 0

    def append(self, room_id: str, record: bytes, after: int) -> int:
        last = self.records.get(room_id)
        if after != (last[0] if last else 0):
            raise Conflict
        self._sequence += 1
        self.records[room_id] = (self._sequence, record)
        self._on_append(room_id, record)
        return self._sequence


class RemoteStore:
    """One engine's Storage."""

    def __init__(
        self, store: SimulatedStore, network: Network, scheduler: Scheduler, machine: Machine
    ):
        self._store = store
        self._network = network
        self._scheduler = scheduler
        self._machine = machine

    async def append(self, room_id: str, record: bytes, after: int) -> int:
        return await self._call(lambda: self._store.append(room_id, record, after))

    async def last(self, room_id: str) -> tuple[int, bytes] | None:
        return await self._call(lambda: self._store.records.get(room_id))

    async def room_ids(self) -> list[str]:
        return await self._call(lambda: list(self._store.records))

    async def purge(self, room_id: str) -> None:
        await self._call(lambda: self._store.records.pop(room_id, None))

    async def put_archive(self, room_id: str, page: int, data: bytes) -> None:
        await self._call(lambda: self._store.archives.update({(room_id, page): data}))

    async def get_archive(self, room_id: str, page: int) -> bytes | None:
        return await self._call(lambda: self._store.archives.get((room_id, page)))

    async def put_board(self, board_hash: str, data: bytes) -> None:
        await self._call(lambda: self._store.boards.update({board_hash: data}))

    async def get_board(self, board_hash: str) -> bytes | None:
        return await self._call(lambda: self._store.boards.get(board_hash))

    async def enqueue_outcome(self, outcome: Outcome) -> None:
        await self._call(lambda: self._store.outcomes.append(outcome))

    async def _call(self, operation: Callable[[], Result]) -> Result:
        reply: asyncio.Future[Result] = self._machine.create_future()
        for delay_s in self._network.delays(self._machine.name, STORE):
            self._scheduler.after(delay_s, self._serve, operation, reply)
        timer = self._machine.call_later(_TIMEOUT_S, _settle, reply, StoreUnavailable("timeout"))
        try:
            return await reply
        finally:
            timer.cancel()

    def _serve(self, operation: Callable[[], object], reply: asyncio.Future[Any]) -> None:
        try:
            result = StoreUnavailable("no leader") if self._store.is_refusing else operation()
        except Conflict:
            result = Conflict()
        for delay_s in self._network.delays(STORE, self._machine.name):
            self._scheduler.after(delay_s, _settle, reply, result, on=self._machine)


def _settle(reply: asyncio.Future[Any], result: object) -> None:
    if reply.done():
        return
    if isinstance(result, Exception):
        reply.set_exception(result)
    else:
        reply.set_result(result)
