"""`roundtrip admin reports`."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

import typer

from roundtrip.cli.admin.command import After, Limit, command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.text import next_page, said, table, when
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.conduct_pb2 import ReportReason

commands = group("Read and resolve players' reports, as a moderator.")

ReportId = Annotated[str, typer.Argument(metavar="REPORT", help="A report's id.")]


@command(commands, "list")
def list_reports(
    admin: Connection,
    state: Annotated[
        Literal["open", "upheld", "dismissed", "all"], typer.Option(help="Which to list.")
    ] = "open",
    player: Annotated[str, typer.Option(metavar="ID", help="The reported player's id.")] = "",
    limit: Limit = 50,
    after: After = "",
) -> None:
    """List reports: open ones oldest first, and others latest first."""
    request = api.ListReportsRequest(
        state="" if state == "all" else state, player_id=player, limit=limit, after=after
    )
    found = admin.call(request, api.ListReportsResponse)
    admin.print(found, [*_describe(found.reports), *next_page(found.next)])


@command(commands, "show")
def show(admin: Connection, report_id: ReportId) -> None:
    """Show a report with the chat around it. The audit log records that."""
    found = admin.call(api.GetReportRequest(report_id=report_id), api.GetReportResponse)
    reported = found.report.reported.id, found.line_id
    rows = (
        (
            ">" if (each.line.player.id, each.line.say.id) == reported else "",
            when(each.at),
            each.line.player.nickname,
            said(each.line.say),
        )
        for each in found.lines
    )
    facts = {
        "Nickname then": found.nickname,
        "Room": found.report.room_id,
        "Comment": found.comment,
    }
    lines = [*_describe([found.report]), ""]
    lines += (f"{label}: {text}" for label, text in facts.items() if text)
    admin.print(found, [*lines, "", *table(("", "TIME", "NICKNAME", "SAID"), rows, "No chat.")])


@command(commands, "resolve")
def resolve(
    admin: Connection,
    report_id: ReportId,
    state: Annotated[Literal["upheld", "dismissed", "open"], typer.Argument(help="Its new state.")],
) -> None:
    """Take a report out of the queue, or put it back."""
    request = api.ResolveReportRequest(report_id=report_id, state=state)
    done = admin.call(request, api.ResolveReportResponse)
    admin.print(done, _describe([done.report]))


def _describe(reports: Iterable[api.ReportRecord]) -> Iterator[str]:
    rows = (
        (
            each.id,
            when(each.at),
            each.state,
            ReportReason.Name(each.reason).removeprefix("REPORT_REASON_").lower(),
            each.reported.id,
            each.reported.nickname,
            each.reporter.nickname or each.reporter.id,
        )
        for each in reports
    )
    header = ("REPORT", "TIME", "STATE", "ABOUT", "ID", "NICKNAME", "REPORTED BY")
    return table(header, rows, "No reports.")
