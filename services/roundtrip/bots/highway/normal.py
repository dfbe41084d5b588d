"""A sound player of Highway, who goes by rules of thumb and counts no odds."""

from collections import Counter
from random import Random

from roundtrip.bots.highway import moves
from roundtrip.bots.highway.policy import HighwayBot
from roundtrip.bots.highway.position import Position
from roundtrip.games.game import BANK
from roundtrip.games.highway.layout import Site
from roundtrip.v1.games_pb2 import Move

_CUSHION = 300
"""Kept from building, on top of the dearest toll: about the price of the next deed."""
_CUSHION_PER_FREE_DEED = 40


class NormalHighway(HighwayBot):
    def buy(self, at: Position, random: Random) -> Move:
        # A deed earns more than its first chips do, and sells for nearly its price.
        return moves.BUY

    def build(self, at: Position, random: Random) -> Move:
        cushion = _CUSHION + at.dearest_toll() + _CUSHION_PER_FREE_DEED * len(at.deeds_of(BANK))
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
        return moves.ROLL if BANK in map(at.owners.__getitem__, self.layout.deeds) else moves.SKIP

    def debt(self, at: Position, random: Random) -> Move:
        return moves.AUTO_SELL
