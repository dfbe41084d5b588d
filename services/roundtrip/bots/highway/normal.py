"""A sound player of Highway, who goes by rules of thumb and counts no odds."""

from collections import Counter
from random import Random

from roundtrip.bots.highway import moves
from roundtrip.bots.highway.policy import HighwayBot
from roundtrip.bots.highway.position import Position
from roundtrip.bots.odds import dearest_toll
from roundtrip.games.game import BANK
from roundtrip.games.highway.layout import Site
from roundtrip.v1.games_pb2 import Move

_NEXT_DEED = 300
_CUSHION_PER_FREE_DEED = 70
_CHIPS_AHEAD = 6
_GOOD_YIELD = 0.38
"""The share of their cost that the next chips of a good route add to its toll."""


class NormalHighway(HighwayBot):
    def buy(self, at: Position, random: Random) -> Move:
        # A deed earns more than its first chips do, and sells for nearly its price.
        return moves.BUY

    def build(self, at: Position, random: Random) -> Move:
        deed, chips = self.layout.deeds[at.square], at.view.chip_counts[at.square]
        ahead = min(_CHIPS_AHEAD, len(at.empty_sites(at.square)))
        cushion = _NEXT_DEED
        if deed.tolls[chips + ahead] - deed.tolls[chips] < _GOOD_YIELD * ahead * deed.site_cost:
            # A long, slow route gets only the cash that has nothing better to do.
            cushion += dearest_toll(at.tolls, at.owners, at.seat)
            cushion += _CUSHION_PER_FREE_DEED * len(at.deeds_of(BANK))
        return moves.build(len(at.buildable(at.cash - cushion)))

    def gift(self, at: Position, random: Random) -> Move:
        gains: Counter[Site] = Counter()
        for square in at.deeds_of(at.seat):
            tolls, count = self.layout.deeds[square].tolls, at.view.chip_counts[square]
            for site in at.empty_sites(square):
                gains[site] += tolls[count + 1] - tolls[count]
        if not gains:
            return moves.SKIP
        return moves.place(self.layout.site_ids[max(gains, key=gains.__getitem__)])

    def rest(self, at: Position, random: Random) -> Move:
        return moves.ROLL if at.deeds_of(BANK) else moves.SKIP

    def debt(self, at: Position, random: Random) -> Move:
        return moves.AUTO_SELL
