"""Reads and edits the sanctions and the announcement in restrictions. No I/O."""

from typing import TypeAlias

from roundtrip.refusal import Refused
from roundtrip.v1 import conduct_pb2 as conduct
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.conduct_pb2 import Announcement, Sanction, SanctionKind
from roundtrip.v1.restriction_pb2 import Restriction

ANNOUNCEMENT = "service.announcement"
"""Its key. No player's id has a dot."""

Kind: TypeAlias = SanctionKind.ValueType
WARNING = conduct.SANCTION_KIND_WARNING
MUTE = conduct.SANCTION_KIND_MUTE
RENAME = conduct.SANCTION_KIND_RENAME
BAN = conduct.SANCTION_KIND_BAN

_REFUSALS = {
    MUTE: codes.REFUSAL_CODE_MUTED,
    RENAME: codes.REFUSAL_CODE_NICKNAME_LOCKED,
    BAN: codes.REFUSAL_CODE_BANNED,
}


def in_force(restriction: Restriction, now_s: float) -> list[Sanction]:
    return [each for each in restriction.sanctions if not each.until or now_s < each.until]


def find(restriction: Restriction, kind: Kind, now_s: float) -> Sanction | None:
    return next((each for each in in_force(restriction, now_s) if each.kind == kind), None)


def check(restriction: Restriction, kind: Kind, now_s: float) -> None:
    """Refuses a player who is under it. It names no time to retry, or clients would wait unseen."""
    if sanction := find(restriction, kind, now_s):
        raise Refused(_REFUSALS[kind], reason=sanction.reason, until=sanction.until)


def impose(sanction: Sanction, restriction: Restriction) -> None:
    _remove(sanction.kind, restriction)
    restriction.sanctions.append(sanction)


def lift(player_is_account: bool, kind: Kind, restriction: Restriction) -> None:
    """A guest keeps the name that they were given, and an account gets its app's again."""
    _remove(kind, restriction)
    if kind == RENAME and player_is_account:
        restriction.ClearField("rename")


def inherit(guest: Restriction, account: Restriction) -> None:
    """Linking to an account sheds nothing, but for a nickname, which is the app's from then on."""
    own = {RENAME, *(each.kind for each in account.sanctions)}
    account.sanctions.extend(each for each in guest.sanctions if each.kind not in own)
    account.unlisted_games[:] = sorted({*account.unlisted_games, *guest.unlisted_games})
    account.banned_at_address[:] = sorted({*account.banned_at_address, *guest.banned_at_address})


def acknowledge(sanction_id: str, restriction: Restriction) -> None:
    for sanction in [each for each in restriction.sanctions if each.id == sanction_id]:
        sanction.acknowledged = True
        if sanction.kind == WARNING:
            _remove(WARNING, restriction)


def announcement_in(restriction: Restriction, now_s: float) -> Announcement:
    """Without a notice that has ended."""
    stored = restriction.announcement
    has_ended = 0 < stored.notice_until <= now_s
    return Announcement(maintenance=stored.maintenance) if has_ended else stored


def announce(announcement: Announcement, restriction: Restriction) -> None:
    restriction.ClearField("announcement")
    if announcement.ByteSize():
        restriction.announcement.CopyFrom(announcement)


def _remove(kind: Kind, restriction: Restriction) -> None:
    for index in reversed(range(len(restriction.sanctions))):
        if restriction.sanctions[index].kind == kind:
            del restriction.sanctions[index]
    if kind == BAN:
        restriction.ClearField("address_ban")
