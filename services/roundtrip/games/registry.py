"""Every game, by name."""

from collections.abc import Mapping
from pathlib import Path

from roundtrip.games.board_files import load_boards
from roundtrip.games.dialect import Dialect
from roundtrip.games.game import Game
from roundtrip.games.highway.game import Highway
from roundtrip.games.highway.script import HighwayDialect
from roundtrip.games.travel.game import Travel
from roundtrip.games.travel.script import TravelDialect
from roundtrip.plans import DEFAULT_BOARD
from roundtrip.v1.games_pb2 import Board

GAMES: Mapping[str, type[Game]] = {"travel": Travel, "highway": Highway}
DIALECTS: Mapping[str, type[Dialect]] = {"travel": TravelDialect, "highway": HighwayDialect}


def load_game(name: str, boards_dir: Path | None = None) -> Game:
    """The game on its built-in board, or on NAME.json if the folder has one."""
    return load_boards({name: GAMES[name]}, boards_dir).games[name][DEFAULT_BOARD]


def game_on(board: Board) -> Game:
    return GAMES[board.game](board)
