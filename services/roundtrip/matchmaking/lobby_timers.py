"""What falls due in an open lobby, so that nobody in it waits long on an absent or idle player."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.absences import Absences
from roundtrip.matchmaking.index import Index
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.matchmaking.reservations import INTERRUPTED_S, Reserver
from roundtrip.matchmaking.room_lifecycle import EngineClient, RoomLifecycle
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.settings import Settings
from roundtrip.v1.matchmaking_state_pb2 import StoredLobby

_LONE_HOST_FACTOR = 3
"""A phone drops its connection while the link is being sent, and nobody is waiting yet."""
_BUSY_HOST_FACTOR = 2.5
"""A host who keeps changing the lobby has at most this many times as long as an idle one."""


class Timer(NamedTuple):
    due_at: float
    work: Callable[[], Awaitable[object]] | None = None


@dataclass
class _Seen:
    """What this replica has seen of a lobby, by its own time."""

    attended_at: float = math.inf
    """Since when somebody has been connected."""
    timed_host: str = ""
    """The host, while they have company that must not be kept waiting."""
    timed_since: float = 0
    host_changes: int = 0
    host_changed_at: float = 0

    def note_host(self, lobby: StoredLobby, now: float) -> None:
        has_company = len(lobbies.humans(lobby)) > 1
        is_timed = has_company and (lobby.rematch_of or not lobbies.is_private(lobby))
        if (host := lobbies.host_of(lobby) if is_timed else "") != self.timed_host:
            self.timed_host, self.timed_since = host, now
        if lobby.host_changes != self.host_changes:
            self.host_changes, self.host_changed_at = lobby.host_changes, now

    def host_due_at(self, idle_s: float) -> float:
        since = max(self.timed_since, self.attended_at)
        return min(max(since, self.host_changed_at) + idle_s, since + idle_s * _BUSY_HOST_FACTOR)


@dataclass
class LobbyTimers:
    _lobbies: TypedBucket[StoredLobby]
    _index: Index
    _absences: Absences
    _reserver: Reserver
    _rooms: RoomLifecycle
    _engine: EngineClient
    _settings: Settings
    _is_in_maintenance: Callable[[], bool]
    _seen: dict[str, _Seen] = field(default_factory=dict)

    def forget(self, code: str) -> None:
        self._absences.forget(code)
        self._seen.pop(code, None)

    def next(self, entry: Entry[StoredLobby], now: float) -> Timer:
        """The earliest. One without work only asks for another look."""
        code, lobby = entry.key, entry.value or StoredLobby()
        humans, host_s = lobbies.humans(lobby), self._settings.keep_host_seconds
        if not humans:
            due_at = self._index.stages[lobbies.OPEN][code] + INTERRUPTED_S
            return Timer(due_at, partial(self._save, entry, lobby))
        gone_at = self._absences.expiries(code, humans, host_s)
        seen = self._seen.setdefault(code, _Seen())
        seen.note_host(lobby, now)
        is_attended = len(gone_at) < len(humans)
        seen.attended_at = min(seen.attended_at, now) if is_attended else math.inf

        # A grace can end early, and a member whose reservation was damaged comes and goes unseen.
        timers = [Timer(now + (host_s if gone_at else self._settings.keep_public_lobby_seconds))]
        if is_attended:
            self._index.set_listed(code, is_attended=True)
            timers += self._while_attended(entry, lobby, gone_at, seen)
        else:
            timers += self._while_unattended(entry, lobby, max(gone_at.values()), now)
        if queued := [each.player_id for each in lobbies.queued(lobby)]:
            since = min(self._index.waiting_since.get(player_id, now) for player_id in queued)
            keep = partial(self._keep_promise, entry, lobby, is_anybody_absent=bool(gone_at))
            timers.append(Timer(since + self._settings.queue_bots_after_seconds, keep))
        return min(timers, key=lambda timer: timer.due_at)

    def _while_attended(
        self, entry: Entry[StoredLobby], lobby: StoredLobby, gone_at: dict[str, float], seen: _Seen
    ) -> list[Timer]:
        """An absence counts from when somebody was there to be kept waiting by it."""
        settings, humans, host = self._settings, lobbies.humans(lobby), lobbies.host_of(lobby)
        keep_s, timers = self._keep_s(lobby), []
        earliest = seen.attended_at + min(keep_s, settings.keep_public_lobby_seconds)
        for player_id, at in self._absences.expiries(entry.key, humans, keep_s).items():
            rest = lobbies.without(lobby, player_id)
            timers.append(Timer(max(at, earliest), partial(self._save, entry, rest)))
        after = humans.index(host)
        heirs = (each for each in humans[after + 1 :] + humans[:after] if each not in gone_at)
        if heir := next(heirs, ""):
            pass_on = partial(self._save, entry, lobbies.with_host(lobby, heir))
            if host in gone_at:
                due_at = max(gone_at[host], seen.attended_at + settings.keep_host_seconds)
                timers.append(Timer(due_at, pass_on))
            elif seen.timed_host:
                timers.append(Timer(seen.host_due_at(settings.keep_idle_host_seconds), pass_on))
        return timers

    def _while_unattended(
        self, entry: Entry[StoredLobby], lobby: StoredLobby, gone_at: float, now: float
    ) -> list[Timer]:
        """Its offers to play lapse. Nobody needs a seat or a new host, so it stays whole."""
        humans, keep_s = lobbies.humans(lobby), self._keep_s(lobby)
        if len(humans) == 1 and not lobbies.is_private(lobby):
            keep_s *= _LONE_HOST_FACTOR
        closes_at = max(self._absences.expiries(entry.key, humans, keep_s).values())
        timers = [Timer(closes_at, partial(self._save, entry, StoredLobby()))]
        if lobby.invited:
            lapsed = lobbies.without_invitations(lobby)
            timers.append(Timer(gone_at, partial(self._save, entry, lapsed)))
        if gone_at < now:
            self._index.set_listed(entry.key, is_attended=False)
        else:
            timers.append(Timer(gone_at))
        return timers

    def _keep_s(self, lobby: StoredLobby) -> float:
        if lobbies.is_private(lobby):
            return self._settings.keep_private_lobby_seconds
        return self._settings.keep_public_lobby_seconds

    async def _keep_promise(
        self, entry: Entry[StoredLobby], lobby: StoredLobby, *, is_anybody_absent: bool
    ) -> None:
        """Starts the game for the lobby's tickets, or else puts them back in the queue."""
        queued = lobbies.queued(lobby)
        lacks_humans = lobbies.empty_seats(lobby) and any(each.humans_only for each in queued)
        if is_anybody_absent or lacks_humans or self._is_in_maintenance():
            await self._requeue(entry)
            return
        starting = lobbies.starting(lobby, await self._engine.game(lobby.rules.game))
        try:
            await self._rooms.launch(await self._save(entry, starting))
        except Refused:
            await self._requeue(await self._lobbies.get(entry.key))
            raise

    async def _requeue(self, entry: Entry[StoredLobby]) -> None:
        lobby = entry.value or StoredLobby()
        player_ids = [each.player_id for each in lobbies.queued(lobby)]
        for player_id in player_ids:
            lobby = lobbies.without(lobby, player_id, declined=True)
        if player_ids:
            await self._save(entry, lobby)
        for player_id in player_ids:
            await self._reserver.roll_back(player_id)

    async def _save(self, entry: Entry[StoredLobby], lobby: StoredLobby) -> Entry[StoredLobby]:
        try:
            return await self._reserver.save_lobby(entry, lobby)
        except Conflict:
            # Reading it refreshes the cache, in case that missed a write.
            await self._lobbies.get(entry.key)
            raise
