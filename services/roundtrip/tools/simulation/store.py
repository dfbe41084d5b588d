"""What JetStream does for the engines, and how any replica calls it.

A call is a request and a reply over the network. So a write can time out and yet be stored, at
once if its reply is lost, and later, or twice, if the request is held up.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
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
        """All that were ever queued."""
        self.unacknowledged: dict[int, float] = {}
        """For each outcome that is still queued, by its index, when it can be delivered."""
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

    def enqueue(self, outcome: Outcome) -> None:
        self.unacknowledged[len(self.outcomes)] = 0
        self.outcomes.append(outcome)


@dataclass(frozen=True)
class StoreLink:
    """One replica's way to the store."""

    store: SimulatedStore
    network: Network
    scheduler: Scheduler
    machine: Machine

    async def call(self, operation: Callable[[], Result]) -> Result:
        return await self.start(operation)

    def start(self, operation: Callable[[], Result]) -> asyncio.Future[Result]:
        reply: asyncio.Future[Result] = self.scheduler.loop.create_future()
        for delay_s in self.network.delays(self.machine.name, STORE):
            self.scheduler.after(delay_s, self._serve, operation, reply)
        timer = self.scheduler.after(_TIMEOUT_S, _time_out, reply, on=self.machine)
        reply.add_done_callback(lambda _: timer.cancel())
        return reply

    def _serve(self, operation: Callable[[], object], reply: asyncio.Future[Any]) -> None:
        try:
            result = StoreUnavailable("no leader") if self.store.is_refusing else operation()
        except Conflict:
            result = Conflict()
        for delay_s in self.network.delays(STORE, self.machine.name):
            self.scheduler.after(delay_s, settle, reply, result, on=self.machine)


class RemoteStore:
    """One engine's Storage."""

    def __init__(self, link: StoreLink) -> None:
        self._link = link
        self._store = link.store

    async def append(self, room_id: str, record: bytes, after: int) -> int:
        return await self._link.call(lambda: self._store.append(room_id, record, after))

    def append_soon(
        self, room_id: str, record: bytes, after: int, on_done: Callable[[int | Exception], None]
    ) -> None:
        def call_back(reply: asyncio.Future[int]) -> None:
            error = reply.exception()
            on_done(error if isinstance(error, Exception) else reply.result())

        reply = self._link.start(lambda: self._store.append(room_id, record, after))
        reply.add_done_callback(call_back)

    async def last(self, room_id: str) -> tuple[int, bytes] | None:
        return await self._link.call(lambda: self._store.records.get(room_id))

    async def room_ids(self) -> list[str]:
        return await self._link.call(lambda: list(self._store.records))

    async def purge(self, room_id: str) -> None:
        await self._link.call(lambda: self._store.records.pop(room_id, None))

    async def put_archive(self, room_id: str, page: int, data: bytes) -> None:
        await self._link.call(lambda: self._store.archives.update({(room_id, page): data}))

    async def get_archive(self, room_id: str, page: int) -> bytes | None:
        return await self._link.call(lambda: self._store.archives.get((room_id, page)))

    async def put_board(self, board_hash: str, data: bytes) -> None:
        await self._link.call(lambda: self._store.boards.update({board_hash: data}))

    async def get_board(self, board_hash: str) -> bytes | None:
        return await self._link.call(lambda: self._store.boards.get(board_hash))

    async def enqueue_outcome(self, outcome: Outcome) -> None:
        await self._link.call(lambda: self._store.enqueue(outcome))


def _time_out(reply: asyncio.Future[Any]) -> None:
    settle(reply, StoreUnavailable("timeout"))


def settle(reply: asyncio.Future[Any], result: object) -> None:
    if reply.done():
        return
    if isinstance(result, Exception):
        reply.set_exception(result)
    else:
        reply.set_result(result)
