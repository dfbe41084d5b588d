"""Periodic cleanup: deletes what players abandoned, and completes what a crash interrupted.

A reservation or a lobby is looked at when it changes, when one of its players comes or goes, and
when the last look found that something would fall due. Every replica looks, so that a new owner
need not start over, and only the owner acts.
"""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, repeat

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking import metrics
from roundtrip.matchmaking.absences import Absences
from roundtrip.matchmaking.deadlines import Deadlines
from roundtrip.matchmaking.index import Index
from roundtrip.matchmaking.keyed_tasks import KeyedTasks
from roundtrip.matchmaking.kv import CachedBucket, Entry
from roundtrip.matchmaking.lobby_timers import LobbyTimers
from roundtrip.matchmaking.notifier import PlaceNotifier
from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.matchmaking.reservations import INTERRUPTED_S, Reserver
from roundtrip.matchmaking.room_lifecycle import RoomLifecycle
from roundtrip.mesh.membership import GATEWAY
from roundtrip.mesh.node import Node
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.settings import Settings
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby

TOMBSTONE_TTL_S = 30.0
"""How long a deleted lobby's code is answered "gone", and watchers have to see the deletion."""
ROOM_CHECK_S = 900.0
"""Outcomes end rooms. This finds one that was lost without an outcome."""
_BLOCKED_S = 1.0
_MOST_ROOM_CHECKS = 16
_MOST_LOOKS = 512
"""In one round, at reservations and at lobbies. The rest wait for the next."""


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
    _absences: Absences
    _timers: LobbyTimers
    _reservations_due: Deadlines = field(default_factory=Deadlines)
    _lobbies_due: Deadlines = field(default_factory=Deadlines)
    _has_just_joined: bool = True

    def __post_init__(self) -> None:
        index, now = self._index, self._node.now
        index.on_reservation = lambda player_id: self._reservations_due.add(player_id, now())
        index.on_lobby = lambda code: self._lobbies_due.add(code, now())
        index.on_presence = self._on_presence

    def run_once(self) -> None:
        self._note_outages()
        now = self._node.now()
        for deadlines, look in (
            (self._reservations_due, self._look_at_reservation),
            (self._lobbies_due, self._look_at_lobby),
        ):
            for key in deadlines.pop_due(now, _MOST_LOOKS):
                deadlines.add(key, max(now, look(key, now)))
        self._check_rooms()
        if any(
            each.has_tombstones(TOMBSTONE_TTL_S) for each in (self._reservations, self._lobbies)
        ):
            self._jobs.start(["/tombstones"], self._drop_tombstones)
        membership = self._node.membership
        owned = membership.owned_by(membership.peers[self._node.name])
        metrics.TICKETS.set(sum(map(self._index.ticket_counts.get, owned, repeat(0))))
        metrics.LOBBIES.set(sum(map(self._index.lobby_counts.get, owned, repeat(0))))

    def on_cut_off(self) -> None:
        self._has_just_joined = True

    def _note_outages(self) -> None:
        membership, index = self._node.membership, self._index
        was_blocked = self._node.lag_s > _BLOCKED_S  # Nobody could have come back meanwhile.
        is_informed = self._presence.is_complete() and self._node.is_heard_by_all(GATEWAY)
        if self._has_just_joined or was_blocked or not is_informed:
            self._absences.restart_all()
        # A gateway may have gone unseen, or be where this replica cannot hear it.
        may_miss_players = (
            self._has_just_joined or not membership.names(GATEWAY) or membership.unheard_gateways()
        )
        if may_miss_players and (index.waiting or index.unseated or index.stages[lobbies.OPEN]):
            self._absences.start_grace()
        self._has_just_joined = False

    def _on_presence(self, key: str, player_id: str) -> None:
        if self._presence.is_connected(player_id):
            self._absences.end(key, player_id)
        deadlines = self._reservations_due if key == player_id else self._lobbies_due
        deadlines.add(key, self._node.now())

    def _look_at_reservation(self, player_id: str, now: float) -> float:
        """Starts the work that is due. Returns when there is, or was, work to do."""
        index, entry = self._index, self._reservations.entries.get(player_id, Entry(player_id))
        work = partial(self._delete_reservation, entry)
        keep_s, waiting = self._settings.keep_ticket_seconds, player_id in index.waiting
        expiries = self._absences.expiries(player_id, [player_id] * waiting, keep_s)
        due_at = expiries.get(player_id, index.expiring.get(player_id, math.inf))
        if player_id in index.unseated:
            due_at = index.unseated[player_id] + INTERRUPTED_S
            work = partial(self._reserver.roll_back, player_id)
        if due_at < now:
            self._start(player_id, work)
        return min(due_at, now + keep_s) if expiries else due_at  # A grace can end early.

    def _look_at_lobby(self, code: str, now: float) -> float:
        """As `_look_at_reservation`."""
        stages = self._index.stages
        if code in stages[lobbies.OPEN]:
            timer = self._timers.next(self._lobbies.entries[code], now)
            if timer.work and timer.due_at < now:
                self._start(code, timer.work)
            return timer.due_at
        self._timers.forget(code)
        due_at = stages[lobbies.STARTING].get(code, math.inf) + INTERRUPTED_S / 3
        if due_at < now:
            self._start(code, partial(self._launch, code))
        return due_at

    def _check_rooms(self) -> None:
        started, now = self._index.stages[lobbies.STARTED], self._node.now()
        for code, since in list(islice(started.items(), _MOST_ROOM_CHECKS)):
            if now - since > ROOM_CHECK_S and (lobby := self._lobbies.peek(code)):
                del started[code]
                started[code] = now
                self._start(code, partial(self._rooms.finish_if_gone, lobby))

    def _start(self, key: str, work: Callable[[], Awaitable[object]]) -> None:
        if self._node.owns(key):
            self._jobs.start([key], work)

    async def _delete_reservation(self, reservation: Entry[Reservation]) -> None:
        try:
            await self._reservations.put(reservation, None)
        except Conflict:
            # Reading it refreshes the cache, in case that missed a write.
            await self._reservations.get(reservation.key)

    async def _launch(self, code: str) -> None:
        entry = await self._lobbies.get(code)
        self._notifier.send(lobbies.humans(entry.value))
        await self._rooms.launch(entry)

    async def _drop_tombstones(self) -> None:
        await self._reservations.drop_tombstones(TOMBSTONE_TTL_S, self._node.owns)
        await self._lobbies.drop_tombstones(TOMBSTONE_TTL_S, self._node.owns)
