"""Highway's moves, by name."""

from collections.abc import Iterable

from roundtrip.games.game import Square
from roundtrip.games.highway.choices import plain_move
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.highway_pb2 import HighwayMove

ROLL = plain_move("roll")
SKIP = plain_move("skip")
BUY = plain_move("buy")
CLAIM = plain_move("claim")
AUTO_SELL = plain_move("auto_sell")


def build(count: int) -> Move:
    """Building no chips is a skip."""
    return Move(highway=HighwayMove(build=HighwayMove.Build(count=count))) if count else SKIP


def place(site_id: str) -> Move:
    return Move(highway=HighwayMove(place=HighwayMove.Place(site=site_id)))


def sell(square: Square, keep: Iterable[str] = ()) -> Move:
    return Move(highway=HighwayMove(sell=HighwayMove.Sell(square=square, keep=keep)))
