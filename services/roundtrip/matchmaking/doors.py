"""The ways into a lobby, and the way out. Each method is one attempt, and may raise Conflict."""

from roundtrip.ids import check_id
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.census import Census
from roundtrip.matchmaking.codes import read_code
from roundtrip.matchmaking.places import Places
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.matchmaking.rooms import Engine, Rooms, is_live
from roundtrip.matchmaking.seating import Seating
from roundtrip.matchmaking.shelf import Entry, Shelf
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import CreateLobbyRequest, LobbyRules, Place
from roundtrip.v1.matchmaking_state_pb2 import StoredLobby, StoredRematch
from roundtrip.v1.table_pb2 import Plan, Player


class Doors:
    def __init__(
        self,
        census: Census,
        rematches: Shelf[StoredRematch],
        seating: Seating,
        rooms: Rooms,
        places: Places,
        profiles: Profiles,
        engine: Engine,
        settings: Settings,
    ) -> None:
        self._census = census
        self._rematches = rematches
        self._seating = seating
        self._rooms = rooms
        self._places = places
        self._profiles = profiles
        self._engine = engine
        self._most_lobbies = settings.max_lobbies

    async def create(self, player: Player, request: CreateLobbyRequest) -> Place:
        request_id = request.request_id and check_id(request.request_id, "request_id")
        info = await self._engine.game(request.rules.game)
        empty = lobbies.empty(lobbies.complete_rules(info, request.rules), instant=request.start)
        joined = lobbies.with_bots(lobbies.with_player(empty, player), request.bots)
        if request.start:
            joined = lobbies.starting(joined, info)

        claim = await self._census.claims.get(player.id)
        if request_id and claim.value and claim.value.request_id == request_id:
            made = await self._census.lobbies.get(claim.value.code)
            if made.value and lobbies.has_member(made.value, player.id):
                return self._places.at((await self._rooms.launch(made)).value, player.id)
            if made.value and made.value.stage == lobbies.OPEN:
                # The first attempt may still be under way. Either this stops it or it stops this.
                await self._seating.save(made, made.value)
        self._check_room_for_more()
        await self._seating.vacate(claim)
        entry = await self._seating.found(empty)
        entry = await self._seating.seat(claim, entry, joined, request_id)
        return self._places.at((await self._rooms.launch(entry)).value, player.id)

    async def join(self, player: Player, text: str) -> Place:
        entry = await self._census.lobbies.get(read_code(text))
        if entry.value is None or not lobbies.humans(entry.value):
            was_here = entry.revision > 0
            raise Refused(codes.REFUSAL_CODE_ROOM_GONE if was_here else codes.REFUSAL_CODE_BAD_CODE)
        return await self._enter(player, entry, entry.value)

    async def rematch(self, player: Player, room_id: str) -> Place:
        room = await self._engine.get_room(check_id(room_id, "room_id"), "")
        plan = room.table.setup.plan if room else await self._past_plan(player, room_id)
        players = [each.player.id for each in plan.occupants if each.HasField("player")]
        if player.id not in players:
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        if room and is_live(room):
            raise Refused(codes.REFUSAL_CODE_GAME_NOT_OVER)

        pointer = await self._rematches.get(room_id)
        if pointer.value:
            entry = await self._census.lobbies.get(pointer.value.code)
            if entry.value and entry.value.rematch_of == room_id:
                return await self._enter(player, entry, entry.value)
        self._check_room_for_more()
        rules = LobbyRules(
            game=plan.game, seats=len(plan.occupants), options=plan.options, hold_ms=plan.hold_ms
        )
        bots = [each.bot for each in plan.occupants if each.HasField("bot")]
        lobby = lobbies.with_bots(lobbies.empty(rules), bots)
        lobby.rematch_of, lobby.invited[:] = room_id, players
        entry = await self._seating.found(lobby)
        await self._rematches.put(pointer, StoredRematch(code=lobby.code))
        return await self._enter(player, entry, lobby)

    async def withdraw(self, player_id: str) -> Place:
        claim = await self._census.claims.get(player_id)
        if claim.value:
            try:
                await self._seating.vacate(claim)
            except Refused as refused:
                if refused.code == codes.REFUSAL_CODE_ALREADY_PLAYING:
                    return await self._places.of_claim(claim)
                # A start that the engine refused has changed the lobby under this call.
                if refused.code == codes.REFUSAL_CODE_SERVICE_FULL:
                    raise Conflict from None
                raise
            await self._census.claims.put(claim, None)
        return self._places.nowhere(player_id)

    async def _past_plan(self, player: Player, room_id: str) -> Plan:
        """The engine puts a room away within minutes of its result."""
        for game in (await self._profiles.show(player, "")).games:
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
        claim = await self._census.claims.get(player.id)
        # Even a member may have no claim on the lobby, if the claim was damaged.
        is_claimed = claim.value is not None and claim.value.code == lobby.code
        if not is_claimed:
            await self._seating.vacate(claim)
        if not (is_member and is_claimed):
            await self._seating.seat(claim, entry, joined)
        elif joined != lobby:
            await self._seating.save(entry, joined)
        return self._places.at(joined, player.id)

    def _check_room_for_more(self) -> None:
        if len(self._census.stages[lobbies.OPEN]) >= self._most_lobbies:
            raise Refused(codes.REFUSAL_CODE_SERVICE_FULL)
