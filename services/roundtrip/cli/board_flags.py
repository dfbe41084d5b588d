"""How a command that plays finds its boards, reads room options, and says which board it is on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from roundtrip.games.board_files import Boards, load_boards
from roundtrip.games.boards import BadBoard
from roundtrip.games.registry import GAMES
from roundtrip.plans import BOARD, DEFAULT_BOARD, complete_options, format_options
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.screen import note, printable
from roundtrip.v1.games_pb2 import GameInfo

BoardsDir = Annotated[
    Path | None,
    typer.Option(envvar="ROUNDTRIP_BOARDS_DIR", metavar="FOLDER", help="A folder of boards."),
]
RoomOptions = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A room option. Repeatable.")
]


def open_boards(folder: Path | None, *, name_all: bool = False) -> Boards:
    """Says which of the folder's files are not used. Raises CannotRun."""
    try:
        boards = load_boards(GAMES, folder)
    except BadBoard as error:
        raise CannotRun(printable(f"Cannot use the board {error}")) from None
    for cause in boards.unused:
        note(f"Not used: {cause}.")
    for cause in boards.warnings:
        note(f"Used all the same: {cause}.")
    for game, by_id in boards.games.items() if folder and name_all else ():
        for board_id in by_id:
            name_board(boards, game, board_id)
    return boards


def name_defaults(folder: Path | None) -> None:
    """For a command that plays every game on its default board."""
    if folder:
        boards = open_boards(folder)
        for game in boards.games:
            name_board(boards, game)


def name_board(boards: Boards, game: str, board_id: str = DEFAULT_BOARD) -> None:
    picked = "" if board_id == DEFAULT_BOARD else f", with {BOARD}={board_id}"
    note(f"Board of {game}{picked}: {boards.files.get((game, board_id), 'built in')}")


def read_options(info: GameInfo, pairs: Sequence[str] | None) -> dict[str, str]:
    given = dict(pair.lower().partition("=")[::2] for pair in pairs or ())
    try:
        return complete_options(info, given)
    except Refused as refused:
        name, known = refused.refusal.arguments["option"], ", ".join(format_options(info))
        cause = f"cannot set {name!r} so. {info.game} has: {known or 'no options'}."
        raise typer.BadParameter(cause, param_hint="--option") from None
