"""What every service knows of a deletion: its mark in a player's restriction, and what it removes.

The mark is written first, and stays. Gateways refuse the player, matchmaking carries the deletion
out and marks it finished, and the admin service then clears its database.
"""

from collections.abc import Callable, Container, Iterable

from roundtrip.ids import ACCOUNT
from roundtrip.nicknames import numbered_nickname
from roundtrip.v1.report_pb2 import StoredReport
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player


def begin(player_id: str, now_s: float, restriction: Restriction) -> None:
    """Sanctions stay without their reasons, so that deleting an account does not lift them."""
    if is_gone(player_id, restriction):
        return
    restriction.deletion.at, restriction.deletion.finished_at = now_s, 0
    restriction.ClearField("rename")
    restriction.ClearField("blocked")
    for sanction in restriction.sanctions:
        sanction.reason = ""


def is_under_way(restriction: Restriction) -> bool:
    return restriction.HasField("deletion") and not restriction.deletion.finished_at


def is_gone(player_id: str, restriction: Restriction) -> bool:
    """A guest is for good. An account can start afresh once its deletion has finished."""
    if player_id.startswith(ACCOUNT):
        return is_under_way(restriction)
    return restriction.HasField("deletion")


def remove_names(players: Iterable[Player], deleted: Container[str]) -> None:
    """Others' records keep the id, under a name that every client can show."""
    for player in players:
        if player.id in deleted:
            player.nickname = numbered_nickname(player.id)


def remove_from_report(report: StoredReport, deleted: Container[str]) -> None:
    """The comment goes with either of the two, since one wrote it and it is about the other."""
    if report.reporter_id in deleted or report.reported.id in deleted:
        report.comment = ""
    if report.reported.id in deleted:
        report.reported.nickname = ""
    for index in reversed(range(len(report.lines))):
        if report.lines[index].player.id in deleted:
            del report.lines[index]


def deleted_among(
    players: Iterable[Player], restriction_of: Callable[[str], Restriction]
) -> set[str]:
    """Of a game's players. An account that has started afresh was nameless in its earlier games."""
    return {
        player.id
        for player in players
        if (restriction := restriction_of(player.id)).HasField("deletion")
        and (is_gone(player.id, restriction) or player.nickname == numbered_nickname(player.id))
    }
