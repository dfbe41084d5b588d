"""What JetStream does for the engines.

A call is a request and a reply over the network. So a write can time out and yet be stored, at
once if its reply is lost, and later, or twice, if the request is held up.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar

from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.tools.simulation.network import STORE, Network
from roundtrip.tools.simulation.timeline import Machine, Timeline
from roundtrip.v1.room_pb2 import Outcome

Result = TypeVar("Result")

_TIMEOUT_S = 2.0
_READ_BATCH = 32


class Store:
    def __init__(self, on_append: Callable[[str, bytes], None]) -> None:
        self.logs: dict[str, list[tuple[int, bytes]]] = {}
        self.archives: dict[tuple[str, int], bytes] = {}
        self.boards: dict[str, bytes] = {}
        self.outcomes: list[Outcome] = []
        self.is_refusing = False
        """As while it has no leader: every call fails at once."""
        self._on_append = on_append
        self._sequence = 0

    def append(self, room_id: str, record: bytes, after: int) -> int:
        last = self.last(room_id)
        if after != (last[0] if last else 0):
            raise Conflict
        self._sequence += 1
        self.logs.setdefault(room_id, []).append((self._sequence, record))
        self._on_append(room_id, record)
        return self._sequence

    def last(self, room_id: str) -> tuple[int, bytes] | None:
        return self.logs[room_id][-1] if room_id in self.logs else None

    def following(self, room_id: str, after: int) -> list[tuple[int, bytes]]:
        return [each for each in self.logs.get(room_id, ()) if each[0] > after]

    def purge(self, room_id: str, keep: int) -> None:
        if not keep:
            self.logs.pop(room_id, None)
        elif room_id in self.logs:
            del self.logs[room_id][:-keep]


class RemoteStore:
    """One engine's Storage."""

    def __init__(self, store: Store, network: Network, timeline: Timeline, machine: Machine):
        self._store = store
        self._network = network
        self._timeline = timeline
        self._machine = machine

    async def append(self, room_id: str, record: bytes, after: int) -> int:
        return await self._call(lambda: self._store.append(room_id, record, after))

    async def last(self, room_id: str) -> tuple[int, bytes] | None:
        return await self._call(lambda: self._store.last(room_id))

    async def records(self, room_id: str) -> AsyncIterator[bytes]:
        """In batches, between which the log can be purged."""
        left, after = len(await self._following(room_id, 0)), 0
        while left:
            batch = (await self._following(room_id, after))[: min(left, _READ_BATCH)]
            if not batch:
                raise StoreUnavailable("the log ended early")
            left, after = left - len(batch), batch[-1][0]
            for _, record in batch:
                yield record

    async def room_ids(self) -> list[str]:
        return await self._call(lambda: list(self._store.logs))

    async def purge(self, room_id: str, keep: int) -> None:
        await self._call(lambda: self._store.purge(room_id, keep))

    async def put_archive(self, room_id: str, page: int, data: bytes) -> None:
        await self._call(lambda: self._store.archives.update({(room_id, page): data}))

    async def get_archive(self, room_id: str, page: int) -> bytes | None:
        return await self._call(lambda: self._store.archives.get((room_id, page)))

    async def put_board(self, board_hash: str, data: bytes) -> None:
        await self._call(lambda: self._store.boards.update({board_hash: data}))

    async def get_board(self, board_hash: str) -> bytes | None:
        return await self._call(lambda: self._store.boards.get(board_hash))

    async def hand_over(self, outcome: Outcome) -> None:
        await self._call(lambda: self._store.outcomes.append(outcome))

    async def _following(self, room_id: str, after: int) -> list[tuple[int, bytes]]:
        return await self._call(lambda: self._store.following(room_id, after))

    async def _call(self, operation: Callable[[], Result]) -> Result:
        reply: asyncio.Future[Result] = self._machine.create_future()
        for delay_s in self._network.delays(self._machine.name, STORE):
            self._timeline.after(delay_s, self._serve, operation, reply)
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
            self._timeline.after(delay_s, _settle, reply, result, on=self._machine)


def _settle(reply: asyncio.Future[Any], result: object) -> None:
    if reply.done():
        return
    if isinstance(result, Exception):
        reply.set_exception(result)
    else:
        reply.set_result(result)
