"""A lobby's room: having the engine create it, and learning that it has ended."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import structlog

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.closed_lobbies import ClosedLobbies
from roundtrip.matchmaking.fulfilled import after_game
from roundtrip.matchmaking.kv import Entry, TypedBucket, retry_on_conflict
from roundtrip.matchmaking.results import OutcomeSource, Results
from roundtrip.refusal import Refused
from roundtrip.room_codes import code_of_room, new_room_id
from roundtrip.runtime.errors import Conflict
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby
from roundtrip.v1.table_pb2 import PHASE_PAUSED, PHASE_RUNNING, Plan, Update

log = structlog.get_logger()


class EngineClient(OutcomeSource, Protocol):
    """Each method raises Refused."""

    async def games(self) -> Sequence[GameInfo]: ...

    async def game(self, name: str) -> GameInfo: ...

    async def create_room(self, room_id: str, plan: Plan) -> None: ...

    async def get_room(
        self, room_id: str, player_id: str, *, brief: bool = False
    ) -> Update | None: ...

    async def get_holders(self, room_id: str) -> Sequence[str]:
        """Players with a seat in an unfinished game. An older engine names nobody."""


def is_live(room: Update | None) -> bool:
    return room is not None and room.table.phase in (PHASE_RUNNING, PHASE_PAUSED)


@dataclass
class RoomLifecycle:
    _reservations: TypedBucket[Reservation]
    _lobbies: TypedBucket[StoredLobby]
    _closed: ClosedLobbies
    _engine: EngineClient
    _results: Results

    async def launch(self, entry: Entry[StoredLobby]) -> Entry[StoredLobby]:
        """Creates a starting lobby's room. Idempotent, and safe to call concurrently."""
        lobby = entry.value
        if lobby is None or lobby.stage != lobbies.STARTING:
            return entry
        try:
            await self._engine.create_room(lobby.room_id, lobbies.plan_of(lobby))
        except Refused as refused:
            if refused.code != codes.REFUSAL_CODE_UNAVAILABLE:
                log.warning("a room was refused", room=lobby.room_id, cause=str(refused))
                await self._lobbies.put(entry, None if lobby.instant else _reopened(lobby))
                for player_id in lobbies.humans(lobby) if lobby.instant else ():
                    await retry_on_conflict(
                        partial(self._end_ticket, player_id, lobby.code, refused)
                    )
            raise
        try:
            return await self._lobbies.put(entry, lobbies.at_stage(lobby, lobbies.STARTED))
        except Conflict:
            # Starting again from the top, a caller would be told that it is already playing.
            entry = await self._lobbies.get(entry.key)
            if entry.value is None or entry.value.room_id != lobby.room_id:
                raise
            return entry

    async def holds_seat(self, lobby: StoredLobby, player_id: str) -> bool:
        """If not, notes whether they abandoned it, since they may be about to queue again."""
        room = await self._engine.get_room(lobby.room_id, player_id, brief=True)
        if lobby.rated and room and not room.HasField("own"):
            await self._results.note_if_abandoned(lobby.room_id, player_id)
        return room is not None and is_live(room) and room.HasField("own")

    async def known_holders(self, lobby: StoredLobby) -> Sequence[str]:
        """Of anybody else, ask `holds_seat`."""
        return await self._engine.get_holders(lobby.room_id)

    async def finish_if_gone(self, lobby: StoredLobby) -> None:
        """Finishes a started lobby whose room has gone without an outcome."""
        if not is_live(await self._engine.get_room(lobby.room_id, "", brief=True)):
            await self.finish(lobby.room_id)

    async def finish(self, room_id: str) -> None:
        """Frees the players of a room that has ended, and deletes its lobby."""

        async def attempt() -> None:
            entry = await self._lobbies.get(code_of_room(room_id))
            if entry.value is None or entry.value.room_id != room_id:
                return
            # Reservations go first: a ticket whose lobby had gone would be back in the queue.
            for player_id in lobbies.humans(entry.value):
                reservation = await self._reservations.get(player_id)
                if reservation.value and reservation.value.code == entry.key:
                    await self._reservations.put(reservation, after_game(reservation.value))
            await self._closed.record(entry.value, "ended")
            await self._lobbies.put(entry, None)

        await retry_on_conflict(attempt)

    async def _end_ticket(self, player_id: str, code: str, refused: Refused) -> None:
        """Left in the queue, it would be matched and refused for ever, and its player not told."""
        reservation = await self._reservations.get(player_id)
        if (
            reservation.value
            and reservation.value.code == code
            and reservation.value.HasField("ticket")
        ):
            await self._reservations.put(reservation, Reservation(refusal=refused.refusal))


def _reopened(lobby: StoredLobby) -> StoredLobby:
    """An earlier attempt might yet make the room, for these members. So its id is given up."""
    reopened = copy.copy(lobby)
    reopened.stage, reopened.room_id = lobbies.OPEN, new_room_id(lobby.code)
    return reopened
