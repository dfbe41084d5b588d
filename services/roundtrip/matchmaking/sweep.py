"""Clearing away what players have abandoned, and finishing what a crash left half done."""

from collections.abc import Awaitable, Callable
from functools import partial
from itertools import islice

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking import metrics
from roundtrip.matchmaking.census import Census
from roundtrip.matchmaking.chores import Chores
from roundtrip.matchmaking.nudges import Nudges
from roundtrip.matchmaking.register import Register
from roundtrip.matchmaking.rooms import Rooms
from roundtrip.matchmaking.seating import Seating
from roundtrip.matchmaking.shelf import Entry
from roundtrip.mesh.node import Node
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.settings import Settings
from roundtrip.v1.matchmaking_state_pb2 import Claim, StoredLobby

HALF_DONE_S = 9.0
"""By now the call that began a change has been answered or given up."""
MARKER_S = 30.0
"""How long a deleted lobby's code is answered "gone", and followers have to see the deletion."""
REFUSAL_S = 15.0
"""How long a player's place says why their ticket ended."""
ROOM_CHECK_S = 900.0
"""Outcomes end rooms. This finds one that was lost without an outcome."""
_MOST_ROOM_CHECKS = 16
_RECONNECTING_S = 15.0
"""How long a lost gateway's clients may take to notice and find another."""


class Sweep:
    def __init__(
        self,
        node: Node,
        census: Census,
        register: Register,
        seating: Seating,
        rooms: Rooms,
        nudges: Nudges,
        chores: Chores,
        settings: Settings,
    ) -> None:
        self._node = node
        self._census = census
        self._register = register
        self._seating = seating
        self._rooms = rooms
        self._nudges = nudges
        self._chores = chores
        self._settings = settings
        self._absent_since: dict[tuple[str, str], float] = {}
        self._absent_now: dict[tuple[str, str], float] = {}
        self._excused_until = float("-inf")

    def sweep(self) -> None:
        """One round. Every replica times every absence, so that a new owner need not start over."""
        self._absent_since, self._absent_now = self._absent_now, {}
        self._sweep_tickets()
        self._sweep_lobbies()
        self._finish_half_done()
        self._check_rooms()
        self._chores.start(["/markers"], self._drop_markers)

    def forget_absences(self) -> None:
        self._absent_now = {}

    def excuse_absences(self) -> None:
        """A gateway has gone, so whoever is missing may be on the way back."""
        self._excused_until = self._node.now() + _RECONNECTING_S

    def _sweep_tickets(self) -> None:
        census = self._census
        metrics.TICKETS.set(sum(map(self._node.owns, census.waiting)))
        for player_id in census.waiting:
            claim = census.claims.seen[player_id]
            ticket_id = (claim.value or Claim()).ticket.id
            if self._absent_s(ticket_id, player_id) > self._settings.keep_ticket_seconds:
                self._start(player_id, partial(self._drop_claim, claim))
        for player_id, since in census.refused.items():
            if self._node.now() - since > REFUSAL_S:
                self._start(player_id, partial(self._drop_claim, census.claims.seen[player_id]))

    def _sweep_lobbies(self) -> None:
        census, now = self._census, self._node.now()
        unstarted = [*census.stages[lobbies.OPEN], *census.stages[lobbies.STARTING]]
        metrics.LOBBIES.set(sum(map(self._node.owns, unstarted)))
        for code, since in census.stages[lobbies.OPEN].items():
            entry = census.lobbies.seen[code]
            lobby = entry.value or StoredLobby()
            humans = lobbies.humans(lobby)
            gone = self._gone_from(lobby, humans)
            if gone or (not humans and now - since > HALF_DONE_S):
                for player_id in gone:
                    lobby = lobbies.without(lobby, player_id)
                self._start(code, partial(self._shrink, entry, lobby))

    def _gone_from(self, lobby: StoredLobby, humans: list[str]) -> list[str]:
        keep_s = self._settings.keep_public_lobby_seconds
        if lobbies.is_private(lobby):
            keep_s = self._settings.keep_private_lobby_seconds
        gone = [each for each in humans if self._absent_s(lobby.code, each) > keep_s]
        # With nobody connected, nobody needs a seat or a new host: the lobby stays whole.
        if len(gone) < len(humans) and not any(map(self._register.is_connected, humans)):
            return []
        return gone

    def _finish_half_done(self) -> None:
        census, now = self._census, self._node.now()
        for player_id, since in census.unseated.items():
            if now - since > HALF_DONE_S:
                self._start(player_id, partial(self._seating.tidy, player_id))
        for code, since in census.stages[lobbies.STARTING].items():
            if now - since > HALF_DONE_S / 3:
                self._start(code, partial(self._launch, code))

    def _check_rooms(self) -> None:
        started, now = self._census.stages[lobbies.STARTED], self._node.now()
        for code, since in list(islice(started.items(), _MOST_ROOM_CHECKS)):
            if now - since > ROOM_CHECK_S and (lobby := self._census.lobbies.peek(code)):
                del started[code]
                started[code] = now
                self._start(code, partial(self._rooms.check, lobby))

    def _absent_s(self, place: str, player_id: str) -> float:
        """An outage of ours starts every absence afresh."""
        if self._register.is_connected(player_id) or not self._register.is_complete():
            return 0
        now = self._node.now()
        since = self._absent_since.get((place, player_id), now)
        self._absent_now[place, player_id] = since
        return now - since if now >= self._excused_until else 0

    def _start(self, key: str, work: Callable[[], Awaitable[object]]) -> None:
        if self._node.owns(key):
            self._chores.start([key], work)

    async def _drop_claim(self, claim: Entry[Claim]) -> None:
        try:
            await self._census.claims.put(claim, None)
        except Conflict:
            # Reading it mends the copy in memory, should that have missed a write.
            await self._census.claims.get(claim.key)

    async def _shrink(self, entry: Entry[StoredLobby], lobby: StoredLobby) -> None:
        try:
            await self._seating.save(entry, lobby)
        except Conflict:
            await self._census.lobbies.get(entry.key)

    async def _launch(self, code: str) -> None:
        entry = await self._census.lobbies.get(code)
        self._nudges.send(lobbies.humans(entry.value))
        await self._rooms.launch(entry)

    async def _drop_markers(self) -> None:
        await self._census.claims.drop_markers(MARKER_S, self._node.owns)
        await self._census.lobbies.drop_markers(MARKER_S, self._node.owns)
