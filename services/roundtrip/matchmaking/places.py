"""Builds the Place that a player is shown, and the public list of lobbies and games."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Iterator, Reversible, Sequence
from dataclasses import dataclass
from itertools import islice, starmap
from typing import TypeVar

from roundtrip.matchmaking import blocking
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.fulfilled import after_game
from roundtrip.matchmaking.index import Index
from roundtrip.matchmaking.kv import CachedBucket, Entry, TypedBucket
from roundtrip.matchmaking.nicknames import apply_renames
from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.matchmaking.reservations import Reserver
from roundtrip.matchmaking.room_lifecycle import RoomLifecycle
from roundtrip.refusal import Refused
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import ListTablesResponse, Lobby, Place, Ticket
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby, StoredTicket

Answer = TypeVar("Answer")

_ENGINE_TIMEOUT_S = 1.5
_SHARED_WAIT_S = 0.35
"""How long players who share a call wait for a read that is not their own."""
_MOST_LISTED = 50


@dataclass
class PlaceViews:
    _reservations: TypedBucket[Reservation]
    _lobbies: CachedBucket[StoredLobby]
    _index: Index
    _presence: PlayerPresence
    _reserver: Reserver
    _rooms: RoomLifecycle
    _settings: Settings
    _restrictions: Restrictions

    async def get(self, player_id: str) -> Place:
        """One attempt, which may raise Conflict."""
        return await self.of_reservation(await self._reservations.get(player_id))

    async def get_together(self, player_ids: Iterable[str]) -> dict[str, Place]:
        """Reads each lobby, and asks about each room, once. Leaves out whoever needs more."""
        places, by_code = {}, defaultdict(list)
        for reservation in await _timely_answers(map(self._reservations.get, player_ids)):
            if reservation.value and reservation.value.code:
                by_code[reservation.value.code].append(reservation.key)
            else:
                places[reservation.key] = await self.of_reservation(reservation)
        for settled in await _timely_answers(starmap(self._settled_in, by_code.items())):
            places |= settled
        return places

    async def of_reservation(self, reservation: Entry[Reservation]) -> Place:
        player_id, stored = reservation.key, reservation.value or Reservation()
        if stored.HasField("refusal"):
            return self._with_offer(player_id, Place(refusal=stored.refusal))
        if not stored.code:
            return self.waiting(stored.ticket) if stored.ticket.id else self.nowhere(player_id)
        entry = await self._lobbies.get(stored.code)
        lobby = entry.value
        if lobby is None or not lobbies.has_member(lobby, player_id):
            # The lobby was read later, and the reservation may have been used up in between.
            await self._reserver.check_unchanged(reservation)
            waits = stored.ticket.id and not entry.is_damaged
            return self.waiting(stored.ticket) if waits else self.nowhere(player_id)
        if lobby.stage == lobbies.STARTING and lobby.instant and stored.ticket.id:
            return self.waiting(stored.ticket)
        if lobby.stage == lobbies.STARTED and not await self.may_hold_seat(lobby, player_id):
            await self._reservations.put(reservation, after_game(stored))
            return self.nowhere(player_id)
        return self.at(lobby, player_id)

    def nowhere(self, player_id: str) -> Place:
        return self._with_offer(player_id, Place())

    def waiting(self, ticket: StoredTicket) -> Place:
        bots_after_ms = round(self._settings.queue_bots_after_seconds * 1000)
        shown = Ticket(
            game=ticket.criteria.game,
            seats=ticket.criteria.seats,
            humans_only=ticket.criteria.humans_only,
            waited_ms=round(self._index.waited_s(ticket.player.id) * 1000),
            bots_after_ms=0 if ticket.criteria.humans_only else bots_after_ms,
        )
        return self._with_offer(ticket.player.id, Place(ticket=shown))

    def at(self, lobby: StoredLobby | None, player_id: str) -> Place:
        if lobby is None or not lobbies.has_member(lobby, player_id):
            return self.nowhere(player_id)
        if lobby.stage == lobbies.STARTED:
            return Place(room=Place.Seated(room_id=lobby.room_id, game=lobby.rules.game))
        view = self.view_of(lobby, player_id)
        if view.host_id == player_id:
            view.removed.extend(lobby.removed_players)
            apply_renames(self._restrictions, view.removed)
        if waits := [self._index.waited_s(each.player_id) for each in lobbies.queued(lobby)]:
            left_s = self._settings.queue_bots_after_seconds - max(waits)
            view.starts_in_ms = max(0, round(left_s * 1000))
        return self._with_offer(player_id, Place(lobby=view))

    def view_of(self, lobby: StoredLobby, viewer_id: str) -> Lobby:
        view = lobbies.view_of(lobby, viewer_id, self._presence.is_connected)
        apply_renames(self._restrictions, view.awaited)
        return view

    def list_tables(self, viewer_id: str = "") -> ListTablesResponse:
        """The newest listed lobbies with a seat to take, and the newest listed games."""
        listing = ListTablesResponse()
        for lobby in self._newest(self._index.listed_lobbies):
            if not blocking.is_blocked_by_host(self._restrictions, lobby, viewer_id):
                listing.lobbies.append(self.view_of(lobby, viewer_id))
        for lobby in self._newest(self._index.listed_games):
            listing.games.add(room_id=lobby.room_id, plan=lobbies.plan_of(lobby))
        return listing

    def _newest(self, listed: Reversible[str]) -> Iterator[StoredLobby]:
        return filter(None, map(self._lobbies.peek, islice(reversed(listed), _MOST_LISTED)))

    def _with_offer(self, player_id: str, place: Place) -> Place:
        """Adds the latest rematch that is waiting for the player, if any."""
        for code in reversed(self._index.rematch_offers(player_id).values()):
            lobby = self._lobbies.peek(code)
            if lobby and not blocking.is_kept_apart(self._restrictions, lobby, player_id):
                place.rematch_of = lobby.rematch_of
                place.rematch.CopyFrom(self.view_of(lobby, player_id))
                break
        return place

    async def _settled_in(self, code: str, player_ids: list[str]) -> dict[str, Place]:
        """The places of those whom the lobby that they reserved plainly seats."""
        lobby = (await self._lobbies.get(code)).value
        if lobby is None or lobby.stage == lobbies.STARTING:
            return {}
        seated: Sequence[str] = lobbies.humans(lobby)
        if lobby.stage == lobbies.STARTED:
            seated = await _engines_answer(self._rooms.known_holders(lobby), seated)
        return {each: self.at(lobby, each) for each in player_ids if each in seated}

    async def may_hold_seat(self, lobby: StoredLobby, player_id: str) -> bool:
        return await _engines_answer(self._rooms.holds_seat(lobby, player_id), True)


async def _timely_answers(questions: Iterable[Awaitable[Answer]]) -> list[Answer]:
    """Leaves out the slow and the failed. Their players ask alone, and meet the fault then."""
    limited = (asyncio.wait_for(each, _SHARED_WAIT_S) for each in questions)
    answers = await asyncio.gather(*limited, return_exceptions=True)
    return [each for each in answers if not isinstance(each, BaseException)]


async def _engines_answer(question: Awaitable[Answer], assumed: Answer) -> Answer:
    """With no engine to ask, a player who comes back must still find their game."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_ENGINE_TIMEOUT_S):
            try:
                return await question
            except Refused as refused:
                if refused.code != codes.REFUSAL_CODE_UNAVAILABLE:
                    raise
    return assumed
