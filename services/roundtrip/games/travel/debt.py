"""What must be paid, and what happens when it cannot be (T24 to T26)."""

from roundtrip.games.game import BANK, Charge, Money, Seat, Square, explain
from roundtrip.games.travel import cities
from roundtrip.games.travel.context import Context
from roundtrip.v1.travel_pb2 import TravelDebt, TravelEvent, TravelPlayer


def charge(ctx: Context, seat: Seat, creditor: Seat, amount: Money, reason: str) -> None:
    cash = ctx.player(seat).cash
    if cash >= amount:
        ctx.pay(seat, creditor, amount, reason)
        cities.offer_build(ctx, seat)
        return
    owed, means = Charge(seat, creditor, amount, reason), cash + ctx.sale_of_everything(seat)
    explain(ctx.table).owed(owed, cash)
    if means >= amount:
        ctx.state.debt.CopyFrom(TravelDebt(amount=amount, creditor=creditor, reason=reason))
        ctx.tell(TravelEvent(indebted=TravelEvent.Indebted(seat=seat, amount=amount)))
        ctx.table.ask("debt")
    else:
        _go_bankrupt(ctx, owed, means)


def sell(ctx: Context, seat: Seat, square: Square) -> None:
    cities.sell(ctx, seat, square)
    debt = ctx.state.debt
    if ctx.player(seat).cash >= debt.amount:
        ctx.pay(seat, debt.creditor, debt.amount, debt.reason)
        ctx.state.ClearField("debt")
        cities.offer_build(ctx, seat)


def auto_sell(ctx: Context, seat: Seat) -> None:
    def order(square: Square) -> tuple[bool, Money, Square]:
        return ctx.levels[square] == 0, ctx.toll(square), square

    while ctx.state.HasField("debt"):
        sell(ctx, seat, min(ctx.cities_of(seat), key=order))


def _go_bankrupt(ctx: Context, owed: Charge, means: Money) -> None:
    seat = owed.payer
    player = ctx.player(seat)
    ctx.pay(seat, owed.payee, player.cash, "bankruptcy")
    for square in ctx.cities_of(seat):
        ctx.owners[square] = BANK
        ctx.levels[square] = 0
    for _ in range(player.passes):
        ctx.table.return_card(seat)
    player.CopyFrom(TravelPlayer(square=player.square))
    explain(ctx.table).insolvent(owed, means)
    ctx.table.go_bankrupt(seat)
