"""Every move that a seat could make now, with its cost and preview.

The same few hundred choices recur in every game, so each message is made once and then copied.
"""

from collections.abc import Iterator
from functools import lru_cache

from roundtrip.games.game import Money, Seat, Square
from roundtrip.games.travel.board import TOP_LEVEL
from roundtrip.games.travel.context import TRADING_PROMPTS
from roundtrip.games.travel.queries import Queries
from roundtrip.v1.games_pb2 import Move, Preview
from roundtrip.v1.table_pb2 import Choice
from roundtrip.v1.travel_pb2 import TravelMove, TravelOffer, TravelPreview

_remembered = lru_cache(maxsize=1024)


def plain_move(kind: str) -> Move:
    """A move that has no arguments, by its field's name."""
    move = Move()
    getattr(move.travel, kind).SetInParent()
    return move


def answers(queries: Queries, seat: Seat, prompt: str) -> Iterator[Choice]:
    player, data = queries.player(seat), queries.layout.data
    match prompt:
        case "roll":
            yield _plain("roll")
        case "island":
            yield _plain("roll")
            if player.cash >= data.island_fee:
                yield _plain("pay", data.island_fee)
            if player.passes:
                yield _plain("use_pass")
        case "travel":
            if player.cash >= data.fare:
                for square in queries.layout.cities:
                    owed = 0 if queries.owners[square] == seat else queries.toll(square)
                    yield _fly(square, data.fare, owed)
            yield _plain("skip")
        case "buy":
            price = queries.layout.cities[player.square].price
            yield _buy(price, queries.toll_at(player.square, seat, 0))
            yield _plain("skip")
        case "build":
            yield from _builds(queries, seat)
            yield _plain("skip")
        case "debt":
            yield _plain("auto_sell")
    if prompt != "buy":
        for square in queries.cities_of(seat):
            level = queries.levels[square]
            toll = queries.toll_at(square, seat, level - 1) if level else 0
            yield _sell(square, queries.sale(square), toll)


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


def _builds(queries: Queries, seat: Seat) -> Iterator[Choice]:
    cash = queries.player(seat).cash
    for square in queries.cities_of(seat):
        city, present = queries.layout.cities[square], queries.levels[square]
        for level in range(present + 1, min(TOP_LEVEL, present + cash // city.level_cost) + 1):
            yield _build(square, level, city.level_cost * (level - present), city.tolls[level])


@_remembered
def _plain(kind: str, cost: Money = 0) -> Choice:
    return Choice(move=plain_move(kind), cost=cost)


@_remembered
def _buy(price: Money, toll: Money) -> Choice:
    return _previewed(TravelMove(buy=TravelMove.Plain()), toll, cost=price)


@_remembered
def _fly(square: Square, fare: Money, toll: Money) -> Choice:
    return _previewed(TravelMove(fly=TravelMove.City(square=square)), toll, cost=fare)


@_remembered
def _build(square: Square, level: int, cost: Money, toll: Money) -> Choice:
    move = TravelMove(build=TravelMove.Build(square=square, level=level))
    return _previewed(move, toll, cost=cost)


@_remembered
def _sell(square: Square, proceeds: Money, toll: Money) -> Choice:
    return _previewed(TravelMove(sell=TravelMove.City(square=square)), toll, proceeds=proceeds)


def _previewed(move: TravelMove, toll: Money, cost: Money = 0, proceeds: Money = 0) -> Choice:
    preview = Preview(travel=TravelPreview(toll=toll))
    return Choice(move=Move(travel=move), cost=cost, proceeds=proceeds, preview=preview)
