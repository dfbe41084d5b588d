"""A beginner at Highway.

It builds with nearly all that it has, is sometimes too timid to buy, puts a free chip on any route
of its own, and always hurries out of the Rest area.
"""

from random import Random

from roundtrip.bots.highway import moves
from roundtrip.bots.highway.policy import HighwayBot
from roundtrip.bots.highway.position import Position
from roundtrip.v1.games_pb2 import Move

_DITHERS = 0.25
_POCKET_MONEY = 100


class EasyHighway(HighwayBot):
    def buy(self, at: Position, random: Random) -> Move:
        is_sure = at.cash >= self.layout.data.starting_cash
        return moves.BUY if is_sure or random.random() >= _DITHERS else moves.SKIP

    def build(self, at: Position, random: Random) -> Move:
        most = len(at.buildable(at.cash - _POCKET_MONEY))
        return moves.build(random.randint(0, most) if random.random() < _DITHERS else most)

    def gift(self, at: Position, random: Random) -> Move:
        sites = [site for square in at.deeds_of(at.seat) for site in at.empty_sites(square)]
        return moves.place(self.layout.site_ids[random.choice(sites)]) if sites else moves.SKIP

    def rest(self, at: Position, random: Random) -> Move:
        return moves.ROLL

    def debt(self, at: Position, random: Random) -> Move:
        return moves.AUTO_SELL
