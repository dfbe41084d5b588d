"""Whom blocks keep out of a lobby. No answer differs from one that is given for another reason."""

from collections.abc import Iterable, Iterator

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.refusal import Refused
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1.matchmaking_state_pb2 import StoredLobby
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_GONE


def is_blocked_by_host(restrictions: Restrictions, lobby: StoredLobby, player_id: str) -> bool:
    is_blocked = restrictions.blocks(lobbies.host_of(lobby), player_id)
    return is_blocked and not lobbies.has_member(lobby, player_id)


def check_may_join(restrictions: Restrictions, lobby: StoredLobby, player_id: str) -> None:
    if is_blocked_by_host(restrictions, lobby, player_id):
        raise Refused(REFUSAL_CODE_ROOM_GONE, reason="left")


def is_kept_apart(restrictions: Restrictions, lobby: StoredLobby, player_id: str) -> bool:
    """Whether the service must not bring this player to the lobby's, by an offer or the queue."""
    members = lobbies.humans(lobby)
    is_blocked = any(restrictions.either_blocks(member, player_id) for member in members)
    return is_blocked and player_id not in members


def compatible(
    restrictions: Restrictions, lobby: StoredLobby, player_ids: Iterable[str]
) -> Iterator[str]:
    """Those who may meet the lobby's players, and the ones yielded before them."""
    present = lobbies.humans(lobby)
    for player_id in player_ids:
        if not any(restrictions.either_blocks(each, player_id) for each in present):
            present.append(player_id)
            yield player_id


def to_invite(
    restrictions: Restrictions, host_id: str, player_ids: Iterable[str], other: StoredLobby | None
) -> list[str]:
    """To a rematch. A host who is kept from the `other` one waits only for those who block them."""
    return [
        each
        for each in player_ids
        if not restrictions.blocks(host_id, each)
        and (other is None or each == host_id or restrictions.blocks(each, host_id))
    ]
