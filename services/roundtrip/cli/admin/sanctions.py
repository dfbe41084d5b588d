"""`roundtrip admin players warn`, `mute`, `rename`, `ban`, what lifts each, and `sanctions`."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer
from google.protobuf.timestamp_pb2 import Timestamp

from roundtrip.cli.admin.command import After, Limit, command
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.durations import Duration, duration_option
from roundtrip.cli.admin.players import PlayerId
from roundtrip.cli.admin.text import next_page, table, when
from roundtrip.runtime import sanctions
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.conduct_pb2 import SanctionKind

commands = typer.Typer()

Reason = Annotated[str, typer.Option(metavar="TEXT", help="What the player is told.")]
Report = Annotated[str, typer.Option(metavar="ID", help="A report that this upholds.")]
Addresses = Annotated[
    int,
    duration_option(
        "--address-for", "Keep new guests at their address from quick match and chat this long."
    ),
]


@command(commands, "warn")
def warn(admin: Connection, player_id: PlayerId, reason: Reason, report: Report = "") -> None:
    """Show a player a warning, now or when they next come."""
    request = api.WarnPlayerRequest(player_id=player_id, reason=reason, report_id=report)
    done = admin.call(request, api.WarnPlayerResponse)
    admin.print(done, _describe([done.sanction]))


@command(commands, "mute")
def mute(
    admin: Connection,
    player_id: PlayerId,
    reason: Reason,
    seconds: Duration = 0,
    report: Report = "",
) -> None:
    """Keep a player from chatting."""
    request = api.MutePlayerRequest(
        player_id=player_id, reason=reason, seconds=seconds, report_id=report
    )
    done = admin.call(request, api.MutePlayerResponse)
    admin.print(done, _describe([done.sanction]))


@command(commands, "rename")
def rename(
    admin: Connection,
    player_id: PlayerId,
    reason: Reason,
    nickname: Annotated[str, typer.Option(help="The new one, if not a number.")] = "",
    seconds: Duration = 0,
    report: Report = "",
) -> None:
    """Give a player a nickname that they cannot change."""
    request = api.RenamePlayerRequest(
        player_id=player_id, reason=reason, nickname=nickname, seconds=seconds, report_id=report
    )
    done = admin.call(request, api.RenamePlayerResponse)
    admin.print(done, _describe([done.sanction]))


@command(commands, "ban")
def ban(
    admin: Connection,
    player_id: PlayerId,
    reason: Reason,
    seconds: Duration = 0,
    address_seconds: Addresses = 0,
    report: Report = "",
) -> None:
    """Keep a player from playing. A bot takes their seat in a running game."""
    request = api.BanPlayerRequest(
        player_id=player_id,
        reason=reason,
        seconds=seconds,
        address_seconds=address_seconds,
        report_id=report,
    )
    done = admin.call(request, api.BanPlayerResponse)
    admin.print(done, _describe([done.sanction]))


@command(commands, "unwarn")
def unwarn(admin: Connection, player_id: PlayerId) -> None:
    """Withdraw a warning that the player has yet to read."""
    _lift(admin, player_id, sanctions.WARNING)


@command(commands, "unmute")
def unmute(admin: Connection, player_id: PlayerId) -> None:
    """Let a player chat again."""
    _lift(admin, player_id, sanctions.MUTE)


@command(commands, "unrename")
def unrename(admin: Connection, player_id: PlayerId) -> None:
    """Let a player choose their nickname again."""
    _lift(admin, player_id, sanctions.RENAME)


@command(commands, "unban")
def unban(admin: Connection, player_id: PlayerId) -> None:
    """Let a player play again, and the guests at their address too."""
    _lift(admin, player_id, sanctions.BAN)


@command(commands, "sanctions")
def list_sanctions(
    admin: Connection,
    player_id: Annotated[str, typer.Argument(metavar="[ID]", help="A player's id.")] = "",
    limit: Limit = 50,
    after: After = "",
) -> None:
    """List a player's sanctions, or everybody's, latest first."""
    request = api.ListSanctionsRequest(player_id=player_id, limit=limit, after=after)
    found = admin.call(request, api.ListSanctionsResponse)
    admin.print(found, [*_describe(found.sanctions), *next_page(found.next)])


def _lift(admin: Connection, player_id: str, kind: sanctions.Kind) -> None:
    request = api.LiftSanctionRequest(player_id=player_id, kind=kind)
    done, name = admin.call(request, api.LiftSanctionResponse), _kind_name(kind)
    line = f"The {name} of {player_id} is lifted." if done.lifted else f"{player_id} has no {name}."
    admin.print(done, [line])


def _describe(records: Iterable[api.SanctionRecord]) -> Iterator[str]:
    rows = (
        (
            when(Timestamp(seconds=each.sanction.at)),
            each.player.id,
            each.player.nickname,
            _kind_name(each.sanction.kind),
            _state(each),
            each.operator,
            each.sanction.reason,
        )
        for each in records
    )
    return table(("TIME", "ID", "NICKNAME", "KIND", "STATE", "BY", "REASON"), rows, "No sanctions.")


def _state(record: api.SanctionRecord) -> str:
    if record.lifted_by:
        return f"lifted by {record.lifted_by}"
    if record.sanction.kind == sanctions.WARNING:
        return "unread" if record.in_force else "read"
    until = when(Timestamp(seconds=record.sanction.until))
    return (f"until {until}" if until else "for good") if record.in_force else "ended"


def _kind_name(kind: sanctions.Kind) -> str:
    return SanctionKind.Name(kind).removeprefix("SANCTION_KIND_").lower()
