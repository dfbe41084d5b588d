"""`roundtrip board`."""

import errno
import json
import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from roundtrip.cli.arena import Processes, play_all, require_one_of
from roundtrip.cli.board_flags import BoardsDir, RoomOptions, open_boards, read_options
from roundtrip.games import board_files
from roundtrip.games.boards import BadBoard
from roundtrip.games.game import Game
from roundtrip.games.options import describe
from roundtrip.games.registry import GAMES
from roundtrip.plans import BOARD, DEFAULT_BOARD
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.arena.balance import format_balance, measure_balance
from roundtrip.tools.arena.grounds import BOT_NAMES, bot_makers
from roundtrip.tools.arena.series import Series
from roundtrip.tools.screen import printable, show

board = typer.Typer(
    help="Write a board of your own, check it, and have bots try it.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

OfGame = Annotated[
    str, typer.Option("--game", metavar="GAME", help="For a file whose name does not say.")
]


@board.command()
def new(
    game: Annotated[str, typer.Argument(help=f"One of: {', '.join(GAMES)}.")],
    name: Annotated[
        str, typer.Argument(help="Without one, it replaces the built-in board.", show_default=False)
    ] = "",
    boards_dir: BoardsDir = None,
) -> None:
    """Copy a game's built-in board to GAME-NAME.json, in the boards folder or else this one."""
    require_one_of(GAMES, game := game.lower(), "GAME")
    file_name = f"{game}-{name.lower()}.json" if name else f"{game}.json"
    try:
        board_files.identify(GAMES, file_name)
    except BadBoard:
        raise typer.BadParameter(f"it is {board_files.NAME_RULE}.", param_hint="NAME") from None
    text = board_files.built_in_file(game).read_text(encoding="utf-8")
    if name:
        names = json.dumps({"ko": name, "en": name}, ensure_ascii=False)
        text = text.replace("{", f'{{\n  "name": {names},', 1)
    file = (boards_dir or Path()) / file_name
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as opened:
            opened.write(text)
    except OSError as error:
        raise CannotRun(
            printable(f"Cannot write {error.filename or file}: {error.strerror}.")
        ) from None
    show(f"Wrote {file}. Edit it, and then:")
    for command in ("check", "try"):
        show(f"  roundtrip board {command} {shlex.quote(str(file))}")


@board.command()
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders.", readable=False),
    ] = None,
    game: OfGame = "",
    boards_dir: BoardsDir = None,
) -> None:
    """Name what is wrong with boards: by default, those of the boards folder or else this one."""
    if game:
        require_one_of(GAMES, game, "--game")
    is_sound = True
    for path in paths or [boards_dir or Path()]:
        for line, is_fine in _check(path, game):
            show(line)
            is_sound &= is_fine
    raise typer.Exit(0 if is_sound else 1)


@board.command("try")
def try_board(
    file: Annotated[
        Path,
        typer.Argument(help="A board, or a game's name for its default board.", readable=False),
    ],
    game: OfGame = "",
    seats: Annotated[int | None, typer.Option(help="[default: all]")] = None,
    level: Annotated[
        str, typer.Option(metavar="|".join(BOT_NAMES), help="Of the bots.")
    ] = "normal",
    games: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to play.")] = 400,
    seed: Annotated[int, typer.Option(help="The same seed plays the same games.")] = 1,
    option: RoomOptions = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    processes: Processes = None,
    boards_dir: BoardsDir = None,
) -> None:
    """Have bots play a board: its length, bankruptcies and the first seat's advantage."""
    require_one_of(BOT_NAMES, level, "--level")
    if game:
        require_one_of(GAMES, game, "--game")
    sources, boards = _boards_to_try(file, game, boards_dir)
    info = describe(boards)
    seats = info.most_seats if seats is None else seats
    if not info.least_seats <= seats <= info.most_seats:
        cause = f"{info.game} takes {info.least_seats} to {info.most_seats}, not {seats}."
        raise typer.BadParameter(cause, param_hint="--seats")
    bots, options = [bot_makers(info.game)[level]] * seats, read_options(info, option)
    board_id = options.get(BOARD, DEFAULT_BOARD)
    source, rules = sources[board_id], boards[board_id]
    series = Series(info.game, bots, f"board/{seed}", options, board=rules.board)
    balance = measure_balance(play_all(series, games, processes))
    if as_json:
        show(json.dumps({"board": source, "game": info.game, **asdict(balance)}))
        return
    show(f"{source}: {games} games of {info.game} between {seats} {level} bots.")
    for line in format_balance(balance):
        show(line)


def _check(path: Path, game: str) -> Iterator[tuple[str, bool]]:
    """Lines to print, each with whether it is good news."""
    try:
        if not path.is_dir():
            yield _summary(path, _read(path, game)), True
            return
        boards = board_files.load_boards(GAMES, path, strict=False)
    except BadBoard as error:
        yield f"{error}.", False
        return
    for (name, board_id), file in boards.files.items():
        yield _summary(file, boards.games[name][board_id]), True
    for cause in boards.unused:
        yield f"{cause}.", False
    if not (boards.files or boards.unused):
        yield f"{path}: it holds no {board_files.NAMING}.", False


def _summary(file: Path, game: Game) -> str:
    return f"{file}: a sound board of {game.info.game}, with the hash {game.board.hash}."


def _read(file: Path, game: str) -> Game:
    if not os.path.lexists(file):
        raise BadBoard(f"{file}: {os.strerror(errno.ENOENT)}")
    if not game:
        try:
            game, _ = board_files.identify(GAMES, file.name)
        except BadBoard as error:
            raise BadBoard(f"{file}: {error}. Rename it, or give --game") from None
    return board_files.read_file(GAMES[game], file)


def _boards_to_try(
    file: Path, game: str, boards_dir: Path | None
) -> tuple[Mapping[str, str], Mapping[str, Game]]:
    """Where each came from, and the game on it, by id."""
    if (name := str(file)) in GAMES:
        boards = open_boards(boards_dir)
        by_id = boards.games[name]
        return {x: str(boards.files.get((name, x), "The built-in board")) for x in by_id}, by_id
    try:
        return {DEFAULT_BOARD: name}, {DEFAULT_BOARD: _read(file, game)}
    except BadBoard as error:
        raise CannotRun(printable(f"{error}.")) from None
