"""Brings places into line with the restrictions: bans, forced nicknames and maintenance.

Each round compares the two in memory, so a crash, or a call that overtook a ban, changes nothing
but the time.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Protocol

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.keyed_tasks import KeyedTasks
from roundtrip.matchmaking.kv import Entry, retry_on_conflict
from roundtrip.matchmaking.service import Matchmaker
from roundtrip.mesh.node import Node
from roundtrip.runtime import deletion, sanctions
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby
from roundtrip.v1.table_pb2 import Player


class RoomEditor(Protocol):
    """The engine. Each method may be repeated, and raises Refused."""

    async def remove_player(self, room_id: str, player_id: str) -> None: ...

    async def rename_in_room(self, room_id: str, players: Sequence[Player]) -> None: ...

    async def rename_everywhere(self, players: Sequence[Player]) -> None:
        """In every room and replay."""


class Enforcement:
    def __init__(
        self,
        node: Node,
        matchmaker: Matchmaker,
        engine: RoomEditor,
        tasks: Tasks,
        wall_time_s: Callable[[], float],
    ) -> None:
        self._node = node
        self._matchmaker = matchmaker
        self._restrictions = matchmaker.restrictions
        self._engine = engine
        self._jobs = KeyedTasks(tasks)
        self._wall_time_s = wall_time_s
        self._watched: set[str] = set()
        """Those who have a sanction, or are being deleted."""
        self._restrictions.listeners.append(self._on_restriction)

    def run_once(self) -> None:
        reservations = self._matchmaker.reservations
        for player_id in self._watched & reservations.entries.keys():
            if reservation := reservations.peek(player_id):
                self._look_at(player_id, reservation)
        if self._matchmaker.is_in_maintenance():
            for entry in list(reservations.entries.values()):
                if entry.value and entry.value.HasField("ticket") and not entry.value.code:
                    self._start(entry.key, partial(self._end_ticket, entry))

    async def free_place(self, player_id: str) -> None:
        """Ends a ticket, empties a lobby's seat, or gives a seat in a game to a bot."""
        withdraw = partial(self._matchmaker.player_actions.withdraw, player_id)
        if (place := await retry_on_conflict(withdraw)).HasField("room"):
            await self._engine.remove_player(place.room.room_id, player_id)
            if (await retry_on_conflict(withdraw)).HasField("room"):
                # The room is broken, and takes no step.
                reservations = self._matchmaker.reservations
                await reservations.put(await reservations.get(player_id), None)

    def _on_restriction(self, key: str) -> None:
        restriction = self._restrictions.get(key)
        if restriction.sanctions or deletion.is_under_way(restriction):
            self._watched.add(key)
        else:
            self._watched.discard(key)

    def _look_at(self, player_id: str, reservation: Reservation) -> None:
        restriction, now_s = self._restrictions.get(player_id), self._wall_time_s()
        if sanctions.find(restriction, sanctions.BAN, now_s) or deletion.is_under_way(restriction):
            self._start(player_id, partial(self.free_place, player_id))
        elif sanctions.find(restriction, sanctions.RENAME, now_s) and restriction.rename.nickname:
            player = Player(id=player_id, nickname=restriction.rename.nickname)
            entry = self._matchmaker.lobbies.entries.get(reservation.code)
            lobby = entry.value if entry else None
            is_playing = lobby is not None and lobby.stage == lobbies.STARTED
            if entry and lobby and is_playing and lobbies.with_nickname(lobby, player) != lobby:
                self._start(player_id, partial(self._rename_at_table, entry, lobby, player))

    async def _rename_at_table(
        self, entry: Entry[StoredLobby], lobby: StoredLobby, player: Player
    ) -> None:
        await self._engine.rename_in_room(lobby.room_id, [player])
        await self._matchmaker.lobbies.put(entry, lobbies.with_nickname(lobby, player))

    async def _end_ticket(self, entry: Entry[Reservation]) -> None:
        refusal = codes.Refusal(code=codes.REFUSAL_CODE_MAINTENANCE)
        await self._matchmaker.reservations.put(entry, Reservation(refusal=refusal))

    def _start(self, key: str, work: Callable[[], Awaitable[object]]) -> None:
        if self._node.owns(key):
            self._jobs.start([key], work)
