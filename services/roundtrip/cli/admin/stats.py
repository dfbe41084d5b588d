"""`roundtrip admin stats`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from roundtrip.cli.admin.command import FromDay, ToDay, command
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.text import duration, table
from roundtrip.tools.screen import show
from roundtrip.v1 import admin_pb2 as api

commands = typer.Typer()

_TABLES = "days, online, games, waits, seat_wins or players"


@command(commands, "stats")
def stats(
    admin: Connection,
    from_day: FromDay = "",
    to_day: ToDay = "",
    csv: Annotated[str, typer.Option(metavar="TABLE", help=f"Print CSV of {_TABLES}.")] = "",
) -> None:
    """Show the service at a glance, by default over the last 30 days."""
    if not csv:
        request = api.GetStatsRequest(from_day=from_day, to_day=to_day)
        found = admin.call(request, api.GetStatsResponse)
        admin.print(found, _describe(found))
        return
    export = api.ExportCsvRequest(table=csv, from_day=from_day, to_day=to_day)
    text = admin.call(export, api.ExportCsvResponse).csv
    if sys.stdout.isatty():
        for line in text.splitlines():
            show(line)
    else:
        sys.stdout.buffer.write(text.encode())


def _describe(found: api.GetStatsResponse) -> Iterator[str]:
    yield f"Players online: {found.players_online}"
    yield f"Games running:  {found.games_running}"
    yield f"Players in all: {found.players_total}"
    yield ""
    days = (
        (
            each.day,
            each.players,
            each.new_players,
            each.returning_players,
            each.peak_online,
            each.games,
            _share(each.completed_games, each.games),
            f"{each.mean_wait_ms / 1000:.1f} s" if each.tickets else "",
        )
        for each in found.days
        if each.players or each.games or each.peak_online
    )
    header = ("DAY", "PLAYERS", "NEW", "RETURNING", "PEAK ONLINE", "GAMES", "COMPLETED", "WAIT")
    yield from table(header, days, "Nobody played on those days.")
    if found.games:
        yield ""
        games = (
            (each.game, each.kind, each.ending, each.games, duration(each.mean_time_ms))
            for each in found.games
        )
        yield from table(("GAME", "KIND", "ENDING", "GAMES", "MEAN TIME"), games, "")
    if found.seat_wins:
        yield ""
        wins = (
            (each.game, each.seats, each.position, each.games, _share(each.wins, each.games))
            for each in found.seat_wins
        )
        yield from table(("GAME", "SEATS", "TURN ORDER", "GAMES", "WINS"), wins, "")


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else ""
