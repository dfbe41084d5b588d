"""One client's stream, and what the gateway remembers about it."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Protocol

from roundtrip.gateway.envelopes import answer_head, update_head
from roundtrip.gateway.limits import Source
from roundtrip.gateway.metrics import count_refusal
from roundtrip.gateway.roster import Roster
from roundtrip.gateway.tokens import Identity
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.refusal_pb2 import Refusal
from roundtrip.v1.table_pb2 import Answer, Update

_MOST_UNCONFIRMED = 32


class Connection(Protocol):
    """A gRPC stream or a WebSocket. Neither method waits, or calls back before it returns."""

    def send(self, response: bytes) -> None:
        """Takes a serialized PlayResponse. A client that lets too much pile up is dropped."""

    def close(self) -> None:
        """Ends the stream after what has been sent."""


@dataclass(slots=True, eq=False)
class Session:
    connection: Connection
    source: Source
    player_id: str = ""
    """Empty until Hello."""
    nickname: str = ""
    identity: Identity | None = None
    standing: bytes = b""
    """The last Standing that it was sent."""
    expiry: asyncio.TimerHandle | None = field(default=None, repr=False)
    is_closed: bool = False

    room_id: str = ""
    """The room that it follows."""
    seen: int = 0
    """The number of the last update that it was sent; 0 while it needs a whole view."""
    is_seated: bool | None = None
    """Whether its player holds a seat in that room; None until the engine has said."""
    has_ended: bool = False
    """Whether that room's game has."""

    place: bytes | None = None
    """The last Place that it was sent."""
    lobby_id: str = ""
    own_room_id: str = ""
    """The room in which matchmaking last said that its player has a seat."""
    probed_room_id: str = ""
    """A room in which a clock says that its player has a seat, though it has not been told so."""
    denied_room_id: str = ""
    """That room, once matchmaking has answered that its player is somewhere else."""
    chat_id: str = ""
    lobby_roster: Roster | None = None
    """Of the latest lobby that its player was in."""
    room_roster: Roster | None = None
    """Of the latest room that it was sent an update of."""

    def roster_of(self, room_id: str) -> Roster | None:
        rosters = (self.room_roster, self.lobby_roster)
        return next((each for each in rosters if each and each.room_id == room_id), None)

    def at_table(self, player_ids: Collection[str]) -> list[str]:
        """Those who sit in its room. Until that is known, the first few who might."""
        if roster := self.roster_of(self.room_id):
            return [each for each in roster.nicknames if each in player_ids]
        return sorted(player_ids)[:_MOST_UNCONFIRMED]

    def send(self, response: PlayResponse) -> None:
        self.connection.send(response.SerializeToString())

    def send_update(self, update: bytes) -> None:
        """Wraps a serialized Update, and opens only a room's first.

        Two PlayResponses end to end would do by the letter of protobuf, but protobuf.js keeps only
        the last where it should merge them.
        """
        if self.is_seated is None:
            self.room_roster = Roster.of_room(Update.FromString(update))
        self.connection.send(update_head(len(update)) + update)

    def answer(self, answer: Answer) -> None:
        if answer.HasField("refusal"):
            count_refusal(answer.refusal.code)
        data = answer.SerializeToString()
        self.connection.send(answer_head(len(data)) + data)

    def refuse(self, refusal: Refusal) -> None:
        count_refusal(refusal.code)
        self.send(PlayResponse(refusal=refusal))
