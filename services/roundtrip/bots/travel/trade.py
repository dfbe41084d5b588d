"""Judging an offer by what it does for both sides."""

from roundtrip.bots.travel.position import Position
from roundtrip.games.game import Money, Seat
from roundtrip.v1.travel_pb2 import TravelOffer

_BUILT_SHARE = 0.3
"""How much of a hotel's tolls bare land can hope for, since building takes time and cash."""


def is_good_trade(at: Position, offer: TravelOffer, cushion: float) -> bool:
    """Whether the receiver gains, and gains more against the field than it gives the proposer."""
    terms = offer.terms
    after = list(at.owners)
    for square in terms.give:
        after[square] = offer.receiver
    for square in terms.take:
        after[square] = offer.proposer

    def gain(seat: Seat, cash: Money) -> float:
        return cash + _prospects(at, after, seat) - _prospects(at, at.owners, seat)

    income = terms.give_cash - terms.take_cash
    # A forced sale loses as much as it raises, so cash below the cushion counts twice.
    exposure = max(0, min(cushion, at.cash) - (at.cash + income))
    own, theirs = gain(offer.receiver, income) - exposure, gain(offer.proposer, -income)
    return own > max(0, theirs / at.rivals)


def _prospects(at: Position, owners: list[Seat], seat: Seat) -> float:
    """What the seat's cities are worth and will earn. Levels are left out: no trade moves them."""
    total = 0.0
    for square, city in at.layout.cities.items():
        if owners[square] == seat and at.levels[square] == 0:
            is_whole = all(owners[other] == seat for other in city.group)
            toll = city.monopoly_toll if is_whole else city.tolls[0]
            total += city.price + at.visits_left * (toll + _BUILT_SHARE * (city.tolls[-1] - toll))
    return total
