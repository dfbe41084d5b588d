"""Buying deeds, placing chips and selling (H10 to H12, H19, H22, H23)."""

from collections.abc import Sequence

from roundtrip.games.game import BANK, Seat, Square
from roundtrip.games.highway.estate import Estate
from roundtrip.games.highway.layout import Site
from roundtrip.games.highway.play import Play
from roundtrip.games.highway.turn import carry_on, ends_in_victory
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.highway_pb2 import HighwayEvent

MOST_CHIPS_A_VISIT = 3


def buy(play: Play) -> None:
    square = play.mover.square
    play.set_deeds([square], play.seat)
    play.tell(HighwayEvent(bought=HighwayEvent.Deed(seat=play.seat, square=square)))
    play.pay(BANK, play.layout.deeds[square].price, "deed")
    if not ends_in_victory(play):
        offer_build(play)


def buildable(estate: Estate, seat: Seat) -> list[Site]:
    """The sites, in order, that the seat could now fill through the deed that it stands on."""
    square = estate.player(seat).square
    if not (sites := estate.empty_sites(square)):
        return []
    affordable = estate.means(seat) // estate.layout.deeds[square].site_cost
    return sites[: min(affordable, MOST_CHIPS_A_VISIT)]


def offer_build(play: Play) -> None:
    if buildable(play, play.seat):
        play.table.ask("build")
    else:
        carry_on(play)


def build(play: Play, count: int) -> None:
    square = play.mover.square
    if not 1 <= count <= MOST_CHIPS_A_VISIT:
        raise Refused(codes.REFUSAL_CODE_BAD_CHIP_COUNT, most=MOST_CHIPS_A_VISIT)
    sites = play.empty_sites(square)[:count]
    if len(sites) < count:
        raise Refused(codes.REFUSAL_CODE_TOO_FEW_SITES, empty=len(sites))
    site_cost = play.layout.deeds[square].site_cost
    play.set_chips(sites, play.seat, site_cost)
    built = HighwayEvent.Deed(seat=play.seat, square=square, sites=play.names(sites))
    play.tell(HighwayEvent(built=built))
    play.pay(BANK, site_cost * count, "building")
    if not ends_in_victory(play):
        carry_on(play)


def offer_gift(play: Play) -> None:
    if BANK in play.chips:
        play.table.ask("gift")
    else:
        carry_on(play)


def place(play: Play, name: str) -> None:
    site = play.require_site(name)
    if play.chips[site] != BANK:
        raise Refused(codes.REFUSAL_CODE_SITE_TAKEN, site=name)
    play.set_chips([site], play.seat)
    play.tell(HighwayEvent(placed=HighwayEvent.Chips(seat=play.seat, sites=[name])))
    if not ends_in_victory(play):
        carry_on(play)


def check_sale(play: Play, square: Square, keep: Sequence[str]) -> list[Site]:
    """The sites to keep, if the sale is allowed."""
    if square not in play.layout.deeds:
        raise Refused(codes.REFUSAL_CODE_NOT_A_DEED)
    if play.owners[square] != play.seat:
        raise Refused(codes.REFUSAL_CODE_NOT_OWNER, seat=play.seat, square=square)
    keepable = play.keepable(square)
    kept: list[Site] = []
    for name in keep:
        site = play.require_site(name)
        if site in kept:
            raise Refused(codes.REFUSAL_CODE_SITE_NAMED_TWICE, site=name)
        if site not in keepable:
            raise Refused(codes.REFUSAL_CODE_CANNOT_KEEP, site=name)
        kept.append(site)
    return kept


def sell(play: Play, square: Square, kept: Sequence[Site] = ()) -> None:
    sites = [site for site in play.chips_along(square, play.seat) if site not in kept]
    proceeds = play.proceeds([square], sites)
    play.set_deeds([square], BANK)
    play.set_chips(sites, BANK)
    sold = HighwayEvent.Deed(seat=play.seat, square=square, sites=play.names(sites))
    play.tell(HighwayEvent(sold=sold))
    if kept:
        play.tell(HighwayEvent(kept=HighwayEvent.Chips(seat=play.seat, sites=play.names(kept))))
    play.receive(proceeds, "sale")
