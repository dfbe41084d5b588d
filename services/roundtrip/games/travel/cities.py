"""Buying, building and selling (T6 to T12)."""

from roundtrip.games.game import BANK, Seat, Square
from roundtrip.games.travel.board import TOP_LEVEL
from roundtrip.games.travel.context import Context
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_LEVEL
from roundtrip.v1.travel_pb2 import TravelEvent


def buy(ctx: Context, seat: Seat) -> None:
    square = ctx.player(seat).square
    ctx.owners[square] = seat
    ctx.tell(TravelEvent(bought=TravelEvent.City(seat=seat, square=square)))
    ctx.pay(seat, BANK, ctx.layout.cities[square].price, "land")
    offer_build(ctx, seat)


def offer_build(ctx: Context, seat: Seat) -> None:
    """T6: what follows once the square has taken effect."""
    cash, owners = ctx.player(seat).cash, ctx.owners[:]
    for square, city in ctx.layout.cities.items():
        if owners[square] == seat and city.level_cost <= cash and ctx.levels[square] < TOP_LEVEL:
            ctx.table.ask("build")
            return
    ctx.table.end_turn()


def build(ctx: Context, seat: Seat, square: Square, level: int) -> None:
    city = ctx.require_own_city(seat, square)
    if not ctx.levels[square] < level <= TOP_LEVEL:
        raise Refused(REFUSAL_CODE_BAD_LEVEL, square=square)
    ctx.tell(TravelEvent(built=TravelEvent.City(seat=seat, square=square, level=level)))
    ctx.pay(seat, BANK, city.level_cost * (level - ctx.levels[square]), "building")
    ctx.levels[square] = level
    ctx.table.end_turn()


def sell(ctx: Context, seat: Seat, square: Square) -> None:
    ctx.require_own_city(seat, square)
    proceeds = ctx.sale(square)
    if ctx.levels[square]:
        ctx.levels[square] -= 1
        sold = TravelEvent.City(seat=seat, square=square, level=ctx.levels[square])
        ctx.tell(TravelEvent(sold_level=sold))
    else:
        ctx.owners[square] = BANK
        ctx.tell(TravelEvent(sold_land=TravelEvent.City(seat=seat, square=square)))
    ctx.pay(BANK, seat, proceeds, "sale")
