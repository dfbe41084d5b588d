"""Quick match: putting the players who wait into lobbies.

One replica pairs the tickets for each game and number of seats, and seats them as reservations.py
describes. The ticket stays in the reservation, so a match that fails halfway loses no ticket.

A round takes a few hundred of a pool's tickets and lobbies. If it has more, they take turns.
"""

import asyncio
import contextlib
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from roundtrip.ids import is_load_test
from roundtrip.matchmaking import blocking, metrics
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.index import Index, Pool
from roundtrip.matchmaking.keyed_tasks import KeyedTasks
from roundtrip.matchmaking.kv import CachedBucket, Entry
from roundtrip.matchmaking.pairing import Candidate, pair
from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.matchmaking.reservations import Reserver
from roundtrip.matchmaking.room_lifecycle import EngineClient, RoomLifecycle
from roundtrip.mesh.node import Node
from roundtrip.runtime import events
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.settings import Settings
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby, StoredTicket
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL

_MOST_TICKETS = 256
_MOST_LOBBIES = 128


@dataclass
class MatchQueue:
    _node: Node
    _reservations: CachedBucket[Reservation]
    _lobbies: CachedBucket[StoredLobby]
    _index: Index
    _presence: PlayerPresence
    _reserver: Reserver
    _rooms: RoomLifecycle
    _engine: EngineClient
    _jobs: KeyedTasks
    _settings: Settings
    _restrictions: Restrictions
    _rules: dict[Pool, LobbyRules] = field(default_factory=dict)
    """What a ticket asks for, as the engine last said."""

    def match(self) -> None:
        """One round, over the pools that this replica owns."""
        for pool, waiting in self._index.pools.items():
            game, seats = pool
            if not (waiting and self._node.owns(f"{game}/{seats}")):
                continue
            candidates = self._candidates(_take_turn(waiting, _MOST_TICKETS))
            self._fill_open_lobbies(pool, candidates)
            for group in pair(candidates.values(), seats, self._settings.queue_bots_after_seconds):
                player_ids = [candidate.player_id for candidate in group]
                reservations = [self._reservations.entries[player_id] for player_id in player_ids]
                self._jobs.start(player_ids, partial(self._start_game, game, seats, reservations))

    def _candidates(self, player_ids: list[str]) -> dict[str, Candidate]:
        """Those who have waited longest come first."""
        candidates = {}
        for player_id in sorted(player_ids, key=self._index.waiting_since.__getitem__):
            if player_id not in self._jobs.busy and self._presence.is_connected(player_id):
                ticket = _ticket(self._reservations.entries[player_id])
                waited_s, humans_only = self._index.waited_s(player_id), ticket.criteria.humans_only
                candidates[player_id] = Candidate(
                    player_id,
                    ticket.points,
                    waited_s,
                    humans_only,
                    self._restrictions.blockers_of(player_id),
                )
        return candidates

    def _fill_open_lobbies(self, pool: Pool, candidates: dict[str, Candidate]) -> None:
        """Moves the first candidates to lobbies that have their game, and everybody online."""
        codes = _take_turn(self._index.wanting[pool], _MOST_LOBBIES) if candidates else ()
        if codes:
            self._jobs.start(["/".join(map(str, pool))], partial(self._rules_of, *pool))
        for code in codes if pool in self._rules else ():
            entry = self._lobbies.entries[code]
            lobby = entry.value or StoredLobby()
            humans = lobbies.humans(lobby)
            is_ready = humans and all(map(self._presence.is_connected, humans))
            if code in self._jobs.busy or not is_ready or not lobbies.takes_players(lobby):
                continue
            if not lobbies.is_same_game(lobby.rules, self._rules[pool]):
                continue
            # No bot could complete the game of a ticket for humans only.
            needs_one_human = len(humans) == lobby.rules.seats - 1
            excluded = {*humans, *lobby.removed, *lobby.declined}
            eligible = (
                player_id
                for player_id, candidate in candidates.items()
                if player_id not in excluded and (needs_one_human or not candidate.humans_only)
            )
            welcome = blocking.compatible(self._restrictions, lobby, eligible)
            if player_ids := list(islice(welcome, lobbies.empty_seats(lobby))):
                reservations = [self._reservations.entries[player_id] for player_id in player_ids]
                work = partial(self._seat, reservations, entry, _with_tickets(lobby, reservations))
                self._jobs.start([code, *player_ids], work)
                for player_id in player_ids:
                    del candidates[player_id]

    async def _rules_of(self, game: str, seats: int) -> LobbyRules:
        rules = lobbies.complete_rules(await self._engine.game(game), LobbyRules(seats=seats))
        self._rules[game, seats] = rules
        return rules

    async def _start_game(
        self, game: str, seats: int, reservations: Sequence[Entry[Reservation]]
    ) -> None:
        info = await self._engine.game(game)
        empty = lobbies.empty(await self._rules_of(game, seats), instant=True)
        bots = [BOT_LEVEL_NORMAL] * (seats - len(reservations))
        joined = lobbies.starting(lobbies.with_bots(_with_tickets(empty, reservations), bots), info)
        joined.rated = len(reservations) > 1 and not any(
            is_load_test(each.key) for each in reservations
        )
        entry = await self._reserver.create_lobby(empty)
        await self._rooms.launch(await self._seat(reservations, entry, joined))

    async def _seat(
        self,
        reservations: Sequence[Entry[Reservation]],
        entry: Entry[StoredLobby],
        joined: StoredLobby,
    ) -> Entry[StoredLobby]:
        waits = [self._index.waited_s(reservation.key) for reservation in reservations]
        reserving = (
            self._reservations.put(each, Reservation(code=entry.key, ticket=_ticket(each)))
            for each in reservations
        )
        try:
            for result in await asyncio.gather(*reserving, return_exceptions=True):
                if isinstance(result, BaseException):
                    raise result
            seated = await self._reserver.save_lobby(entry, joined)
        except Conflict:
            # Somebody has cancelled. The others need not wait for the janitor.
            for reservation in reservations:
                with contextlib.suppress(Conflict):
                    await self._reserver.roll_back(reservation.key)
            raise
        for waited_s in waits:
            metrics.QUEUE_WAIT.observe(waited_s)
        self._node.outbox.add(events.queue_waited(joined.rules.game, waits, events.now_ms()))
        return seated


def _take_turn(keys: OrderedDict[str, None], most: int) -> list[str]:
    """The first keys, which go to the back if others are waiting behind them."""
    first = list(islice(keys, most))
    for key in first if len(keys) > most else ():
        keys.move_to_end(key)
    return first


def _ticket(reservation: Entry[Reservation]) -> StoredTicket:
    return (reservation.value or Reservation()).ticket


def _with_tickets(lobby: StoredLobby, reservations: Sequence[Entry[Reservation]]) -> StoredLobby:
    for reservation in reservations:
        lobby = lobbies.with_ticket(lobby, _ticket(reservation))
    return lobby
