"""Every game, by name."""

from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from roundtrip.games.boards import BadBoard
from roundtrip.games.dialect import Dialect
from roundtrip.games.game import Game
from roundtrip.games.highway.game import Highway
from roundtrip.games.highway.script import HighwayDialect
from roundtrip.games.travel.game import Travel
from roundtrip.games.travel.script import TravelDialect
from roundtrip.v1.games_pb2 import Board

GAMES: Mapping[str, type[Game]] = {"travel": Travel, "highway": Highway}
DIALECTS: Mapping[str, type[Dialect]] = {"travel": TravelDialect, "highway": HighwayDialect}


def load_game(name: str, boards_dir: Path | None = None) -> Game:
    """The game on its built-in board, or on NAME.json if the folder has one."""
    file = resources.files("roundtrip.games") / name / "board.json"
    if boards_dir and (boards_dir / f"{name}.json").exists():
        file = boards_dir / f"{name}.json"
    try:
        return game_on(GAMES[name].read_board(file.read_text(encoding="utf-8-sig")))
    except (BadBoard, OSError, UnicodeError) as error:
        raise BadBoard(f"{file}: {error}") from None


def game_on(board: Board) -> Game:
    return GAMES[board.game](board)
