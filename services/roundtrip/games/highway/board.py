"""Reading and checking Highway's board file."""

import re

from roundtrip.games.boards import own_name, parse, require, require_money, require_unique, seal
from roundtrip.games.highway.layout import GOAL, LAST_ROW, SQUARES, START
from roundtrip.v1.games_pb2 import Board, GameBoard
from roundtrip.v1.highway_pb2 import HighwayBoard

_MOST_SITES = 500
_CORNERS = (
    HighwayBoard.KIND_START,
    HighwayBoard.KIND_REST,
    HighwayBoard.KIND_SCHOLARSHIP,
    HighwayBoard.KIND_DONATION,
)


def read_board(text: str) -> Board:
    data = parse(text, HighwayBoard())
    for field in ("starting_cash", "salary", "donation", "grant", "sale_fee"):
        require_money(field, getattr(data, field))
    _check_map(data)
    _check_routes(data)
    _check_squares(data)
    _check_deeds_of_routes(data)
    _check_cards(data)
    return seal(
        Board(game="highway", cards=[card.id for card in data.cards], data=GameBoard(highway=data)),
        [
            *own_name(data.name),
            *((f"square.{number}", square.name) for number, square in enumerate(data.squares)),
            *((f"card.{card.id}", card.name) for card in data.cards),
            *((f"route.{route.id}", route.name) for route in data.routes),
            *((f"site.{site.id}", site.name) for site in data.sites),
        ],
    )


def _check_map(data: HighwayBoard) -> None:
    require(len(data.sites) <= _MOST_SITES, "sites", f"must number {_MOST_SITES} at most")
    require_unique("sites", (site.id for site in data.sites))
    on_routes = {site for route in data.routes for site in route.sites}
    for site in data.sites:
        entry = f"site {site.id}"
        require(re.fullmatch("[a-z0-9-]+", site.id), entry, "needs an id of a-z, 0-9 and -")
        require(site.facility in HighwayBoard.Facility.values()[1:], entry, "needs a facility")
        is_placed = 0 < abs(site.longitude) <= 180 and 0 < abs(site.latitude) <= 90
        require(is_placed, entry, "needs a longitude and a latitude")
        require(site.id in on_routes, entry, "is on no route")
    for index, coast in enumerate(data.coasts):
        points, odd = divmod(len(coast.degrees), 2)
        is_shape = points >= 3 and not odd and all(abs(each) <= 180 for each in coast.degrees)
        require(is_shape, f"coasts[{index}]", "needs three or more pairs of degrees")


def _check_routes(data: HighwayBoard) -> None:
    require_unique("routes", (route.id for route in data.routes))
    require(len(data.routes) >= GOAL, "routes", f"must number {GOAL} or more")
    known = {site.id for site in data.sites}
    for route in data.routes:
        entry = f"route {route.id}"
        require(len(route.sites) >= 2, entry, "needs a first and a last site")
        require(len(set(route.sites)) == len(route.sites), entry, "names a site twice")
        for site in route.sites:
            require(site in known, entry, f"names an unknown site: {site!r}")


def _check_squares(data: HighwayBoard) -> None:
    kinds = [square.kind for square in data.squares]
    require(len(kinds) == SQUARES, "squares", f"must number {SQUARES}, not {len(kinds)}")
    require(kinds[START] == HighwayBoard.KIND_START, "square 0", "must be Start")
    for kind in _CORNERS:
        require(kinds.count(kind) == 1, "squares", f"must have one {HighwayBoard.Kind.Name(kind)}")
    for number, square in enumerate(data.squares):
        entry = f"square {number}"
        require(square.kind in HighwayBoard.Kind.values()[1:], entry, "needs a kind")
        if square.kind == HighwayBoard.KIND_ROUTE:
            _check_route_deed(data, entry, square)
        else:
            builds = square.route or square.origin or square.site_cost or square.extra
            require(not builds, entry, "is no route deed, so it has no route and no sites")
        if square.kind in (HighwayBoard.KIND_ROUTE, HighwayBoard.KIND_SPECIAL):
            require_money(entry, square.price, *square.tolls)
            require(square.price > data.sale_fee, entry, "must cost more than the sale's fee")
        else:
            require(not (square.price or square.tolls), entry, "is no deed, so it has no price")
        if square.kind == HighwayBoard.KIND_SPECIAL:
            is_right = square.tolls == [square.price - data.sale_fee]
            require(is_right, entry, "needs one toll: its price less the sale's fee")


def _check_route_deed(data: HighwayBoard, entry: str, square: HighwayBoard.Square) -> None:
    sites = next((route.sites[:] for route in data.routes if route.id == square.route), [])
    require(sites, entry, f"is on no known route: {square.route!r}")
    require(square.origin in (sites[0], sites[-1]), entry, "must begin at an end of its route")
    last_row = min(len(sites), LAST_ROW)
    require(len(square.tolls) == last_row + 1, entry, f"needs a toll for 0 to {last_row} chips")
    require(square.tolls == sorted(square.tolls), entry, "has a toll that falls as chips are added")
    require_money(entry, square.site_cost)
    if len(sites) > LAST_ROW:
        require(square.extra, entry, f"needs an extra for chips beyond {LAST_ROW}")
        require_money(entry, square.extra)


def _check_deeds_of_routes(data: HighwayBoard) -> None:
    for route in data.routes:
        origins = [square.origin for square in data.squares if square.route == route.id]
        fits = origins and len(set(origins)) == len(origins)
        require(fits, f"route {route.id}", "needs one deed, or two from its opposite ends")


def _check_cards(data: HighwayBoard) -> None:
    require_unique("cards", (card.id for card in data.cards))
    discarded = any(card.effect != HighwayBoard.EFFECT_PASS for card in data.cards)
    require(discarded, "cards", "must include one that is not kept")
    kinds = [square.kind for square in data.squares]
    drawn_at = [number for number, kind in enumerate(kinds) if kind == HighwayBoard.KIND_CARD]
    for card in data.cards:
        entry = f"card {card.id}"
        require(card.effect in HighwayBoard.Effect.values()[1:], entry, "needs an effect")
        reached = []
        if card.effect == HighwayBoard.EFFECT_WALK:
            require(0 < abs(card.value) < SQUARES, entry, "must walk less than one lap")
            reached = [(square + card.value) % SQUARES for square in drawn_at]
        elif card.effect in (HighwayBoard.EFFECT_ADVANCE, HighwayBoard.EFFECT_JUMP):
            require(0 <= card.value < SQUARES, entry, "must lead to a square of the board")
            reached = [card.value]
        elif card.effect not in (HighwayBoard.EFFECT_GIFT, HighwayBoard.EFFECT_PASS):
            require_money(entry, card.value)
        for square in reached:  # H16, which is also why no chain of cards can run for ever.
            barred = kinds[square] in (HighwayBoard.KIND_CARD, HighwayBoard.KIND_SCHOLARSHIP)
            require(not barred, entry, f"leads to square {square}, a card square or Scholarship")
