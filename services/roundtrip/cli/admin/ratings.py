"""`roundtrip admin farms`, `leaderboard`, and `games void`."""

from typing import Annotated

import typer

from roundtrip.cli.admin.command import Limit, command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.games import RoomId
from roundtrip.cli.admin.players import PlayerId
from roundtrip.cli.admin.text import occupant_name, table, when
from roundtrip.v1 import moderation_pb2 as api

games = typer.Typer()
farms = group("List and dismiss the flags of suspected rating farms, as a moderator.")
leaderboard = group("Show a leaderboard, and take lines off it.")

Game = Annotated[str, typer.Argument(help="A game's name, such as travel.")]


@command(games, "void")
def void(
    admin: Connection,
    room_id: RoomId,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Only operators see it.")] = "",
) -> None:
    """Give back the rating points that a game moved, once."""
    done = admin.call(api.VoidGameRequest(room_id=room_id, reason=reason), api.VoidGameResponse)
    rows = ((x.player.id, x.player.nickname, f"{x.points:+}") for x in done.game.changes)
    voided = f"{room_id} was voided by {done.game.operator} at {when(done.game.at)}."
    admin.print(done, [voided, "", *table(("ID", "NICKNAME", "POINTS"), rows, "")])


@command(farms, "list")
def list_flags(admin: Connection, limit: Limit = 50) -> None:
    """List the players whose rated wins look arranged, and the games that trades handed away."""
    found = admin.call(api.ListFarmFlagsRequest(limit=limit), api.ListFarmFlagsResponse)
    rows = (
        (x.player.id, x.player.nickname, f"{x.suspect_wins} of {x.wins}", ", ".join(x.signs))
        for x in found.flags
    )
    players = table(("ID", "NICKNAME", "SUSPECT WINS", "SIGNS"), rows, "No player is flagged.")
    header = ("ROOM", "ENDED", "GIVER", "CHANCE", "TAKER", "CHANCE", "TRADES")
    trades = table(header, map(_trade_row, found.trade_flags), "No trade is flagged.")
    admin.print(found, [*players, "", *trades])


def _trade_row(flag: api.TradeFlag) -> tuple[object, ...]:
    giver = occupant_name(flag.giver), f"{-flag.fall:+.0%}"
    taker = occupant_name(flag.taker), f"{flag.rise:+.0%}"
    return flag.room_id, when(flag.ended_at), *giver, *taker, flag.trades


@command(farms, "dismiss")
def dismiss(admin: Connection, player_id: PlayerId) -> None:
    """Drop a player's flag, until later games give new cause."""
    done = admin.call(api.DismissFarmFlagRequest(player_id=player_id), api.DismissFarmFlagResponse)
    admin.print(done, [f"{player_id} is not flagged."])


@command(farms, "dismiss-trade")
def dismiss_trade(admin: Connection, room_id: RoomId) -> None:
    """Drop the flag on a game's trades, for good."""
    done = admin.call(api.DismissTradeFlagRequest(room_id=room_id), api.DismissTradeFlagResponse)
    admin.print(done, [f"{room_id} is not flagged."])


@command(leaderboard, "show")
def show(admin: Connection, game: Game) -> None:
    """Show a leaderboard, and whose lines have been removed from it."""
    found = admin.call(api.ListLeaderboardLinesRequest(game=game), api.ListLeaderboardLinesResponse)
    rows = [
        (str(x.rank), x.player.id, x.player.nickname, str(x.rating.points)) for x in found.entries
    ]
    rows += (("removed", each.id, each.nickname, "") for each in found.removed)
    admin.print(found, table(("RANK", "ID", "NICKNAME", "POINTS"), rows, "It is empty."))


@command(leaderboard, "remove")
def remove(admin: Connection, game: Game, player_id: PlayerId) -> None:
    """Keep a player off a leaderboard. Their rating stays."""
    request = api.RemoveLeaderboardLineRequest(player_id=player_id, game=game)
    done = admin.call(request, api.RemoveLeaderboardLineResponse)
    admin.print(done, [f"{player_id} is off the leaderboard of {game}."])


@command(leaderboard, "restore")
def restore(admin: Connection, game: Game, player_id: PlayerId) -> None:
    """Let a player back on a leaderboard."""
    request = api.RestoreLeaderboardLineRequest(player_id=player_id, game=game)
    done = admin.call(request, api.RestoreLeaderboardLineResponse)
    admin.print(done, [f"{player_id} can be on the leaderboard of {game} again."])
