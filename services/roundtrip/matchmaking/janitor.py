"""Periodic cleanup: deletes what players abandoned, and completes what a crash interrupted."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking import metrics
from roundtrip.matchmaking.index import Index
from roundtrip.matchmaking.keyed_tasks import KeyedTasks
from roundtrip.matchmaking.kv import CachedBucket, Entry
from roundtrip.matchmaking.notifier import PlaceNotifier
from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.matchmaking.reservations import Reserver
from roundtrip.matchmaking.room_lifecycle import RoomLifecycle
from roundtrip.mesh.node import Node
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.settings import Settings
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby

INTERRUPTED_S = 9.0
"""By now the call that began a change has been answered or given up."""
TOMBSTONE_TTL_S = 30.0
"""How long a deleted lobby's code is answered "gone", and watchers have to see the deletion."""
REFUSAL_TTL_S = 15.0
"""How long a player's place says why their ticket ended."""
ROOM_CHECK_S = 900.0
"""Outcomes end rooms. This finds one that was lost without an outcome."""
_MOST_ROOM_CHECKS = 16
_RECONNECT_GRACE_S = 15.0
"""How long a lost gateway's clients may take to notice and find another."""


@dataclass
class Janitor:
    _node: Node
    _reservations: CachedBucket[Reservation]
    _lobbies: CachedBucket[StoredLobby]
    _index: Index
    _presence: PlayerPresence
    _reserver: Reserver
    _rooms: RoomLifecycle
    _notifier: PlaceNotifier
    _jobs: KeyedTasks
    _settings: Settings
    _absent_since: dict[tuple[str, str], float] = field(default_factory=dict)
    _absent_now: dict[tuple[str, str], float] = field(default_factory=dict)
    _grace_until: float = float("-inf")

    def run_once(self) -> None:
        """One round. Every replica times every absence, so that a new owner need not start over."""
        self._absent_since, self._absent_now = self._absent_now, {}
        self._expire_tickets()
        self._expire_lobbies()
        self._recover_interrupted()
        self._check_rooms()
        self._jobs.start(["/tombstones"], self._drop_tombstones)

    def reset_absences(self) -> None:
        self._absent_now = {}

    def start_grace_period(self) -> None:
        """A gateway is down, so whoever is missing may be reconnecting."""
        self._grace_until = self._node.now() + _RECONNECT_GRACE_S

    def _expire_tickets(self) -> None:
        metrics.TICKETS.set(sum(map(self._node.owns, self._index.waiting)))
        for player_id in self._index.waiting:
            reservation = self._reservations.entries[player_id]
            ticket_id = (reservation.value or Reservation()).ticket.id
            if self._absent_s(ticket_id, player_id) > self._settings.keep_ticket_seconds:
                self._start(player_id, partial(self._delete_reservation, reservation))
        for player_id, since in self._index.refused.items():
            if self._node.now() - since > REFUSAL_TTL_S:
                reservation = self._reservations.entries[player_id]
                self._start(player_id, partial(self._delete_reservation, reservation))

    def _expire_lobbies(self) -> None:
        now = self._node.now()
        unstarted = [*self._index.stages[lobbies.OPEN], *self._index.stages[lobbies.STARTING]]
        metrics.LOBBIES.set(sum(map(self._node.owns, unstarted)))
        for code, since in self._index.stages[lobbies.OPEN].items():
            entry = self._lobbies.entries[code]
            lobby = entry.value or StoredLobby()
            humans = lobbies.humans(lobby)
            gone = self._expired_members(lobby, humans)
            if gone or (not humans and now - since > INTERRUPTED_S):
                for player_id in gone:
                    lobby = lobbies.without(lobby, player_id)
                self._start(code, partial(self._save_lobby, entry, lobby))

    def _expired_members(self, lobby: StoredLobby, humans: list[str]) -> list[str]:
        keep_s = self._settings.keep_public_lobby_seconds
        if lobbies.is_private(lobby):
            keep_s = self._settings.keep_private_lobby_seconds
        gone = [each for each in humans if self._absent_s(lobby.code, each) > keep_s]
        # With nobody connected, nobody needs a seat or a new host: the lobby stays whole.
        if len(gone) < len(humans) and not any(map(self._presence.is_connected, humans)):
            return []
        return gone

    def _recover_interrupted(self) -> None:
        now = self._node.now()
        for player_id, since in self._index.unseated.items():
            if now - since > INTERRUPTED_S:
                self._start(player_id, partial(self._reserver.roll_back, player_id))
        for code, since in self._index.stages[lobbies.STARTING].items():
            if now - since > INTERRUPTED_S / 3:
                self._start(code, partial(self._launch, code))

    def _check_rooms(self) -> None:
        started, now = self._index.stages[lobbies.STARTED], self._node.now()
        for code, since in list(islice(started.items(), _MOST_ROOM_CHECKS)):
            if now - since > ROOM_CHECK_S and (lobby := self._lobbies.peek(code)):
                del started[code]
                started[code] = now
                self._start(code, partial(self._rooms.finish_if_gone, lobby))

    def _absent_s(self, place: str, player_id: str) -> float:
        """An outage of ours restarts every absence."""
        if self._presence.is_connected(player_id) or not self._presence.is_complete():
            return 0
        now = self._node.now()
        since = self._absent_since.get((place, player_id), now)
        self._absent_now[place, player_id] = since
        return now - since if now >= self._grace_until else 0

    def _start(self, key: str, work: Callable[[], Awaitable[object]]) -> None:
        if self._node.owns(key):
            self._jobs.start([key], work)

    async def _delete_reservation(self, reservation: Entry[Reservation]) -> None:
        try:
            await self._reservations.put(reservation, None)
        except Conflict:
            # Reading it refreshes the cache, in case that missed a write.
            await self._reservations.get(reservation.key)

    async def _save_lobby(self, entry: Entry[StoredLobby], lobby: StoredLobby) -> None:
        try:
            await self._reserver.save_lobby(entry, lobby)
        except Conflict:
            await self._lobbies.get(entry.key)

    async def _launch(self, code: str) -> None:
        entry = await self._lobbies.get(code)
        self._notifier.send(lobbies.humans(entry.value))
        await self._rooms.launch(entry)

    async def _drop_tombstones(self) -> None:
        await self._reservations.drop_tombstones(TOMBSTONE_TTL_S, self._node.owns)
        await self._lobbies.drop_tombstones(TOMBSTONE_TTL_S, self._node.owns)
