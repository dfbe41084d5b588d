"""Buying, building and selling (T6 to T12)."""

from roundtrip.games.game import BANK, Seat, Square
from roundtrip.games.travel.board import TOP_LEVEL
from roundtrip.games.travel.play import Play
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_LEVEL
from roundtrip.v1.travel_pb2 import TravelEvent


def buy(play: Play, seat: Seat) -> None:
    square = play.player(seat).square
    play.owners[square] = seat
    play.tell(TravelEvent(bought=TravelEvent.City(seat=seat, square=square)))
    play.pay(seat, BANK, play.layout.cities[square].price, "land")
    offer_build(play, seat)


def offer_build(play: Play, seat: Seat) -> None:
    """T6: what follows once the square has taken effect."""
    cash = play.player(seat).cash
    if any(
        play.levels[square] < TOP_LEVEL and play.layout.cities[square].level_cost <= cash
        for square in play.cities_of(seat)
    ):
        play.table.ask("build")
    else:
        play.table.end_turn()


def build(play: Play, seat: Seat, square: Square, level: int) -> None:
    city = play.require_own_city(seat, square)
    if not play.levels[square] < level <= TOP_LEVEL:
        raise Refused(REFUSAL_CODE_BAD_LEVEL, square=square)
    play.tell(TravelEvent(built=TravelEvent.City(seat=seat, square=square, level=level)))
    play.pay(seat, BANK, city.level_cost * (level - play.levels[square]), "building")
    play.levels[square] = level
    play.table.end_turn()


def sell(play: Play, seat: Seat, square: Square) -> None:
    play.require_own_city(seat, square)
    proceeds = play.sale(square)
    if play.levels[square]:
        play.levels[square] -= 1
        sold = TravelEvent.City(seat=seat, square=square, level=play.levels[square])
        play.tell(TravelEvent(sold_level=sold))
    else:
        play.owners[square] = BANK
        play.tell(TravelEvent(sold_land=TravelEvent.City(seat=seat, square=square)))
    play.pay(BANK, seat, proceeds, "sale")
