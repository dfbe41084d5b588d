"""Every move that a seat could make now, with its cost and preview."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.games.highway.deeds import buildable
from roundtrip.games.highway.layout import Site
from roundtrip.games.highway.queries import Queries
from roundtrip.v1.games_pb2 import Move, Preview
from roundtrip.v1.highway_pb2 import HighwayMove, HighwayPreview
from roundtrip.v1.table_pb2 import Choice


def plain_move(kind: str) -> Move:
    """A move that has no arguments, by its field's name."""
    move = Move()
    getattr(move.highway, kind).SetInParent()
    return move


_ROLL, _SKIP, _AUTO_SELL = (Choice(move=plain_move(kind)) for kind in ("roll", "skip", "auto_sell"))


def answers(queries: Queries, seat: Seat, prompt: str) -> Iterator[Choice]:
    if unclaimed := queries.state.unclaimed:
        yield Choice(move=plain_move("claim"), proceeds=unclaimed)
    square = queries.player(seat).square
    match prompt:
        case "roll" | "rest":
            yield _ROLL
        case "buy":
            move = HighwayMove(buy=HighwayMove.Plain())
            yield _gain(queries, seat, move, queries.layout.deeds[square].price, square, ())
        case "build":
            sites, site_cost = buildable(queries, seat), queries.layout.deeds[square].site_cost
            for count in range(1, len(sites) + 1):
                move = HighwayMove(build=HighwayMove.Build(count=count))
                yield _gain(queries, seat, move, site_cost * count, square, sites[:count])
        case "gift":
            yield from _gifts(queries, seat)
        case "debt":
            yield _AUTO_SELL
            for deed in queries.deeds_of(seat):
                yield from _sales(queries, seat, deed)
    if prompt not in ("roll", "debt"):
        yield _SKIP


def _gifts(queries: Queries, seat: Seat) -> Iterator[Choice]:
    """Most sites neither raise a toll nor can end the game, and have nothing to work out."""
    deeds = queries.layout.deeds
    held = deeds if queries.state.goal else queries.deeds_of(seat)
    telling = {site for square in held for site in deeds[square].sites}
    for site in queries.chips_of(BANK):
        idle = _idle_gift(queries.layout.site_ids[site])
        yield _gain(queries, seat, idle.move.highway, 0, None, [site]) if site in telling else idle


@lru_cache(maxsize=1024)
def _idle_gift(site_id: str) -> Choice:
    move = HighwayMove(place=HighwayMove.Place(site=site_id))
    return Choice(move=Move(highway=move), preview=Preview(highway=HighwayPreview()))


def _gain(
    queries: Queries,
    seat: Seat,
    move: HighwayMove,
    cost: Money,
    deed: Square | None,
    sites: Sequence[Site],
) -> Choice:
    """A move after which the seat has the deed, and chips on the sites."""
    after = queries.supposing(seat, () if deed is None else [deed], sites)
    preview = HighwayPreview(winner=after.winner(seat))
    if deed is not None:
        preview.toll, preview.chip_count = after.toll(deed), after.chip_count(deed)
        preview.sites.extend(queries.names(sites))
    for square in sorted({at for site in sites for at in queries.layout.deeds_through[site]}):
        if square != deed and queries.owners[square] == seat:
            preview.raised.add(square=square, toll=after.toll(square))
    return Choice(move=Move(highway=move), cost=cost, preview=Preview(highway=preview))


def _sales(queries: Queries, seat: Seat, square: Square) -> Iterator[Choice]:
    """Keeping nothing, then keeping all that may be kept. The preview prices what lies between."""
    chips, keepable = queries.chips_along(square, seat), queries.keepable(square)
    for kept in ([], keepable) if keepable else ([],):
        sold = [site for site in chips if site not in kept]
        preview = HighwayPreview(sites=queries.names(sold))
        for site in keepable:
            preview.keepable.add(
                site=queries.layout.site_ids[site], forgone=queries.state.paid[site]
            )
        sale = HighwayMove.Sell(square=square, keep=queries.names(kept))
        yield Choice(
            move=Move(highway=HighwayMove(sell=sale)),
            proceeds=queries.proceeds([square], sold),
            preview=Preview(highway=preview),
        )
