"""Travel's moves, by name."""

from roundtrip.games.game import Square
from roundtrip.games.travel.choices import plain_move
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.travel_pb2 import TravelMove

ROLL = plain_move("roll")
SKIP = plain_move("skip")
BUY = plain_move("buy")
PAY = plain_move("pay")
USE_PASS = plain_move("use_pass")
AUTO_SELL = plain_move("auto_sell")


def build(square: Square, level: int) -> Move:
    return Move(travel=TravelMove(build=TravelMove.Build(square=square, level=level)))


def sell(square: Square) -> Move:
    return Move(travel=TravelMove(sell=TravelMove.City(square=square)))


def fly(square: Square) -> Move:
    return Move(travel=TravelMove(fly=TravelMove.City(square=square)))
