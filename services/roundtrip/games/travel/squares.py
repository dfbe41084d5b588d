"""Moving a token, and what the square that it reaches does (T4, T5, T13 to T19, T22, T23)."""

from roundtrip.games.game import BANK, Charge, Seat, Square, explain
from roundtrip.games.travel.board import SQUARES, START
from roundtrip.games.travel.cities import offer_build
from roundtrip.games.travel.context import Context
from roundtrip.games.travel.debt import charge
from roundtrip.v1.travel_pb2 import TravelBoard, TravelEvent

_MOST_CARD_MOVES = 3


def walk(ctx: Context, seat: Seat, steps: int, card_moves: int = 0) -> None:
    player = ctx.player(seat)
    origin = player.square
    player.square = (origin + steps) % SQUARES
    ctx.table.walked(seat, origin, player.square, steps)
    if origin + steps >= SQUARES:
        ctx.pay(BANK, seat, ctx.layout.data.salary, "salary")
    _arrive(ctx, seat, card_moves)


def fly(ctx: Context, seat: Seat, square: Square) -> None:
    ctx.require_city(square)
    ctx.pay(seat, BANK, ctx.layout.data.fare, "fare")
    _jump(ctx, seat, square)


def _jump(ctx: Context, seat: Seat, square: Square, card_moves: int = 0) -> None:
    player = ctx.player(seat)
    ctx.table.jumped(seat, player.square, square)
    player.square = square
    if square == START:
        ctx.pay(BANK, seat, ctx.layout.data.salary, "salary")
    _arrive(ctx, seat, card_moves)


def _arrive(ctx: Context, seat: Seat, card_moves: int) -> None:
    player = ctx.player(seat)
    square = player.square
    match ctx.layout.kinds[square]:
        case TravelBoard.KIND_CITY:
            _visit_city(ctx, seat, square)
        case TravelBoard.KIND_EVENT if card_moves < _MOST_CARD_MOVES:
            _draw_card(ctx, seat, card_moves)
        case TravelBoard.KIND_TAX:
            charge(ctx, seat, BANK, ctx.layout.data.squares[square].amount, "tax")
        case TravelBoard.KIND_BONUS:
            ctx.pay(BANK, seat, ctx.layout.data.squares[square].amount, "bonus")
            offer_build(ctx, seat)
        case TravelBoard.KIND_ISLAND:
            player.stranded, player.failed_rolls = True, 0
            ctx.tell(TravelEvent(stranded=TravelEvent.Player(seat=seat)))
            ctx.table.end_turn()
        case TravelBoard.KIND_TRAVEL:
            player.may_fly = True
            offer_build(ctx, seat)
        case _:
            offer_build(ctx, seat)


def _visit_city(ctx: Context, seat: Seat, square: Square) -> None:
    owner, price = ctx.owners[square], ctx.layout.cities[square].price
    if owner == seat:
        offer_build(ctx, seat)
    elif owner != BANK:
        charge(ctx, seat, owner, ctx.toll(square), "toll")
    elif (cash := ctx.player(seat).cash) >= price:
        ctx.table.ask("buy")
    else:
        explain(ctx.table).unaffordable(Charge(seat, BANK, price, "land"), cash)
        offer_build(ctx, seat)


def _draw_card(ctx: Context, seat: Seat, card_moves: int) -> None:
    card = ctx.layout.data.cards[ctx.table.draw(seat)]
    match card.effect:
        case TravelBoard.EFFECT_RECEIVE:
            ctx.pay(BANK, seat, card.value, "card")
            offer_build(ctx, seat)
        case TravelBoard.EFFECT_PAY:
            charge(ctx, seat, BANK, card.value, "card")
        case TravelBoard.EFFECT_REPAIRS:
            levels = sum(ctx.levels[square] for square in ctx.cities_of(seat))
            charge(ctx, seat, BANK, card.value * levels, "card")
        case TravelBoard.EFFECT_WALK:
            walk(ctx, seat, card.value, card_moves + 1)
        case TravelBoard.EFFECT_JUMP:
            _jump(ctx, seat, card.value, card_moves + 1)
        case TravelBoard.EFFECT_PASS:
            ctx.player(seat).passes += 1
            offer_build(ctx, seat)
