"""What must be paid, and what happens when it cannot be (H21, H24, H25).

A chip can be kept only where another of the seller's deeds can still sell it. So no sale lowers
what cash and selling everything add up to, and a debt that has opened can always be paid.
"""

from collections.abc import Sequence

from roundtrip.games.game import BANK, Charge, Money, Seat, Square, explain
from roundtrip.games.highway import deeds
from roundtrip.games.highway.context import Context
from roundtrip.games.highway.layout import Site
from roundtrip.games.highway.turn import carry_on
from roundtrip.v1.highway_pb2 import HighwayDebt, HighwayEvent, HighwayPlayer

DONATION = "donation"
"""The one reason for a charge that goes to the fund."""


def charge(ctx: Context, creditor: Seat, amount: Money, reason: str) -> None:
    debt = HighwayDebt(amount=amount, creditor=creditor, reason=reason)
    ctx.claim_if_short(amount)
    if ctx.mover.cash >= amount:
        _settle(ctx, debt)
        return
    owed = Charge(ctx.seat, creditor, amount, reason)
    means = ctx.mover.cash + ctx.sale_of_everything(ctx.seat)
    explain(ctx.table).owed(owed, ctx.mover.cash)
    if means >= amount:
        ctx.state.debt.CopyFrom(debt)
        ctx.tell(HighwayEvent(indebted=HighwayEvent.Amount(seat=ctx.seat, amount=amount)))
        ctx.table.ask("debt")
    else:
        _go_bankrupt(ctx, owed, means)


def sell(ctx: Context, square: Square, kept: Sequence[Site]) -> None:
    deeds.sell(ctx, square, kept)
    if ctx.mover.cash >= ctx.state.debt.amount:
        _settle(ctx, ctx.state.debt)


def auto_sell(ctx: Context) -> None:
    while ctx.state.HasField("debt"):
        square = min(ctx.deeds_of(ctx.seat), key=lambda at: (ctx.toll(at), at))
        sell(ctx, square, ctx.keepable(square))


def _settle(ctx: Context, debt: HighwayDebt) -> None:
    amount, reason = debt.amount, debt.reason
    ctx.pay(debt.creditor, amount, reason)
    ctx.state.ClearField("debt")
    if reason == DONATION:
        ctx.state.fund += amount
        deeds.offer_gift(ctx)
    else:
        carry_on(ctx)


def _go_bankrupt(ctx: Context, owed: Charge, means: Money) -> None:
    for square in ctx.deeds_of(ctx.seat):
        deeds.sell(ctx, square)
    ctx.set_chips(ctx.chips_of(ctx.seat), BANK)
    if owed.reason == DONATION:
        ctx.state.fund += ctx.mover.cash
        ctx.pay(BANK, ctx.mover.cash, "last_donation")
    else:
        ctx.pay(owed.payee, ctx.mover.cash, "bankruptcy")
    for _ in range(ctx.mover.passes):
        ctx.table.return_card(ctx.seat)
    ctx.mover.CopyFrom(HighwayPlayer(square=ctx.mover.square))
    explain(ctx.table).insolvent(owed, means)
    ctx.table.go_bankrupt(ctx.seat)
