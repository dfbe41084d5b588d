"""`roundtrip admin players`."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from roundtrip.cli.admin.command import Limit, command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.text import table, when
from roundtrip.v1 import admin_pb2 as api

commands = group("Find players, and act on them.")

PlayerId = Annotated[str, typer.Argument(metavar="ID", help="A player's id.")]


@command(commands, "find")
def find(
    admin: Connection,
    text: Annotated[str, typer.Argument(help="An id, an app's `sub`, or part of a nickname.")],
    limit: Limit = 50,
) -> None:
    """List the players who match, by a present or a former nickname."""
    found = admin.call(api.FindPlayersRequest(text=text, limit=limit), api.FindPlayersResponse)
    more = ["There are more: raise --limit, or narrow the search."] if found.more else []
    admin.print(found, [*_describe(found.players), *more])


@command(commands, "show")
def show(admin: Connection, player_id: PlayerId) -> None:
    """Show a player and their ratings."""
    request = api.GetPlayerRecordRequest(player_id=player_id)
    found = admin.call(request, api.GetPlayerRecordResponse)
    ratings = ((each.game, each.points, each.games, each.wins) for each in found.ratings)
    header = ("GAME", "POINTS", "RATED GAMES", "WINS")
    admin.print(found, [*_describe([found.player]), "", *table(header, ratings, "No ratings.")])


def _describe(players: Iterable[api.PlayerRecord]) -> Iterator[str]:
    rows = (
        (
            each.id,
            each.nickname or ("(deleted)" if each.HasField("deleted_at") else ""),
            each.games,
            when(each.first_seen_at),
            when(each.last_seen_at),
            ", ".join(each.former_nicknames),
        )
        for each in players
    )
    header = ("ID", "NICKNAME", "GAMES", "FIRST SEEN", "LAST SEEN", "FORMERLY")
    return table(header, rows, "No player matches.")
