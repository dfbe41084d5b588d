"""`roundtrip admin notice` and `maintenance`."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer
from google.protobuf.timestamp_pb2 import Timestamp

from roundtrip.cli.admin.command import command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.durations import Duration
from roundtrip.cli.admin.text import when
from roundtrip.runtime.errors import CannotRun
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.conduct_pb2 import Announcement

commands = typer.Typer()
notice = group("Show, set and clear the notice that all players see.")


@command(notice, "show")
def show(admin: Connection) -> None:
    """Show the notice, and whether maintenance is on."""
    found = admin.call(api.GetAnnouncementRequest(), api.GetAnnouncementResponse)
    admin.print(found, _describe(found.announcement))


@command(notice, "set")
def set_notice(
    admin: Connection,
    ko: Annotated[str, typer.Option(metavar="TEXT", help="In Korean.")] = "",
    en: Annotated[str, typer.Option(metavar="TEXT", help="In English.")] = "",
    seconds: Duration = 0,
) -> None:
    """Show all players a notice. With one language, everybody gets that one."""
    if not (ko + en).strip():
        raise CannotRun("Give the notice with --ko, --en or both.")
    request = api.SetNoticeRequest(notice_ko=ko, notice_en=en, seconds=seconds)
    done = admin.call(request, api.SetNoticeResponse)
    admin.print(done, _describe(done.announcement))


@command(notice, "clear")
def clear(admin: Connection) -> None:
    """Take the notice down."""
    done = admin.call(api.SetNoticeRequest(), api.SetNoticeResponse)
    admin.print(done, _describe(done.announcement))


@command(commands, "maintenance")
def maintenance(
    admin: Connection, state: Annotated[Literal["on", "off"], typer.Argument(help="Its new state.")]
) -> None:
    """Let running games end and start no new ones, or start them again."""
    done = admin.call(api.SetMaintenanceRequest(on=state == "on"), api.SetMaintenanceResponse)
    admin.print(done, _describe(done.announcement))


def _describe(announcement: Announcement) -> Iterator[str]:
    yield f"Maintenance is {'on' if announcement.maintenance else 'off'}."
    facts = {
        "Notice in Korean": announcement.notice_ko,
        "Notice in English": announcement.notice_en,
        "Until": when(Timestamp(seconds=announcement.notice_until)),
    }
    yield from [f"{label}: {text}" for label, text in facts.items() if text] or ["No notice."]
