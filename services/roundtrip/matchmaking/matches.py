"""A match that an app's backend asks for: a lobby that is full, and starts, when it is made.

Its players are seated as reservations.py describes. The caller chooses the room's id, which is how
a repeat is known, and has checked the plan.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from roundtrip.ids import check_id
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.matchmaking.nicknames import as_named_now
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.matchmaking.reservations import Reserver
from roundtrip.matchmaking.room_lifecycle import EngineClient, RoomLifecycle
from roundtrip.refusal import Refused
from roundtrip.room_codes import code_of_room
from roundtrip.runtime import deletion, sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.matchmaking_state_pb2 import Profile, Reservation, StoredLobby
from roundtrip.v1.records_pb2 import StartMatchRequest, StartMatchResponse
from roundtrip.v1.table_pb2 import Plan


@dataclass
class Matches:
    _reservations: TypedBucket[Reservation]
    _lobbies: TypedBucket[StoredLobby]
    _reserver: Reserver
    _rooms: RoomLifecycle
    _profiles: Profiles
    _engine: EngineClient
    _restrictions: Restrictions
    _wall_time_s: Callable[[], float]

    async def start(self, request: StartMatchRequest) -> StartMatchResponse:
        """One attempt, which may raise Conflict."""
        room_id = check_id(request.room_id, "room_id")
        entry = await self._lobbies.get(code_of_room(room_id))
        lobby = entry.value
        if lobby and lobby.room_id == room_id and lobby.stage != lobbies.OPEN:
            await self._rooms.launch(entry)
        elif not await self._engine.get_room(room_id, "", brief=True):
            if lobby and lobby.room_id != room_id:  # Another lobby has drawn the same code.
                raise Refused(codes.REFUSAL_CODE_REQUEST_ID_USED)
            await self._rooms.launch(await self._seat(entry, room_id, request.plan))
        if room := await self._engine.get_room(room_id, ""):
            return StartMatchResponse(setup=room.table.setup)
        # It is archived, so the caller will find it in its index.
        raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)

    async def _seat(
        self, entry: Entry[StoredLobby], room_id: str, plan: Plan
    ) -> Entry[StoredLobby]:
        if not self._restrictions.loaded.is_set():
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        if self._restrictions.get(sanctions.ANNOUNCEMENT).announcement.maintenance:
            raise Refused(codes.REFUSAL_CODE_MAINTENANCE)
        rules = LobbyRules(
            game=plan.game, seats=len(plan.occupants), options=plan.options, hold_ms=plan.hold_ms
        )
        empty = lobbies.empty(rules, instant=True)
        empty.code, empty.room_id, empty.rated = entry.key, room_id, plan.rated
        joined = await self._with_occupants(empty, plan)
        reservations = [await self._reservations.get(each) for each in lobbies.humans(joined)]
        elsewhere = [each for each in reservations if each.value and each.value.code != entry.key]
        # All are checked first, so that one busy player costs no other their lobby's seat.
        for step in (self._check_free, self._reserver.release):
            for reservation in elsewhere:
                with _naming(reservation.key):
                    await step(reservation)
        if entry.value is None:
            entry = await self._lobbies.put(entry, empty)
        for reservation in reservations:
            await self._reservations.put(reservation, Reservation(code=entry.key))
        return await self._lobbies.put(entry, lobbies.at_stage(joined, lobbies.STARTING))

    async def _with_occupants(self, lobby: StoredLobby, plan: Plan) -> StoredLobby:
        for occupant in plan.occupants:
            if not occupant.HasField("player"):
                lobby = lobbies.with_bot(lobby, occupant.bot)
                continue
            player = occupant.player
            restriction = self._restrictions.get(check_id(player.id, "player_id"))
            with _naming(player.id):
                sanctions.check(restriction, sanctions.BAN, self._wall_time_s())
                if deletion.is_gone(player.id, restriction):
                    raise Refused(codes.REFUSAL_CODE_NO_SUCH_PLAYER)
            profile = (await self._profiles.read(player.id)).value or Profile()
            lobby = lobbies.with_player(lobby, as_named_now(self._restrictions, player, profile))
        return lobby

    async def _check_free(self, reservation: Entry[Reservation]) -> None:
        code = (reservation.value or Reservation()).code
        lobby = (await self._lobbies.get(code)).value if code else None
        if lobby and lobby.stage != lobbies.OPEN:
            await self._reserver.release(reservation)  # It leaves such a lobby's members alone.


@contextlib.contextmanager
def _naming(player_id: str) -> Iterator[None]:
    """Says which player a refusal is about."""
    try:
        yield
    except Refused as refused:
        refused.refusal.arguments["player_id"] = player_id
        raise
