"""What an operator calls: the engines' internal gRPC for rooms, and the store for lobbies."""

import asyncio
import contextlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from google.protobuf.message import DecodeError

from roundtrip.bus.kv import LOBBIES, NatsBucket
from roundtrip.bus.operator_connection import OperatorConnection
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import ENGINE, Membership, Peer
from roundtrip.refusal import Refused
from roundtrip.room_codes import code_of_room, read_code
from roundtrip.runtime.errors import CannotRun
from roundtrip.v1 import engine_pb2 as api
from roundtrip.v1.matchmaking_state_pb2 import StoredLobby
from roundtrip.v1.table_pb2 import Occupant, Phase

LOBBY = "lobby"
_BROKEN = "broken"
_READS_AT_ONCE = 200


@dataclass(frozen=True)
class Listing:
    """A room, or a lobby under the id that its room will have."""

    room_id: str
    state: str
    game: str
    occupants: tuple[Occupant, ...]
    time_ms: int = 0
    round: int = 0

    @property
    def code(self) -> str:
        return code_of_room(self.room_id)

    def matches(self, text: str) -> bool:
        """By its code, as players type it, its id, a player's id, or a part of a nickname."""
        players = [each.player for each in self.occupants if each.HasField("player")]
        return (
            _as_code(text) == self.code
            or text in (self.room_id, *(player.id for player in players))
            or any(_folded(text) in _folded(player.nickname) for player in players)
        )


class Operator:
    """Its calls raise Refused or StoreUnavailable."""

    def __init__(self, connection: OperatorConnection) -> None:
        self._membership = connection.membership
        self._rpc_client = connection.rpc_client
        self._lobbies = NatsBucket(connection.store, LOBBIES)

    async def listings(self) -> list[Listing]:
        rooms = await self._rooms()
        started = {room.room_id for room in rooms}
        return rooms + [each for each in await self._open_lobbies() if each.room_id not in started]

    async def room_id(self, text: str) -> str:
        """The id of the room that an id or a code names. Raises CannotRun."""
        code = _as_code(text)
        if code is None:
            return text
        found = [each for each in await self.listings() if each.code == code]
        if not found:
            raise CannotRun(f"No room has the code {code}.")
        if len(found) > 1:
            ids = ", ".join(each.room_id for each in found)
            raise CannotRun(f"{code} is the code of several rooms. Name one by its id: {ids}.")
        if found[0].state == LOBBY:
            raise CannotRun(f"{code} is a lobby, whose game has not started.")
        return found[0].room_id

    async def inspect(self, room_id: str, records: int) -> api.InspectRoomResponse:
        request = api.InspectRoomRequest(room_id=room_id, records=records)
        return await self._rpc_client.call(ENGINE, request, api.InspectRoomResponse)

    async def close(self, room_id: str) -> Phase.ValueType:
        request = api.CloseRoomRequest(room_id=room_id)
        return (await self._rpc_client.call(ENGINE, request, api.CloseRoomResponse)).phase

    async def _rooms(self) -> list[Listing]:
        """Any engine lists every room, but only a room's owner knows that it has broken."""
        rooms = await _rooms_through(self._rpc_client)
        engines = [self._membership.peers[name] for name in self._membership.names(ENGINE)]
        if len(engines) == 1:
            return rooms
        broken = set[str]().union(*await asyncio.gather(*map(_broken_on, engines)))
        return [replace(each, state=_BROKEN) if each.room_id in broken else each for each in rooms]

    async def _open_lobbies(self) -> list[Listing]:
        codes, listings = sorted(await self._lobbies.keys()), list[Listing]()
        for start in range(0, len(codes), _READS_AT_ONCE):
            reads = map(self._lobbies.get, codes[start : start + _READS_AT_ONCE])
            listings += _lobby_listings(data for _, data in await asyncio.gather(*reads))
        return listings


async def _rooms_through(rpc_client: RpcClient) -> list[Listing]:
    rooms: list[Listing] = []
    request = api.ListRoomsRequest()
    while True:
        page = await rpc_client.call(ENGINE, request, api.ListRoomsResponse)
        rooms += map(_room_listing, page.rooms)
        if not page.next:
            return rooms
        request.after = page.next


async def _broken_on(engine: Peer) -> set[str]:
    alone = Membership(partitions=1)
    alone.add(engine)
    rpc_client = RpcClient(alone)
    try:
        return {each.room_id for each in await _rooms_through(rpc_client) if each.state == _BROKEN}
    except Refused:  # It has gone, and its rooms are read afresh by others.
        return set()
    finally:
        await rpc_client.close()


def _room_listing(room: api.ListRoomsResponse.Room) -> Listing:
    if room.phase:
        state = Phase.Name(room.phase).removeprefix("PHASE_").lower()
    else:
        state = _BROKEN if room.HasField("plan") else "unreadable"
    plan = room.plan
    return Listing(room.id, state, plan.game, tuple(plan.occupants), room.time_ms, room.round)


def _lobby_listings(records: Iterable[bytes]) -> Iterable[Listing]:
    for data in records:
        with contextlib.suppress(DecodeError):
            lobby = StoredLobby.FromString(data)
            if lobby.stage in (StoredLobby.STAGE_OPEN, StoredLobby.STAGE_STARTING):
                occupants = tuple(member.occupant for member in lobby.members)
                yield Listing(lobby.room_id, LOBBY, lobby.rules.game, occupants)


def _as_code(text: str) -> str | None:
    try:
        return read_code(text)
    except Refused:
        return None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
