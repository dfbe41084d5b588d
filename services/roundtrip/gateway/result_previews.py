"""Looks up the results that the links to reviews and replays tell.

Anybody may ask for any address, so every lookup is optional: whatever is slow, over a limit or
unknown gets no result, and the page is served with its plain preview.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from roundtrip.gateway.admission import Admission, Priority
from roundtrip.gateway.identity_calls import Relay
from roundtrip.gateway.limits import Rate, Source
from roundtrip.gateway.previews import LinkPreview, result_preview
from roundtrip.ids import check_id
from roundtrip.mesh.membership import ENGINE
from roundtrip.refusal import Refused
from roundtrip.runtime import sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.engine_pb2 import FinishedGame, GetRoomRequest, GetRoomResponse

LOOKUP_S = 1.0
LOOKUPS_AT_ONCE = 4
LOOKUPS_PER_SECOND = 20
LOOKUPS_PER_ADDRESS_PER_MINUTE = 120
CACHED_ROOMS = 1024
KEEP_RESULT_S = 300
KEEP_NO_RESULT_S = 2
"""Short, since a link is shared as soon as its game ends."""

_ADDRESS = re.compile(r"/(?:review|replay)/([^/]+)/?")


class _Entry(NamedTuple):
    expires_at: float
    game: FinishedGame | None


class ResultPreviews:
    def __init__(
        self,
        relay: Relay,
        admission: Admission,
        restrictions: Restrictions,
        tasks: Tasks,
        now: Callable[[], float],
    ) -> None:
        self._relay = relay
        self._admission = admission
        self._restrictions = restrictions
        self._tasks = tasks
        self._now = now
        self._overall = Rate("previews", LOOKUPS_PER_SECOND, 1, now)
        self._by_address = Rate("previews", LOOKUPS_PER_ADDRESS_PER_MINUTE, 60, now)
        self._cache: dict[str, _Entry] = {}
        """Oldest first."""
        self._lookups: dict[str, asyncio.Task[None]] = {}

    async def of(self, path: str, source: Source) -> LinkPreview | None:
        if not (found := _ADDRESS.fullmatch(path)):
            return None
        room_id = found[1]
        if not self._cached(room_id):
            with contextlib.suppress(Refused):
                lookup = self._lookups.get(room_id) or self._start_lookup(room_id, source)
                if lookup:
                    await asyncio.shield(lookup)
        if not ((entry := self._cached(room_id)) and entry.game):
            return None
        player_ids = (each.player.id for each in entry.game.plan.occupants)
        return result_preview(entry.game, set(filter(self._is_unnamed, player_ids)))

    def _cached(self, room_id: str) -> _Entry | None:
        entry = self._cache.get(room_id)
        return entry if entry and self._now() < entry.expires_at else None

    def _start_lookup(self, room_id: str, source: Source) -> asyncio.Task[None] | None:
        """Raises Refused."""
        check_id(room_id, "room_id")
        if len(self._lookups) >= LOOKUPS_AT_ONCE or not self._admission.admits(Priority.BROWSING):
            return None
        self._by_address.spend(source, source.address)
        self._overall.spend(source, None)
        self._lookups[room_id] = self._tasks.spawn(self._look_up(room_id))
        return self._lookups[room_id]

    async def _look_up(self, room_id: str) -> None:
        request, response = GetRoomRequest(room_id=room_id, finished=True), GetRoomResponse()
        try:
            with contextlib.suppress(Refused, TimeoutError):
                async with asyncio.timeout(LOOKUP_S):
                    response.ParseFromString(await self._relay(ENGINE, request, None))
        finally:
            del self._lookups[room_id]
        game = response.finished if response.HasField("finished") else None
        self._cache.pop(room_id, None)
        keep_s = KEEP_RESULT_S if game else KEEP_NO_RESULT_S
        self._cache[room_id] = _Entry(self._now() + keep_s, game)
        if len(self._cache) > CACHED_ROOMS:
            del self._cache[next(iter(self._cache))]

    def _is_unnamed(self, player_id: str) -> bool:
        """A rename leaves the old name in earlier games, and a deletion reaches them later."""
        restriction, now_s = self._restrictions.get(player_id), time.time()
        return restriction.HasField("deletion") or any(
            sanctions.find(restriction, kind, now_s) for kind in (sanctions.RENAME, sanctions.BAN)
        )
