"""Buying deeds, placing chips and selling (H10 to H12, H19, H22, H23)."""

from collections.abc import Sequence

from roundtrip.games.game import BANK, Charge, Seat, Square, explain
from roundtrip.games.highway.context import Context
from roundtrip.games.highway.layout import Site
from roundtrip.games.highway.queries import Queries
from roundtrip.games.highway.turn import carry_on, ends_in_victory
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.highway_pb2 import HighwayEvent

MOST_CHIPS_A_VISIT = 3


def buy(ctx: Context) -> None:
    square = ctx.mover.square
    ctx.set_deeds([square], ctx.seat)
    ctx.tell(HighwayEvent(bought=HighwayEvent.Deed(seat=ctx.seat, square=square)))
    ctx.pay(BANK, ctx.layout.deeds[square].price, "deed")
    if not ends_in_victory(ctx):
        offer_build(ctx)


def buildable(queries: Queries, seat: Seat) -> list[Site]:
    """The sites, in order, that the seat could now fill through the deed that it stands on."""
    square = queries.player(seat).square
    if not (sites := queries.empty_sites(square)):
        return []
    affordable = queries.means(seat) // queries.layout.deeds[square].site_cost
    return sites[: min(affordable, MOST_CHIPS_A_VISIT)]


def offer_build(ctx: Context) -> None:
    if buildable(ctx, ctx.seat):
        ctx.table.ask("build")
        return
    if ctx.empty_sites(square := ctx.mover.square):
        cost = ctx.layout.deeds[square].site_cost
        explain(ctx.table).unaffordable(
            Charge(ctx.seat, BANK, cost, "building"), ctx.means(ctx.seat)
        )
    carry_on(ctx)


def build(ctx: Context, count: int) -> None:
    square = ctx.mover.square
    if not 1 <= count <= MOST_CHIPS_A_VISIT:
        raise Refused(codes.REFUSAL_CODE_BAD_CHIP_COUNT, most=MOST_CHIPS_A_VISIT)
    sites = ctx.empty_sites(square)[:count]
    if len(sites) < count:
        raise Refused(codes.REFUSAL_CODE_TOO_FEW_SITES, empty=len(sites))
    site_cost = ctx.layout.deeds[square].site_cost
    ctx.set_chips(sites, ctx.seat, site_cost)
    built = HighwayEvent.Deed(seat=ctx.seat, square=square, sites=ctx.names(sites))
    ctx.tell(HighwayEvent(built=built))
    ctx.pay(BANK, site_cost * count, "building")
    if not ends_in_victory(ctx):
        carry_on(ctx)


def offer_gift(ctx: Context) -> None:
    if BANK in ctx.chips:
        ctx.table.ask("gift")
    else:
        carry_on(ctx)


def place(ctx: Context, name: str) -> None:
    site = ctx.require_site(name)
    if ctx.chips[site] != BANK:
        raise Refused(codes.REFUSAL_CODE_SITE_TAKEN, site=name)
    ctx.set_chips([site], ctx.seat)
    ctx.tell(HighwayEvent(placed=HighwayEvent.Chips(seat=ctx.seat, sites=[name])))
    if not ends_in_victory(ctx):
        carry_on(ctx)


def check_sale(ctx: Context, square: Square, keep: Sequence[str]) -> list[Site]:
    """The sites to keep, if the sale is allowed."""
    if square not in ctx.layout.deeds:
        raise Refused(codes.REFUSAL_CODE_NOT_A_DEED)
    if ctx.owners[square] != ctx.seat:
        raise Refused(codes.REFUSAL_CODE_NOT_OWNER, seat=ctx.seat, square=square)
    keepable = ctx.keepable(square)
    kept: list[Site] = []
    for name in keep:
        site = ctx.require_site(name)
        if site in kept:
            raise Refused(codes.REFUSAL_CODE_SITE_NAMED_TWICE, site=name)
        if site not in keepable:
            raise Refused(codes.REFUSAL_CODE_CANNOT_KEEP, site=name)
        kept.append(site)
    return kept


def sell(ctx: Context, square: Square, kept: Sequence[Site] = ()) -> None:
    sites = [site for site in ctx.chips_along(square, ctx.seat) if site not in kept]
    proceeds = ctx.proceeds([square], sites)
    ctx.set_deeds([square], BANK)
    ctx.set_chips(sites, BANK)
    sold = HighwayEvent.Deed(seat=ctx.seat, square=square, sites=ctx.names(sites))
    ctx.tell(HighwayEvent(sold=sold))
    if kept:
        ctx.tell(HighwayEvent(kept=HighwayEvent.Chips(seat=ctx.seat, sites=ctx.names(kept))))
    ctx.receive(proceeds, "sale")
