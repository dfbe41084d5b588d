"""Every move that a seat could make now, with its cost and preview.

The same few hundred choices recur in every game, so each is made once, as a serialized `Own`
that lists it. Joined end to end, those parse as one.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from roundtrip.games.game import Money, Seat, Square
from roundtrip.games.travel.board import TOP_LEVEL, City
from roundtrip.games.travel.context import TRADING_PROMPTS
from roundtrip.games.travel.holdings import Holding
from roundtrip.games.travel.queries import Queries
from roundtrip.v1.games_pb2 import Move, Preview
from roundtrip.v1.table_pb2 import Choice, Own
from roundtrip.v1.travel_pb2 import TravelMove, TravelOffer, TravelPreview

_remembered = lru_cache(maxsize=1024)


def plain_move(kind: str) -> Move:
    """A move that has no arguments, by its field's name."""
    move = Move()
    getattr(move.travel, kind).SetInParent()
    return move


def answers(queries: Queries, seat: Seat, held: Sequence[Holding], prompt: str) -> Iterator[bytes]:
    data = queries.layout.data
    match prompt:
        case "roll":
            yield _plain("roll")
        case "island":
            player = queries.player(seat)
            yield _plain("roll")
            if player.cash >= data.island_fee:
                yield _plain("pay", data.island_fee)
            if player.passes:
                yield _plain("use_pass")
        case "travel":
            if queries.player(seat).cash >= data.fare:
                for square in queries.layout.cities:
                    owed = 0 if queries.owners[square] == seat else queries.toll(square)
                    yield _fly(square, data.fare, owed)
            yield _plain("skip")
        case "buy":
            square = queries.player(seat).square
            yield _buy(queries.layout.cities[square].price, queries.toll_at(square, seat, 0))
            yield _plain("skip")
        case "build":
            cash = queries.player(seat).cash
            for holding in held:
                city, level = holding.city, holding.level
                yield _builds(city, level, min(TOP_LEVEL, level + cash // city.level_cost))
            yield _plain("skip")
        case "debt":
            yield _plain("auto_sell")
    if prompt != "buy":
        yield from map(_sell, held)


def replies(offer: TravelOffer, seat: Seat, prompt: str) -> Iterator[Choice]:
    reply = TravelMove.Reply(offer=offer.id)
    if seat == offer.proposer:
        yield Choice(move=Move(travel=TravelMove(cancel=reply)), aside=True)
        return
    if prompt in TRADING_PROMPTS:
        yield Choice(
            move=Move(travel=TravelMove(accept=reply)),
            cost=offer.terms.take_cash,
            proceeds=offer.terms.give_cash,
            aside=True,
        )
    yield Choice(move=Move(travel=TravelMove(decline=reply)), aside=True)


@_remembered
def partners(seat: Seat, *in_play: Seat) -> bytes:
    """Seats in a trade of their own are listed too, or this would give that trade away."""
    own = Own()
    own.game.travel.partners.extend([at for at in in_play if at != seat])
    return own.SerializeToString()


@_remembered
def _plain(kind: str, cost: Money = 0) -> bytes:
    return _listing(Choice(move=plain_move(kind), cost=cost))


@_remembered
def _buy(price: Money, toll: Money) -> bytes:
    return _previewed(TravelMove(buy=TravelMove.Plain()), toll, cost=price)


@_remembered
def _fly(square: Square, fare: Money, toll: Money) -> bytes:
    return _previewed(TravelMove(fly=TravelMove.City(square=square)), toll, cost=fare)


@_remembered
def _builds(city: City, present: int, highest: int) -> bytes:
    return b"".join(
        _previewed(
            TravelMove(build=TravelMove.Build(square=city.square, level=level)),
            city.tolls[level],
            cost=city.level_cost * (level - present),
        )
        for level in range(present + 1, highest + 1)
    )


@_remembered
def _sell(holding: Holding) -> bytes:
    city, level = holding.city, holding.level
    toll = city.toll(level - 1, holding.is_monopoly) if level else 0
    move = TravelMove(sell=TravelMove.City(square=city.square))
    return _previewed(move, toll, proceeds=city.sale(level))


def _previewed(move: TravelMove, toll: Money, cost: Money = 0, proceeds: Money = 0) -> bytes:
    preview = Preview(travel=TravelPreview(toll=toll))
    return _listing(Choice(move=Move(travel=move), cost=cost, proceeds=proceeds, preview=preview))


def _listing(choice: Choice) -> bytes:
    return Own(choices=[choice]).SerializeToString()
