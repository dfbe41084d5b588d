"""How a player takes or leaves a place. Each method is one attempt, and may raise Conflict."""

from dataclasses import dataclass

from roundtrip import plans
from roundtrip.ids import check_id, new_id
from roundtrip.matchmaking import blocking, ratings
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.closed_lobbies import ClosedLobbies
from roundtrip.matchmaking.index import Index
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.matchmaking.nicknames import as_named_now
from roundtrip.matchmaking.places import PlaceViews
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.matchmaking.reservations import Reserver
from roundtrip.matchmaking.results import Results
from roundtrip.matchmaking.room_lifecycle import EngineClient, RoomLifecycle, is_live
from roundtrip.plans import asked_hold
from roundtrip.refusal import Refused
from roundtrip.room_codes import read_code
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import (
    CreateLobbyRequest,
    GetInvitationResponse,
    JoinQueueRequest,
    LobbyRules,
    Place,
)
from roundtrip.v1.matchmaking_state_pb2 import (
    Profile,
    Reservation,
    StoredLobby,
    StoredRematch,
    StoredTicket,
)
from roundtrip.v1.table_pb2 import Plan, Player


@dataclass
class PlayerActions:
    _reservations: TypedBucket[Reservation]
    _lobbies: TypedBucket[StoredLobby]
    _rematches: TypedBucket[StoredRematch]
    _closed: ClosedLobbies
    _index: Index
    _reserver: Reserver
    _rooms: RoomLifecycle
    _places: PlaceViews
    _profiles: Profiles
    _results: Results
    _engine: EngineClient
    _settings: Settings
    _restrictions: Restrictions

    async def create_lobby(self, player: Player, request: CreateLobbyRequest) -> Place:
        request_id = request.request_id and check_id(request.request_id, "request_id")
        info = await self._engine.game(request.rules.game)
        empty = lobbies.empty(lobbies.complete_rules(info, request.rules), instant=request.start)
        joined = lobbies.with_bots(lobbies.with_player(empty, player), request.bots)
        if request.start:
            joined = lobbies.starting(joined, info)

        reservation = await self._reservations.get(player.id)
        if self._index.fulfilled.has(player.id, request_id):
            return await self._places.of_reservation(reservation)
        if request_id and reservation.value and reservation.value.request_id == request_id:
            made = await self._lobbies.get(reservation.value.code)
            if made.value and lobbies.has_member(made.value, player.id):
                return self._places.at((await self._rooms.launch(made)).value, player.id)
            if made.value and made.value.stage == lobbies.OPEN:
                # The first attempt may still be under way. Either this stops it or it stops this.
                await self._reserver.save_lobby(made, made.value)
        self._check_max_lobbies()
        await self._reserver.release(reservation)
        entry = await self._reserver.create_lobby(empty)
        entry = await self._reserver.seat(reservation, entry, joined, request_id)
        return self._places.at((await self._rooms.launch(entry)).value, player.id)

    async def get_invitation(self, player: Player, text: str) -> GetInvitationResponse:
        lobby = await self._closed.require_present(await self._lobbies.get(read_code(text)))
        blocking.check_may_join(self._restrictions, lobby, player.id)
        invitation = GetInvitationResponse(lobby=self._places.view_of(lobby, player.id))
        try:
            if lobby.stage != lobbies.OPEN or not lobbies.has_member(lobby, player.id):
                lobbies.with_player(lobby, player)
        except Refused as refused:
            if refused.code == codes.REFUSAL_CODE_REMOVED_BY_HOST:
                raise
            invitation.refusal.CopyFrom(refused.refusal)
        return invitation

    async def join_lobby(self, player: Player, text: str) -> Place:
        entry = await self._lobbies.get(read_code(text))
        lobby = await self._closed.require_present(entry)
        blocking.check_may_join(self._restrictions, lobby, player.id)
        return await self._enter(player, entry, lobby)

    async def join_queue(self, player: Player, request: JoinQueueRequest) -> Place:
        ticket_id = check_id(request.request_id or new_id(), "request_id")
        info = await self._engine.game(request.game)
        criteria = JoinQueueRequest(
            game=info.game, seats=request.seats or info.most_seats, humans_only=request.humans_only
        )
        plans.check_seats(info, criteria.seats)
        reservation = await self._reservations.get(player.id)
        if self._index.fulfilled.has(player.id, ticket_id):
            return await self._places.of_reservation(reservation)
        if reservation.value and reservation.value.ticket.criteria == criteria:
            place = await self._places.of_reservation(reservation)
            is_repeat = reservation.value.ticket.id == ticket_id
            if is_repeat or place.WhichOneof("kind") in ("ticket", "lobby"):
                return place
        if len(self._index.waiting) >= self._settings.max_tickets:
            raise Refused(codes.REFUSAL_CODE_SERVICE_FULL)
        profile = await self._may_queue(player.id)
        player = as_named_now(self._restrictions, player, profile)
        points = ratings.points(ratings.skill_of(profile, criteria.game))
        ticket = StoredTicket(id=ticket_id, player=player, criteria=criteria, points=points)
        await self._reserver.release(reservation)
        if reservation.value and reservation.value.code:
            await self._may_queue(player.id)  # The release may have found an abandoned game.
        await self._reservations.put(reservation, Reservation(ticket=ticket))
        return self._places.waiting(ticket)

    async def rematch(self, player: Player, room_id: str) -> Place:
        room = await self._engine.get_room(check_id(room_id, "room_id"), "")
        plan = room.table.setup.plan if room else await self._past_plan(player, room_id)
        players = {
            each.player.id: each.player for each in plan.occupants if each.HasField("player")
        }
        if player.id not in players:
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        if room and is_live(room):
            raise Refused(codes.REFUSAL_CODE_GAME_NOT_OVER)

        rematch = await self._rematches.get(room_id)
        entry = await self._lobby_of_rematch(player.id, rematch)
        opened = entry.value if entry else None
        if entry and opened and not blocking.is_kept_apart(self._restrictions, opened, player.id):
            return await self._enter(player, entry, opened)
        self._check_max_lobbies()
        rules = LobbyRules(
            game=plan.game,
            seats=len(plan.occupants),
            options=plan.options,
            hold_ms=asked_hold(plan),
        )
        bots = [each.bot for each in plan.occupants if each.HasField("bot")]
        lobby = lobbies.with_bots(lobbies.empty(rules), bots)
        lobby.rematch_of = room_id
        lobby.invited[:] = blocking.to_invite(self._restrictions, player.id, players, opened)
        lobby.former_players.extend(players.values())
        entry = await self._reserver.create_lobby(lobby)
        if not opened:
            await self._rematches.put(rematch, StoredRematch(code=lobby.code))
        return await self._enter(player, entry, lobby)

    async def decline_rematch(self, player_id: str, room_id: str) -> Place:
        entry = await self._lobby_of_rematch(
            player_id, await self._rematches.get(check_id(room_id, "room_id"))
        )
        lobby = entry.value if entry else None
        if entry and lobby and lobby.stage == lobbies.OPEN and player_id in lobby.invited:
            await self._lobbies.put(entry, lobbies.uninvited(lobby, player_id))
        return await self._places.get(player_id)

    async def withdraw(self, player_id: str) -> Place:
        reservation = await self._reservations.get(player_id)
        if reservation.value and not reservation.value.fulfilled_id:
            try:
                await self._reserver.release(reservation)
            except Refused as refused:
                if refused.code == codes.REFUSAL_CODE_ALREADY_PLAYING:
                    return await self._places.of_reservation(reservation)
                # A start that the engine refused has changed the lobby under this call.
                if refused.code == codes.REFUSAL_CODE_SERVICE_FULL:
                    raise Conflict from None
                raise
            await self._reservations.put(reservation, None)
        return self._places.nowhere(player_id)

    async def _lobby_of_rematch(
        self, player_id: str, rematch: Entry[StoredRematch]
    ) -> Entry[StoredLobby] | None:
        # The record of a rematch expires, and its lobby may still be waiting for the player.
        offers = self._index.rematch_offers(player_id)
        code = rematch.value.code if rematch.value else offers.get(rematch.key)
        entry = await self._lobbies.get(code) if code else None
        return entry if entry and entry.value and entry.value.rematch_of == rematch.key else None

    async def _past_plan(self, player: Player, room_id: str) -> Plan:
        """The engine archives a room within minutes of its result."""
        for game in (await self._profiles.get(player, "")).games:
            if game.room_id == room_id:
                return game.plan
        raise Refused(codes.REFUSAL_CODE_ROOM_GONE)

    async def _enter(self, player: Player, entry: Entry[StoredLobby], lobby: StoredLobby) -> Place:
        is_member = lobbies.has_member(lobby, player.id) and (
            lobby.stage != lobbies.STARTED or await self._rooms.holds_seat(lobby, player.id)
        )
        if not is_member:
            joined = lobbies.with_player(lobby, player)
        else:
            joined = lobbies.with_nickname(lobby, player) if lobby.stage == lobbies.OPEN else lobby
        reservation = await self._reservations.get(player.id)
        # Even a member may have no reservation, if it was damaged.
        is_reserved = reservation.value is not None and reservation.value.code == lobby.code
        if not is_reserved:
            await self._reserver.release(reservation)
        if not (is_member and is_reserved):
            await self._reserver.seat(reservation, entry, joined)
        elif joined != lobby:
            await self._reserver.save_lobby(entry, joined)
        return self._places.at(joined, player.id)

    async def _may_queue(self, player_id: str) -> Profile:
        profile = (await self._profiles.read(player_id)).value or Profile()
        self._results.check_may_queue(profile)
        return profile

    def _check_max_lobbies(self) -> None:
        if len(self._index.stages[lobbies.OPEN]) >= self._settings.max_lobbies:
            raise Refused(codes.REFUSAL_CODE_SERVICE_FULL)
