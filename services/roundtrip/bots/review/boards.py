"""The rules on a replay's board, which came from outside and is checked as a board file is."""

from functools import cache, lru_cache

from google.protobuf import json_format
from google.protobuf.message import Message

from roundtrip.bots.review.errors import Cause, Unreviewable
from roundtrip.bots.review.registry import MODELS
from roundtrip.games.boards import MOST_BYTES, BadBoard
from roundtrip.games.game import Game
from roundtrip.games.registry import GAMES, game_on, load_game
from roundtrip.v1.games_pb2 import Board, GameBoard
from roundtrip.v1.name_pb2 import Name


def checked_game(board: Board) -> Game:
    """Raises Unreviewable."""
    if board.game not in MODELS:
        raise Unreviewable(Cause.UNKNOWN_GAME, detail=board.game[:40])
    if board.data.ByteSize() > MOST_BYTES:
        raise Unreviewable(Cause.BAD_BOARD, detail=f"it must fit in {MOST_BYTES >> 10} KiB")
    try:
        return game_on(_read(board.game, board.data.SerializeToString()))
    except BadBoard as error:
        raise Unreviewable(Cause.BAD_BOARD, detail=str(error)[:200]) from None


def is_custom(board: Board) -> bool:
    """Whether it differs from the built-in board in more than its names."""
    return _nameless(board.game, board.data.SerializeToString()) != _built_in(board.game)


@lru_cache(maxsize=8)
def _read(game: str, data: bytes) -> Board:
    return GAMES[game].read_board(
        json_format.MessageToJson(getattr(GameBoard.FromString(data), game), indent=None)
    )


@cache
def _built_in(game: str) -> GameBoard:
    return _nameless(game, load_game(game).board.data.SerializeToString())


@lru_cache(maxsize=8)
def _nameless(game: str, data: bytes) -> GameBoard:
    board = GameBoard.FromString(data)
    _clear_names(getattr(board, game))
    return board


def _clear_names(message: Message) -> None:
    for field, value in message.ListFields():
        if field.message_type == Name.DESCRIPTOR:
            message.ClearField(field.name)
        elif field.message_type:
            for each in value if field.is_repeated else [value]:
                _clear_names(each)
