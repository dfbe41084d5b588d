"""What a lobby's host may do. Each method is one attempt, and may raise Conflict."""

from dataclasses import dataclass

from roundtrip.ids import check_id
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.matchmaking.places import PlaceViews
from roundtrip.matchmaking.reservations import Reserver
from roundtrip.matchmaking.room_lifecycle import EngineClient, RoomLifecycle
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import AddBotRequest, LobbyRules, Place
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby


@dataclass
class HostActions:
    _reservations: TypedBucket[Reservation]
    _lobbies: TypedBucket[StoredLobby]
    _reserver: Reserver
    _rooms: RoomLifecycle
    _places: PlaceViews
    _engine: EngineClient

    async def configure(self, player_id: str, rules: LobbyRules) -> Place:
        entry, lobby = await self._hosted_by(player_id)
        info = await self._engine.game(rules.game or lobby.rules.game)
        return await self._change(player_id, entry, lobbies.with_rules(lobby, info, rules))

    async def add_bot(self, player_id: str, request: AddBotRequest) -> Place:
        request_id = request.request_id and check_id(request.request_id, "request_id")
        entry, lobby = await self._hosted_by(player_id)
        changed = lobbies.with_bot(lobby, request.level, request_id)
        return await self._change(player_id, entry, changed)

    async def remove(self, player_id: str, member_id: str) -> Place:
        if member_id == player_id:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="member_id")
        entry, lobby = await self._hosted_by(player_id)
        place = await self._change(player_id, entry, lobbies.with_removal(lobby, member_id))
        if any(each.player_id == member_id for each in lobbies.queued(lobby)):
            await self._reserver.roll_back(member_id)
        return place

    async def readmit(self, player_id: str, removed_id: str) -> Place:
        entry, lobby = await self._hosted_by(player_id)
        return await self._change(player_id, entry, lobbies.readmitted(lobby, removed_id))

    async def start(self, player_id: str) -> Place:
        entry, lobby = await self._lobby_of(player_id)
        if lobby.stage == lobbies.OPEN:
            _check_host(lobby, player_id)
            info = await self._engine.game(lobby.rules.game)
            entry = await self._reserver.save_lobby(entry, lobbies.starting(lobby, info))
        elif lobby.stage == lobbies.STARTED and not await self._rooms.holds_seat(lobby, player_id):
            raise Refused(codes.REFUSAL_CODE_NOT_IN_LOBBY)
        return self._places.at((await self._rooms.launch(entry)).value, player_id)

    async def _change(self, player_id: str, entry: Entry[StoredLobby], lobby: StoredLobby) -> Place:
        if lobby != entry.value:
            lobby.host_changes += 1
            await self._reserver.save_lobby(entry, lobby)
        return self._places.at(lobby, player_id)

    async def _hosted_by(self, player_id: str) -> tuple[Entry[StoredLobby], StoredLobby]:
        entry, lobby = await self._lobby_of(player_id)
        if lobby.stage != lobbies.OPEN:
            raise Refused(codes.REFUSAL_CODE_ALREADY_STARTED, room_id=lobby.room_id)
        _check_host(lobby, player_id)
        return entry, lobby

    async def _lobby_of(self, player_id: str) -> tuple[Entry[StoredLobby], StoredLobby]:
        reservation = (await self._reservations.get(player_id)).value
        if reservation and reservation.code:
            entry = await self._lobbies.get(reservation.code)
            if entry.value and lobbies.has_member(entry.value, player_id):
                return entry, entry.value
        raise Refused(codes.REFUSAL_CODE_NOT_IN_LOBBY)


def _check_host(lobby: StoredLobby, player_id: str) -> None:
    if lobbies.host_of(lobby) != player_id:
        raise Refused(codes.REFUSAL_CODE_NOT_HOST)
