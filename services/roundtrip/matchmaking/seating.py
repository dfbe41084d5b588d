"""Why a player never has two places, though no write spans two keys.

Each player has a *claim*, which names the one lobby that may seat them, and holds their ticket if
they have one. A player is seated when that lobby lists them, and is otherwise waiting or nowhere.

To seat a player: read the lobby, write the claim, then write the lobby *as it was read*.
To move a claim away from an open lobby: first write that lobby without the player, *even if it does
not list them*, then write the claim as it was read.

That second write to the lobby fails any seating that was under way. One that begins after it must
write the claim again, and so fails the move instead. A crash anywhere leaves at worst a claim that
no lobby honours, or a lobby with nobody in it. Both mean nothing, and the sweep clears them.
"""

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.rooms import Rooms
from roundtrip.matchmaking.shelf import Entry, Shelf
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_state_pb2 import Claim, StoredLobby


class Seating:
    """Each method is one attempt, and raises Conflict if somebody else wrote first."""

    def __init__(self, claims: Shelf[Claim], tables: Shelf[StoredLobby], rooms: Rooms) -> None:
        self._claims = claims
        self._lobbies = tables
        self._rooms = rooms

    async def found(self, lobby: StoredLobby) -> Entry[StoredLobby]:
        """Stores a lobby with no humans, so that there is a revision for a seating to rest on."""
        return await self._lobbies.put(Entry(lobby.code), lobby)

    async def save(self, entry: Entry[StoredLobby], lobby: StoredLobby) -> Entry[StoredLobby]:
        """A lobby goes with its last human."""
        return await self._lobbies.put(entry, lobby if lobbies.humans(lobby) else None)

    async def seat(
        self,
        claim: Entry[Claim],
        entry: Entry[StoredLobby],
        joined: StoredLobby,
        request_id: str = "",
    ) -> Entry[StoredLobby]:
        """The claim must have been vacated, unless it names this lobby."""
        await self._claims.put(claim, Claim(code=entry.key, request_id=request_id))
        return await self._lobbies.put(entry, joined)

    async def vacate(self, claim: Entry[Claim]) -> None:
        """Makes it safe to write over a claim. Refused while its player holds a seat in a game."""
        if claim.value is None or not claim.value.code:
            return
        entry = await self._lobbies.get(claim.value.code)
        lobby = entry.value
        if lobby is None:
            return
        is_seated = lobbies.has_member(lobby, claim.key)
        if lobby.stage == lobbies.OPEN:
            declined = is_seated and claim.value.HasField("ticket")
            await self.save(entry, lobbies.without(lobby, claim.key, declined=declined))
        elif is_seated:
            await self._rooms.launch(entry)
            if await self._rooms.holds_seat(lobby, claim.key):
                raise Refused(codes.REFUSAL_CODE_ALREADY_PLAYING, room_id=lobby.room_id)

    async def tidy(self, player_id: str) -> None:
        """Takes back a claim on a lobby that does not seat its player. A ticket waits again."""
        claim = await self._claims.get(player_id)
        if claim.value is None or not claim.value.code:
            return
        entry = await self._lobbies.get(claim.value.code)
        if entry.value and lobbies.has_member(entry.value, player_id):
            return
        if entry.value and entry.value.stage == lobbies.OPEN:
            await self.save(entry, entry.value)
        # A damaged lobby's game may be running, and its players must not be matched again.
        waits = claim.value.HasField("ticket") and not entry.is_damaged
        await self._claims.put(claim, Claim(ticket=claim.value.ticket) if waits else None)

    async def confirm(self, claim: Entry[Claim]) -> None:
        """Raises Conflict unless a claim is still as it was read."""
        if (await self._claims.get(claim.key)).revision != claim.revision:
            raise Conflict
