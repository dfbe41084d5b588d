"""How far the listed games have got.

However many ask for the list, a replica reads each listed room once in `_FRESH_S`, a few at a time.
"""

import asyncio
import contextlib
from collections.abc import Callable

from roundtrip.matchmaking.room_lifecycle import EngineClient
from roundtrip.refusal import Refused
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.matchmaking_pb2 import ListTablesResponse

_FRESH_S = 10.0
_WAIT_S = 0.5
"""After this the list goes out with what is known."""
_READS_AT_ONCE = 4

Progress = ListTablesResponse.Progress


class ProgressCache:
    def __init__(self, engine: EngineClient, tasks: Tasks, now: Callable[[], float]) -> None:
        self._engine = engine
        self._tasks = tasks
        self._now = now
        self._known: dict[str, tuple[float, Progress | None]] = {}
        """By room: when it was read, and what was found."""
        self._refresh: asyncio.Task[None] | None = None
        self._reading = asyncio.Semaphore(_READS_AT_ONCE)

    async def add_to(self, listing: ListTablesResponse) -> ListTablesResponse:
        if self._refresh is None or self._refresh.done():
            never = (float("-inf"), None)
            self._known = {it.room_id: self._known.get(it.room_id, never) for it in listing.games}
            stale = [room for room, (at, _) in self._known.items() if self._now() - at > _FRESH_S]
            self._refresh = self._tasks.spawn(self._read_all(stale)) if stale else None
        if self._refresh:
            await asyncio.wait([self._refresh], timeout=_WAIT_S)
        for game in listing.games:
            if progress := self._known.get(game.room_id, (0, None))[1]:
                game.progress.CopyFrom(progress)
        return listing

    async def _read_all(self, room_ids: list[str]) -> None:
        await asyncio.gather(*map(self._read, room_ids))

    async def _read(self, room_id: str) -> None:
        _, progress = self._known[room_id]
        async with self._reading:
            with contextlib.suppress(Refused):
                if room := await self._engine.get_room(room_id, ""):
                    table = room.table
                    progress = Progress(
                        phase=table.phase,
                        round=table.round,
                        time_ms=table.time_ms,
                        last_round_ms=table.setup.last_round_ms,
                    )
        self._known[room_id] = (self._now(), progress)
