"""The protocol that keeps a player from having two places, though no write spans two keys.

Each player has a *reservation*, which names the one lobby that may seat them and holds their
ticket, if any. A player is seated when that lobby lists them, and is otherwise waiting or nowhere.

To seat a player: read the lobby, write the reservation, then write the lobby *as it was read*.
To release a reservation in an open lobby: first write that lobby without the player, *even if it
does not list them*, then write the reservation as it was read.

That write to the lobby fails any join that was under way. A join that begins after it must write
the reservation again, and so fails the release instead. A crash leaves at worst a reservation that
no lobby lists, or an empty lobby. Both are harmless, and the janitor deletes them.
"""

from dataclasses import dataclass

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.closed_lobbies import ClosedLobbies, Reason
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.matchmaking.room_lifecycle import RoomLifecycle
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby

INTERRUPTED_S = 9.0
"""By now the call that began a change has been answered or given up."""


@dataclass
class Reserver:
    """Each method is one attempt, and raises Conflict if somebody else wrote first."""

    _reservations: TypedBucket[Reservation]
    _lobbies: TypedBucket[StoredLobby]
    _closed: ClosedLobbies
    _rooms: RoomLifecycle

    async def create_lobby(self, lobby: StoredLobby) -> Entry[StoredLobby]:
        """Stores a lobby with no humans, so that `seat` has a revision to compare with."""
        return await self._lobbies.put(Entry(lobby.code), lobby)

    async def save_lobby(
        self, entry: Entry[StoredLobby], lobby: StoredLobby, reason: Reason = "absent"
    ) -> Entry[StoredLobby]:
        """Deletes a lobby that has no humans left, for this reason."""
        if lobbies.humans(lobby):
            return await self._lobbies.put(entry, lobby)
        await self._closed.record(entry.value, reason)
        return await self._lobbies.put(entry, None)

    async def seat(
        self,
        reservation: Entry[Reservation],
        entry: Entry[StoredLobby],
        joined: StoredLobby,
        request_id: str = "",
    ) -> Entry[StoredLobby]:
        """The reservation must have been released, unless it names this lobby."""
        await self._reservations.put(
            reservation, Reservation(code=entry.key, request_id=request_id)
        )
        return await self._lobbies.put(entry, joined)

    async def release(self, reservation: Entry[Reservation]) -> None:
        """Makes a reservation safe to overwrite. Refused while its player is in a game."""
        if reservation.value is None or not reservation.value.code:
            return
        entry = await self._lobbies.get(reservation.value.code)
        lobby = entry.value
        if lobby is None:
            return
        is_seated = lobbies.has_member(lobby, reservation.key)
        if lobby.stage == lobbies.OPEN:
            declined = is_seated and reservation.value.HasField("ticket")
            rest = lobbies.without(lobby, reservation.key, declined=declined)
            await self.save_lobby(entry, rest, "left")
        elif is_seated:
            await self._rooms.launch(entry)
            if await self._rooms.holds_seat(lobby, reservation.key):
                raise Refused(codes.REFUSAL_CODE_ALREADY_PLAYING, room_id=lobby.room_id)

    async def roll_back(self, player_id: str) -> None:
        """Undoes a reservation whose lobby does not list its player. A ticket waits again."""
        reservation = await self._reservations.get(player_id)
        if reservation.value is None or not reservation.value.code:
            return
        entry = await self._lobbies.get(reservation.value.code)
        if entry.value and lobbies.has_member(entry.value, player_id):
            return
        if entry.value and entry.value.stage == lobbies.OPEN:
            await self.save_lobby(entry, entry.value)
        # A damaged lobby's game may be running, and its players must not be matched again.
        waits = reservation.value.HasField("ticket") and not entry.is_damaged
        await self._reservations.put(
            reservation, Reservation(ticket=reservation.value.ticket) if waits else None
        )

    async def check_unchanged(self, reservation: Entry[Reservation]) -> None:
        """Raises Conflict unless a reservation is still as it was read."""
        if (await self._reservations.get(reservation.key)).revision != reservation.revision:
            raise Conflict
