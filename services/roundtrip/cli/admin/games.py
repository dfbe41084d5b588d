"""`roundtrip admin games`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToJson

from roundtrip.cli.admin.command import After, FromDay, Limit, ToDay, command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.text import duration, next_page, occupant_name, said, table, when
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.screen import show as show_line
from roundtrip.v1 import admin_pb2 as api

commands = group("Find games, and read them.")

RoomId = Annotated[str, typer.Argument(metavar="ROOM", help="A room's id.")]


@command(commands, "list")
def list_games(
    admin: Connection,
    player: Annotated[str, typer.Option(metavar="ID", help="A player's id.")] = "",
    code: Annotated[str, typer.Option(help="A room's code, link or id.")] = "",
    game: Annotated[str, typer.Option(help="A game's name, such as travel.")] = "",
    from_day: FromDay = "",
    to_day: ToDay = "",
    limit: Limit = 50,
    after: After = "",
) -> None:
    """List games, latest first."""
    request = api.FindGamesRequest(
        player_id=player,
        code=code,
        game=game,
        from_day=from_day,
        to_day=to_day,
        limit=limit,
        after=after,
    )
    found = admin.call(request, api.FindGamesResponse)
    admin.print(found, [*_describe(found.games), *next_page(found.next)])


@command(commands, "show")
def show(admin: Connection, room_id: RoomId) -> None:
    """Show a game's dates, seats and result."""
    found = admin.call(api.GetGameRecordRequest(room_id=room_id), api.GetGameRecordResponse)
    game = found.game
    seats = (
        (
            each.seat,
            occupant_name(each.occupant),
            each.occupant.player.id,
            each.rank or "",
            each.worth if each.rank else "",
            "yes" if each.lost_seat else "",
        )
        for each in game.seats
    )
    lines = [*_describe([game]), ""]
    lines += table(("SEAT", "NICKNAME", "ID", "RANK", "WORTH", "LOST SEAT"), seats, "")
    lines.append("")
    if game.ending:
        played = f"round {game.rounds}, after {duration(game.time_ms)}"
        lines.append(f"Ended {when(game.ended_at)} in {played}.")
    lines.append(f"Lines of chat: {found.chat_lines}. Trades: {found.trades}.")
    admin.print(found, lines)


@command(commands, "chat")
def chat(admin: Connection, room_id: RoomId) -> None:
    """Show a game's chat. The audit log records that."""
    found = admin.call(api.GetGameChatRequest(room_id=room_id), api.GetGameChatResponse)
    rows = (
        (when(each.at), each.line.player.id, each.line.player.nickname, said(each.line.say))
        for each in found.lines
    )
    admin.print(found, table(("TIME", "ID", "NICKNAME", "SAID"), rows, "No chat is kept."))


@command(commands, "trades")
def trades(admin: Connection, room_id: RoomId) -> None:
    """Show the terms of a game's trades. The audit log records that."""
    found = admin.call(api.GetGameTradesRequest(room_id=room_id), api.GetGameTradesResponse)

    def goods(seat: int, cash: int, squares: Iterable[int]) -> str:
        names = [found.squares[at].en if at in found.squares else f"square {at}" for at in squares]
        return f"seat {seat}: " + (", ".join([f"cash {cash}"] * bool(cash) + names) or "nothing")

    rows = (
        (
            when(each.at),
            goods(each.proposer, each.terms.give_cash, each.terms.give),
            goods(each.receiver, each.terms.take_cash, each.terms.take),
        )
        for each in found.trades
    )
    admin.print(found, table(("TIME", "PROPOSER GAVE", "RECEIVER GAVE"), rows, "No trades."))


@command(commands, "replay")
def replay(
    admin: Connection,
    room_id: RoomId,
    output: Annotated[Path | None, typer.Option(help="The file, if not standard output.")] = None,
) -> None:
    """Write a game's replay file, which `roundtrip verify` and the page read."""
    found = admin.call(api.GetGameReplayRequest(room_id=room_id), api.GetGameReplayResponse)
    text = MessageToJson(found.replay, indent=None)
    if output is None:
        show_line(text)
        return
    try:
        output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise CannotRun(f"Cannot write {output}: {error.strerror}.") from None


def _describe(games: Iterable[api.GameRecord]) -> Iterator[str]:
    rows = (
        (
            each.room_id,
            when(each.began_at),
            each.game,
            each.kind,
            each.ending or "running",
            ", ".join(occupant_name(seat.occupant) for seat in each.seats),
        )
        for each in games
    )
    return table(("ROOM", "BEGAN", "GAME", "KIND", "ENDING", "PLAYERS"), rows, "No game matches.")
