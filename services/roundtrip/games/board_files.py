"""Boards on disk: what their files are called, and reading a folder of them."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from roundtrip.games.boards import BadBoard, repeated_key
from roundtrip.games.game import Game
from roundtrip.plans import DEFAULT_BOARD

MOST_FILE_BYTES = 4 * 2**20
MOST_BOARDS = 16
"""Of one game, with its default."""
NAMING = "GAME.json or GAME-NAME.json"
NAME_RULE = f"1 to 32 letters, digits, - or _, other than {DEFAULT_BOARD}"

_FILE_NAME = re.compile(r"(\w+)(?:-(.*))?\.json")
_NAME = re.compile(r"[\w-]{1,32}")


@dataclass
class Boards:
    """Every game on each of its boards."""

    games: dict[str, dict[str, Game]] = field(default_factory=dict)
    """By game and then by the board's id, the default first."""
    files: dict[tuple[str, str], Path] = field(default_factory=dict)
    """By game and id. A built-in board has none."""
    unused: list[str] = field(default_factory=list)
    """For each file that looks like a board and is not offered: its path, and why."""
    warnings: list[str] = field(default_factory=list)
    """For each file that is offered in spite of a fault: its path, and the fault."""


def load_boards(
    games: Mapping[str, type[Game]], folder: Path | None = None, *, strict: bool = True
) -> Boards:
    """The built-in boards and a folder's. Raises BadBoard.

    If `strict`, a game's default must be sound, though it may repeat a key, as in the first
    release. Any other file that cannot be used is only noted, since a folder may hold drafts too.
    """
    boards = Boards()
    for game, rules in games.items():
        boards.games[game] = {DEFAULT_BOARD: read_file(rules, built_in_file(game))}
    for file in _candidates(games, folder) if folder else ():
        try:
            game, board_id = _place(boards, file)
        except BadBoard as error:
            boards.unused.append(f"{file}: {error}")
            continue
        is_needed = strict and board_id == DEFAULT_BOARD
        try:
            warn = boards.warnings.append if is_needed else None
            boards.games[game][board_id] = read_file(games[game], file, warn)
            boards.files[game, board_id] = file
        except BadBoard as error:
            if is_needed:
                raise
            boards.unused.append(str(error))
    return boards


def identify(games: Collection[str], file_name: str) -> tuple[str, str]:
    """The game and the board's id that a file's name stands for. Raises BadBoard."""
    found = _FILE_NAME.fullmatch(unicodedata.normalize("NFC", file_name).lower())
    if not found or found[1] not in games:
        raise BadBoard(f"a board's file is called {NAMING}, where GAME is {' or '.join(games)}")
    if found[2] is not None and (found[2] == DEFAULT_BOARD or not _NAME.fullmatch(found[2])):
        raise BadBoard(f"the NAME in GAME-NAME.json is {NAME_RULE}")
    return found[1], found[2] or DEFAULT_BOARD


def built_in_file(game: str) -> Path:
    return Path(__file__).with_name(game) / "board.json"


def read_file(rules: type[Game], file: Path, warn: Callable[[str], None] | None = None) -> Game:
    """Raises BadBoard, naming the file. With `warn`, a repeated key is only passed to that."""
    try:
        text = _read_text(file)
        if fault := repeated_key(text):
            if not warn:
                raise BadBoard(fault)
            warn(f"{file}: {fault}")
        return rules(rules.read_board(text))
    except BadBoard as error:
        raise BadBoard(f"{file}: {error}") from None


def _read_text(file: Path) -> str:
    try:
        if file.exists() and not file.is_file():
            raise BadBoard("it is not a file")
        with file.open("rb") as opened:
            data = opened.read(MOST_FILE_BYTES + 1)
        if len(data) > MOST_FILE_BYTES:
            raise BadBoard(f"the file is over {MOST_FILE_BYTES >> 20} MiB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise BadBoard(f"the file cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadBoard(f"line {line} is not UTF-8. Save the file as UTF-8") from None


def _candidates(games: Collection[str], folder: Path) -> Iterator[Path]:
    """What may be meant as a board. Of two names that differ in case, the lower is first."""
    try:
        files = sorted(folder.iterdir(), key=lambda it: (it.name.lower(), it.name.swapcase()))
    except OSError as error:
        raise BadBoard(f"{folder}: the folder cannot be read: {error.strerror}") from None
    for file in files:
        name = file.name.lower()
        if not name.startswith(".") and ("json" in name or name.startswith(("board", *games))):
            yield file


def _place(boards: Boards, file: Path) -> tuple[str, str]:
    game, board_id = identify(boards.games, file.name)
    if other := boards.files.get((game, board_id)):
        raise BadBoard(f"{other.name} is used in its place")
    if board_id != DEFAULT_BOARD and len(boards.games[game]) == MOST_BOARDS:
        raise BadBoard(f"a game has {MOST_BOARDS} boards at most")
    return game, board_id
