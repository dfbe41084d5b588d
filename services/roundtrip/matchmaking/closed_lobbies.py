"""Remembers why lobbies went, for whoever opens an invitation too late."""

import contextlib
from dataclasses import dataclass
from typing import Literal

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict, StoreFull
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_state_pb2 import ClosedLobby, StoredLobby

KEEP_CLOSED_S = 86_400

Reason = Literal["left", "absent", "ended"]


@dataclass
class ClosedLobbies:
    _bucket: TypedBucket[ClosedLobby]

    async def record(self, lobby: StoredLobby | None, reason: Reason) -> None:
        """Call it before the deletion. If that then fails, the record is never read."""
        # Nobody has the code of a lobby that started at once or never had a player.
        if lobby is None or lobby.instant or not lobbies.humans(lobby):
            return
        with contextlib.suppress(Conflict, StoreFull):
            await self._bucket.put(await self._bucket.get(lobby.code), ClosedLobby(reason=reason))

    async def require_present(self, entry: Entry[StoredLobby]) -> StoredLobby:
        """The entry's lobby. If it has none, raises the refusal that says why."""
        if entry.value and lobbies.humans(entry.value):
            return entry.value
        if closed := (await self._bucket.get(entry.key)).value:
            raise Refused(codes.REFUSAL_CODE_ROOM_GONE, reason=closed.reason)
        existed = entry.revision > 0
        raise Refused(codes.REFUSAL_CODE_ROOM_GONE if existed else codes.REFUSAL_CODE_BAD_CODE)
