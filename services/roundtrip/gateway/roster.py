"""Who is in a lobby or a room, as far as chat and blocking need to know."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from roundtrip.v1.matchmaking_pb2 import Lobby
from roundtrip.v1.table_pb2 import Occupant, Update


class Roster(NamedTuple):
    room_id: str
    nicknames: dict[str, str]
    """By player, as the table shows them."""
    is_public: bool

    @classmethod
    def of_lobby(cls, lobby: Lobby) -> Self:
        occupants = (member.occupant for member in lobby.members)
        # A matchmaker of an earlier release does not set `public`.
        is_public = lobby.public or lobby.rules.listed or lobby.rules.open_to_queue
        return cls(lobby.room_id, _nicknames(occupants), is_public)

    @classmethod
    def of_room(cls, update: Update) -> Self:
        plan = update.table.setup.plan
        return cls(update.room_id, _nicknames(plan.occupants), plan.public or plan.rated)


def _nicknames(occupants: Iterable[Occupant]) -> dict[str, str]:
    return {each.player.id: each.player.nickname for each in occupants if each.HasField("player")}
