"""Where a player is, as the player is shown it."""

import asyncio
import contextlib

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.census import Census
from roundtrip.matchmaking.register import Register
from roundtrip.matchmaking.rooms import Rooms
from roundtrip.matchmaking.seating import Seating
from roundtrip.matchmaking.shelf import Entry
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import ListTablesResponse, Place, Ticket
from roundtrip.v1.matchmaking_state_pb2 import Claim, StoredLobby, StoredTicket

_ENGINE_S = 1.5
_MOST_LISTED = 50


class Places:
    def __init__(
        self, census: Census, register: Register, seating: Seating, rooms: Rooms, settings: Settings
    ) -> None:
        self._census = census
        self._register = register
        self._seating = seating
        self._rooms = rooms
        self._bots_after_ms = round(settings.queue_bots_after_seconds * 1000)

    async def get(self, player_id: str) -> Place:
        """One attempt, which may raise Conflict."""
        return await self.of_claim(await self._census.claims.get(player_id))

    async def of_claim(self, claim: Entry[Claim]) -> Place:
        held = claim.value or Claim()
        if held.HasField("refusal"):
            return Place(refusal=held.refusal, rematch_of=self._census.invitation(claim.key))
        if not held.code:
            return self.waiting(held.ticket) if held.ticket.id else self.nowhere(claim.key)
        entry = await self._census.lobbies.get(held.code)
        lobby = entry.value
        if lobby is None or not lobbies.has_member(lobby, claim.key):
            # The lobby was read later, and the claim may have been used up in between.
            await self._seating.confirm(claim)
            waits = held.ticket.id and not entry.is_damaged
            return self.waiting(held.ticket) if waits else self.nowhere(claim.key)
        if lobby.stage == lobbies.STARTING and lobby.instant and held.ticket.id:
            return self.waiting(held.ticket)
        if lobby.stage == lobbies.STARTED and not await self._may_hold_seat(lobby, claim.key):
            await self._census.claims.put(claim, None)
            return self.nowhere(claim.key)
        return self.at(lobby, claim.key)

    def nowhere(self, player_id: str) -> Place:
        return Place(rematch_of=self._census.invitation(player_id))

    def waiting(self, ticket: StoredTicket) -> Place:
        shown = Ticket(
            game=ticket.wish.game,
            seats=ticket.wish.seats,
            humans_only=ticket.wish.humans_only,
            waited_ms=round(self._census.waited_s(ticket.player.id) * 1000),
            bots_after_ms=0 if ticket.wish.humans_only else self._bots_after_ms,
        )
        return Place(ticket=shown, rematch_of=self._census.invitation(ticket.player.id))

    def at(self, lobby: StoredLobby | None, player_id: str) -> Place:
        if lobby is None or not lobbies.has_member(lobby, player_id):
            return self.nowhere(player_id)
        if lobby.stage == lobbies.STARTED:
            return Place(room=Place.Seated(room_id=lobby.room_id, game=lobby.rules.game))
        view = lobbies.view_of(lobby, self._register.is_connected)
        return Place(lobby=view, rematch_of=self._census.invitation(player_id))

    def list_tables(self) -> ListTablesResponse:
        """The newest listed lobbies with a seat to take, and the newest listed games."""
        tables = ListTablesResponse()
        for code in reversed(self._census.listed):
            lobby = self._census.lobbies.peek(code)
            if lobby is None or not lobbies.humans(lobby):
                continue
            if lobby.stage == lobbies.STARTED and len(tables.games) < _MOST_LISTED:
                tables.games.add(room_id=lobby.room_id, plan=lobbies.plan_of(lobby))
            is_joinable = lobby.stage == lobbies.OPEN and lobbies.empty_seats(lobby) > 0
            if is_joinable and len(tables.lobbies) < _MOST_LISTED:
                tables.lobbies.append(lobbies.view_of(lobby, self._register.is_connected))
        return tables

    async def _may_hold_seat(self, lobby: StoredLobby, player_id: str) -> bool:
        """With no engine to ask, a player who comes back must still find their game."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_ENGINE_S):
                try:
                    return await self._rooms.holds_seat(lobby, player_id)
                except Refused as refused:
                    if refused.code != codes.REFUSAL_CODE_UNAVAILABLE:
                        raise
        return True
