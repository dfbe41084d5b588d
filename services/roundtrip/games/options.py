"""The options that games have in common, and a game's description with its boards."""

from collections.abc import Mapping

from roundtrip.games.boards import MOST_MONEY
from roundtrip.games.game import Game, Money
from roundtrip.plans import BOARD, DEFAULT_BOARD
from roundtrip.v1.games_pb2 import GameInfo

STARTING_CASH = "starting_cash"

CHOICE_SECONDS = GameInfo.Option(
    name="choice_seconds", default_value="20", least=10, most=300, implicit_default=True
)
"""The table applies it, to any game that lists it (C2)."""


def starting_cash(rule_book: Money) -> GameInfo.Option:
    """A board may give another default, through `Game.board_defaults`."""
    return GameInfo.Option(
        name=STARTING_CASH,
        default_value=str(rule_book),
        least=100,
        most=MOST_MONEY,
        implicit_default=True,
    )


def describe(boards: Mapping[str, Game]) -> GameInfo:
    """One game's description, given the game on each of its boards by id, the default first."""
    default = boards[DEFAULT_BOARD]
    info = GameInfo()
    info.CopyFrom(default.info)
    info.board_hash = default.board.hash
    for option in info.options:
        option.default_value = default.board_defaults().get(option.name, option.default_value)
    for board_id, game in boards.items():
        info.boards.add(
            id=board_id,
            hash=game.board.hash,
            name=game.board.names.get("board"),
            defaults=game.board_defaults(),
        )
    if len(boards) > 1:
        info.options.insert(
            0,
            GameInfo.Option(
                name=BOARD, default_value=DEFAULT_BOARD, choices=boards, implicit_default=True
            ),
        )
    return info
