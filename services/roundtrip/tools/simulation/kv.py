"""What JetStream does for the matchmakers: buckets that can be watched, and the outcomes' queue."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from roundtrip.bus.kv import Watcher
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.tools.simulation.network import STORE
from roundtrip.tools.simulation.store import StoreLink, settle
from roundtrip.v1.room_pb2 import Outcome

_NOTICE_GAP_S = 1.0
_PAUSE_S = 0.25
_PULL_S = 0.5
_REDELIVER_S = 5


class SimulatedBucket:
    def __init__(self) -> None:
        self.keys: dict[str, tuple[int, bytes]] = {}
        self.watches: list[Callable[[str, int, bytes], None]] = []
        """Each is told of every write."""
        self._revision = 0

    def get(self, key: str) -> tuple[int, bytes]:
        return self.keys.get(key, (0, b""))

    def put(self, key: str, data: bytes, after: int) -> int:
        if self.get(key)[0] != after:
            raise Conflict
        self._revision += 1
        self.keys[key] = self._revision, data
        for watch in list(self.watches):
            watch(key, self._revision, data)
        return self._revision

    def drop(self, revision: int) -> None:
        self.keys = {key: held for key, held in self.keys.items() if held[0] != revision}


class RemoteBucket:
    """One matchmaker's Bucket."""

    def __init__(self, bucket: SimulatedBucket, link: StoreLink) -> None:
        self._bucket = bucket
        self._link = link

    async def get(self, key: str) -> tuple[int, bytes]:
        return await self._link.call(partial(self._bucket.get, key))

    async def put(self, key: str, data: bytes, after: int) -> int:
        return await self._link.call(partial(self._bucket.put, key, data, after))

    async def drop(self, revision: int) -> None:
        await self._link.call(partial(self._bucket.drop, revision))

    async def watch(self, watcher: Watcher) -> None:
        while True:
            watch = _Watch(self._bucket, self._link, watcher)
            try:
                with contextlib.suppress(StoreUnavailable):
                    await self._link.call(watch.open)
                    await watch.gap
            finally:
                watch.close()
            await asyncio.sleep(_PAUSE_S)


class _Watch:
    """Delivers the bucket and then its writes, in order, until one of them is lost."""

    def __init__(self, bucket: SimulatedBucket, link: StoreLink, watcher: Watcher) -> None:
        self.gap: asyncio.Future[None] = link.scheduler.loop.create_future()
        self._bucket = bucket
        self._link = link
        self._watcher = watcher
        self._is_opened = self._is_broken = self._is_closed = False
        self._last_arrives_at = 0.0

    def open(self) -> None:
        if not (self._is_opened or self._is_closed):
            self._is_opened = True
            self._bucket.watches.append(self._on_write)
            self._send(partial(self._watcher.load, dict(self._bucket.keys)))

    def close(self) -> None:
        self._is_closed = True
        if self._is_opened:
            self._bucket.watches.remove(self._on_write)

    def _on_write(self, key: str, revision: int, data: bytes) -> None:
        if not self._is_broken:
            self._send(partial(self._watcher.note, key, revision, data))

    def _send(self, message: Callable[[], None]) -> None:
        scheduler, machine = self._link.scheduler, self._link.machine
        if delays := self._link.network.delays(STORE, machine.name):
            delay_s = max(delays[0], self._last_arrives_at - scheduler.now + 1e-6)
            self._last_arrives_at = scheduler.now + delay_s
            scheduler.after(delay_s, self._deliver, message, on=machine)
        else:
            self._is_broken = True
            scheduler.after(_NOTICE_GAP_S, settle, self.gap, None, on=machine)

    def _deliver(self, message: Callable[[], None]) -> None:
        if not self._is_closed:
            message()


class RemoteOutcomes:
    """One matchmaker's consumer. An outcome comes again until it has been acknowledged."""

    def __init__(self, link: StoreLink) -> None:
        self._link = link
        self._queued = link.store.unacknowledged

    async def consume(
        self, count: Callable[[Outcome], Awaitable[None]], ready: Callable[[], bool]
    ) -> None:
        while True:
            await asyncio.sleep(_PULL_S)
            if self._queued and ready():
                with contextlib.suppress(StoreUnavailable):
                    pulled = await self._link.call(self._pull)
                    await asyncio.gather(*(self._take(index, count) for index in pulled))

    def _pull(self) -> list[int]:
        now = self._link.scheduler.now
        pulled = [index for index, at in self._queued.items() if at <= now]
        self._queued.update(dict.fromkeys(pulled, now + _REDELIVER_S))
        return pulled

    async def _take(self, index: int, count: Callable[[Outcome], Awaitable[None]]) -> None:
        with contextlib.suppress(StoreUnavailable, Refused):
            await count(self._link.store.outcomes[index])
            await self._link.call(lambda: self._queued.pop(index, None))
