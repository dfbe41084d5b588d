"""Quick match: seating those who wait.

One replica pairs the tickets for each game and number of seats. It seats them as `seating`
describes, with the ticket left in the claim, so a match that fails halfway costs nobody their turn.
"""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import islice

from roundtrip.ids import is_load_test
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking import metrics
from roundtrip.matchmaking.census import Census
from roundtrip.matchmaking.chores import Chores
from roundtrip.matchmaking.pairing import Waiter, pair
from roundtrip.matchmaking.register import Register
from roundtrip.matchmaking.rooms import Engine, Rooms
from roundtrip.matchmaking.seating import Seating
from roundtrip.matchmaking.shelf import Entry
from roundtrip.mesh.node import Node
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.settings import Settings
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.matchmaking_state_pb2 import Claim, StoredLobby, StoredTicket
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL

Pool = tuple[str, int]
"""A game and a number of seats."""


class Queue:
    def __init__(
        self,
        node: Node,
        census: Census,
        register: Register,
        seating: Seating,
        rooms: Rooms,
        engine: Engine,
        chores: Chores,
        settings: Settings,
    ) -> None:
        self._node = node
        self._census = census
        self._register = register
        self._seating = seating
        self._rooms = rooms
        self._engine = engine
        self._chores = chores
        self._bots_after_s = settings.queue_bots_after_seconds

    def match(self) -> None:
        """One round, over the pools that this replica owns."""
        pools = self._pools()
        if not pools:
            return
        self._fill_open_lobbies(pools)
        for (game, seats), waiters in pools.items():
            for table in pair(waiters.values(), seats, self._bots_after_s):
                player_ids = [waiter.player_id for waiter in table]
                claims = [self._census.claims.seen[player_id] for player_id in player_ids]
                self._chores.start(player_ids, partial(self._start_game, game, seats, claims))

    def _pools(self) -> dict[Pool, dict[str, Waiter]]:
        pools: dict[Pool, dict[str, Waiter]] = defaultdict(dict)
        for player_id in self._census.waiting:
            if player_id in self._chores.busy or not self._register.is_connected(player_id):
                continue
            ticket = _ticket(self._census.claims.seen[player_id])
            wish = ticket.wish
            if self._node.owns(f"{wish.game}/{wish.seats}"):
                waited_s = self._census.waited_s(player_id)
                waiter = Waiter(player_id, ticket.points, waited_s, wish.humans_only)
                pools[wish.game, wish.seats][player_id] = waiter
        return pools

    def _fill_open_lobbies(self, pools: dict[Pool, dict[str, Waiter]]) -> None:
        """Takes the longest waiters out of their pools, for lobbies whose host is there."""
        for code in self._census.stages[lobbies.OPEN]:
            entry = self._census.lobbies.seen[code]
            lobby = entry.value
            if lobby is None or not lobby.rules.open_to_queue or code in self._chores.busy:
                continue
            waiters = pools.get((lobby.rules.game, lobby.rules.seats))
            humans = lobbies.humans(lobby)
            if not (waiters and humans and self._register.is_connected(humans[0])):
                continue
            has_bots = len(humans) < len(lobby.members)
            unwilling = {*humans, *lobby.removed, *lobby.declined}
            willing = (
                player_id
                for player_id, waiter in waiters.items()
                if player_id not in unwilling and not (waiter.humans_only and has_bots)
            )
            if player_ids := list(islice(willing, lobbies.empty_seats(lobby))):
                claims = [self._census.claims.seen[player_id] for player_id in player_ids]
                work = partial(self._seat, claims, entry, _with_tickets(lobby, claims))
                self._chores.start([code, *player_ids], work)
                for player_id in player_ids:
                    del waiters[player_id]

    async def _start_game(self, game: str, seats: int, claims: Sequence[Entry[Claim]]) -> None:
        info = await self._engine.game(game)
        rules = lobbies.complete_rules(info, LobbyRules(seats=seats))
        empty = lobbies.empty(rules, instant=True)
        bots = [BOT_LEVEL_NORMAL] * (seats - len(claims))
        joined = lobbies.starting(lobbies.with_bots(_with_tickets(empty, claims), bots), info)
        joined.rated = len(claims) > 1 and not any(is_load_test(claim.key) for claim in claims)
        await self._rooms.launch(await self._seat(claims, await self._seating.found(empty), joined))

    async def _seat(
        self, claims: Sequence[Entry[Claim]], entry: Entry[StoredLobby], joined: StoredLobby
    ) -> Entry[StoredLobby]:
        waits = [self._census.waited_s(claim.key) for claim in claims]
        reserving = (
            self._census.claims.put(claim, Claim(code=entry.key, ticket=_ticket(claim)))
            for claim in claims
        )
        try:
            for result in await asyncio.gather(*reserving, return_exceptions=True):
                if isinstance(result, BaseException):
                    raise result
            seated = await self._seating.save(entry, joined)
        except Conflict:
            # Somebody has cancelled. The others need not wait for the sweep.
            for claim in claims:
                with contextlib.suppress(Conflict):
                    await self._seating.tidy(claim.key)
            raise
        for waited_s in waits:
            metrics.QUEUE_WAIT.observe(waited_s)
        return seated


def _ticket(claim: Entry[Claim]) -> StoredTicket:
    return (claim.value or Claim()).ticket


def _with_tickets(lobby: StoredLobby, claims: Sequence[Entry[Claim]]) -> StoredLobby:
    for claim in claims:
        lobby = lobbies.with_player(lobby, _ticket(claim).player)
    return lobby
