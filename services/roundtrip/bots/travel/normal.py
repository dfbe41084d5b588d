"""A sound player of Travel, who goes by rules of thumb and counts no odds."""

from random import Random

from roundtrip.bots.odds import dearest_toll
from roundtrip.bots.travel import moves
from roundtrip.bots.travel.policy import TravelBot
from roundtrip.bots.travel.position import Position
from roundtrip.bots.travel.trade import is_good_trade
from roundtrip.games.game import BANK
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.travel_pb2 import TravelOffer

_LEAST_CUSHION = 150
_ROUNDS_WORTH_A_FARE = 25


class NormalTravel(TravelBot):
    def cushion(self, at: Position) -> float:
        """The cash that it keeps against a tax or a toll."""
        return max(_LEAST_CUSHION, dearest_toll(at.tolls, at.owners, at.seat))

    def accepts(self, at: Position, offer: TravelOffer) -> bool:
        return is_good_trade(at, offer, self.cushion(at))

    def buy(self, at: Position, random: Random) -> Move:
        left = at.cash - self.layout.cities[at.player.square].price
        return moves.BUY if left >= self.cushion(at) / 2 else moves.SKIP

    def build(self, at: Position, random: Random) -> Move:
        builds = at.builds(at.cash - self.cushion(at))
        best = max(builds, key=lambda build: (build[3] / build[2], build[2]), default=None)
        return moves.build(*best[:2]) if best else moves.SKIP

    def island(self, at: Position, random: Random) -> Move:
        return moves.USE_PASS if at.player.passes else moves.ROLL

    def travel(self, at: Position, random: Random) -> Move:
        cities = self.layout.cities
        budget = at.cash - self.layout.data.fare - self.cushion(at)
        wanted = [square for square in at.cities_of(BANK) if cities[square].price <= budget]
        if not wanted or at.rounds_left < _ROUNDS_WORTH_A_FARE:
            return moves.SKIP
        return moves.fly(max(wanted, key=lambda square: (cities[square].price, square)))

    def debt(self, at: Position, random: Random) -> Move:
        return moves.AUTO_SELL
