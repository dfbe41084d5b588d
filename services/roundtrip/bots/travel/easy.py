"""A beginner at Travel.

It spends down to its last coins, builds wherever the fancy takes it, sometimes dithers, pays to
leave the Island, and trades at face value. It never gives anything away or flies into a toll.
"""

from random import Random

from roundtrip.bots.travel import moves
from roundtrip.bots.travel.policy import TravelBot
from roundtrip.bots.travel.position import Position
from roundtrip.games.game import BANK
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.travel_pb2 import TravelOffer

_DITHERS = 0.25
_FEELS_RICH = 300


class EasyTravel(TravelBot):
    def accepts(self, at: Position, offer: TravelOffer) -> bool:
        terms, cities = offer.terms, self.layout.cities
        gets = terms.give_cash + sum(cities[square].price for square in terms.give)
        gives = terms.take_cash + sum(cities[square].price for square in terms.take)
        return gets >= gives and terms.take_cash - terms.give_cash <= at.cash / 2

    def buy(self, at: Position, random: Random) -> Move:
        has_flown = any(event.paid.reason == "fare" for event in at.update.events)
        is_sure = has_flown or at.cash >= self.layout.data.starting_cash
        return moves.BUY if is_sure or random.random() >= _DITHERS else moves.SKIP

    def build(self, at: Position, random: Random) -> Move:
        builds = list(at.builds(at.cash))
        if not builds or random.random() < _DITHERS:
            return moves.SKIP
        square, level, _, _ = random.choice(builds)
        return moves.build(square, level)

    def island(self, at: Position, random: Random) -> Move:
        if at.player.passes:
            return moves.USE_PASS
        return moves.PAY if at.cash >= self.layout.data.island_fee + _FEELS_RICH else moves.ROLL

    def travel(self, at: Position, random: Random) -> Move:
        budget, cities = at.cash - self.layout.data.fare, self.layout.cities
        wanted = [square for square in at.cities_of(BANK) if cities[square].price <= budget]
        return moves.fly(random.choice(wanted)) if wanted else moves.SKIP

    def debt(self, at: Position, random: Random) -> Move:
        return moves.AUTO_SELL
