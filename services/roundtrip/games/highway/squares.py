"""Rolling, moving a token, and what the square that it reaches does (H5 to H8, H13, H16 to H20)."""

from roundtrip.games.game import BANK, Charge, Square, explain
from roundtrip.games.highway.context import Context
from roundtrip.games.highway.debt import DONATION, charge
from roundtrip.games.highway.deeds import offer_build, offer_gift
from roundtrip.games.highway.layout import SQUARES
from roundtrip.games.highway.turn import carry_on, earn_salary
from roundtrip.v1.highway_pb2 import HighwayBoard, HighwayEvent

RESTING_TURNS = 2
_DOUBLES_UNTIL_REST = 3


def roll(ctx: Context) -> None:
    steps = _throw(ctx)
    if ctx.state.doubles == _DOUBLES_UNTIL_REST:
        ctx.tell(HighwayEvent(third_double=HighwayEvent.Player(seat=ctx.seat)))
        _jump(ctx, ctx.layout.rest_area)
    else:
        _walk(ctx, steps)


def roll_to_leave(ctx: Context) -> None:
    _throw(ctx)
    if ctx.state.rolls_again:
        ctx.mover.resting = 0
        ctx.tell(HighwayEvent(freed=HighwayEvent.Player(seat=ctx.seat)))
        carry_on(ctx)
    else:
        stay(ctx)


def stay(ctx: Context) -> None:
    ctx.mover.resting -= 1
    ctx.tell(HighwayEvent(stayed=HighwayEvent.Player(seat=ctx.seat)))
    ctx.table.end_turn()


def _throw(ctx: Context) -> int:
    first, second = ctx.table.roll(ctx.seat)
    ctx.state.rolls_again = first == second
    ctx.state.doubles += first == second
    return first + second


def _walk(ctx: Context, steps: int) -> None:
    origin = ctx.mover.square
    ctx.mover.square = (origin + steps) % SQUARES
    ctx.table.walked(ctx.seat, origin, ctx.mover.square, steps)
    if origin + steps >= SQUARES:
        earn_salary(ctx)
    _arrive(ctx)


def _jump(ctx: Context, square: Square) -> None:
    ctx.table.jumped(ctx.seat, ctx.mover.square, square)
    ctx.mover.square = square
    _arrive(ctx)


def _arrive(ctx: Context) -> None:
    match ctx.layout.kinds[ctx.mover.square]:
        case HighwayBoard.KIND_ROUTE | HighwayBoard.KIND_SPECIAL:
            _visit_deed(ctx, ctx.mover.square)
        case HighwayBoard.KIND_CARD:
            _draw_card(ctx)
        case HighwayBoard.KIND_DONATION:
            charge(ctx, BANK, ctx.layout.data.donation, DONATION)
        case HighwayBoard.KIND_SCHOLARSHIP:
            fund, ctx.state.fund = ctx.state.fund, 0
            ctx.receive(fund or ctx.layout.data.grant, "scholarship" if fund else "grant")
            carry_on(ctx)
        case HighwayBoard.KIND_REST:
            ctx.mover.resting, ctx.state.rolls_again = RESTING_TURNS, False
            ctx.tell(HighwayEvent(rested=HighwayEvent.Player(seat=ctx.seat)))
            carry_on(ctx)
        case _:
            carry_on(ctx)


def _visit_deed(ctx: Context, square: Square) -> None:
    owner, price = ctx.owners[square], ctx.layout.deeds[square].price
    if owner == ctx.seat:
        offer_build(ctx)
    elif owner == BANK and ctx.means(ctx.seat) >= price:
        ctx.table.ask("buy")
    elif owner == BANK:
        explain(ctx.table).unaffordable(Charge(ctx.seat, BANK, price, "deed"), ctx.means(ctx.seat))
        carry_on(ctx)
    elif ctx.mover.passes:
        ctx.mover.passes -= 1
        ctx.tell(HighwayEvent(used_pass=HighwayEvent.Deed(seat=ctx.seat, square=square)))
        ctx.table.return_card(ctx.seat)
        explain(ctx.table).waived(ctx.seat, owner, ctx.toll(square), "toll")
        carry_on(ctx)
    else:
        charge(ctx, owner, ctx.toll(square), "toll")


def _draw_card(ctx: Context) -> None:
    card = ctx.layout.data.cards[ctx.table.draw(ctx.seat)]
    match card.effect:
        case HighwayBoard.EFFECT_RECEIVE:
            ctx.receive(card.value, "card")
            carry_on(ctx)
        case HighwayBoard.EFFECT_PAY:
            charge(ctx, BANK, card.value, "card")
        case HighwayBoard.EFFECT_REPAIRS:
            charge(ctx, BANK, card.value * ctx.chips.count(ctx.seat), "card")
        case HighwayBoard.EFFECT_WALK:
            _walk(ctx, card.value)
        case HighwayBoard.EFFECT_ADVANCE:
            _walk(ctx, (card.value - ctx.mover.square) % SQUARES)
        case HighwayBoard.EFFECT_JUMP:
            _jump(ctx, card.value)
        case HighwayBoard.EFFECT_GIFT:
            offer_gift(ctx)
        case HighwayBoard.EFFECT_PASS:
            ctx.mover.passes += 1
            carry_on(ctx)
