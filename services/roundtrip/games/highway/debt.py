"""What must be paid, and what happens when it cannot be (H21, H24, H25).

A chip can be kept only where another of the seller's deeds can still sell it. So no sale lowers
what cash and selling everything add up to, and a debt that has opened can always be paid.
"""

from collections.abc import Sequence

from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.games.highway import deeds
from roundtrip.games.highway.layout import Site
from roundtrip.games.highway.play import Play
from roundtrip.games.highway.turn import carry_on
from roundtrip.v1.highway_pb2 import HighwayDebt, HighwayEvent, HighwayPlayer

DONATION = "donation"
"""The one reason for a charge that goes to the fund."""


def charge(play: Play, creditor: Seat, amount: Money, reason: str) -> None:
    debt = HighwayDebt(amount=amount, creditor=creditor, reason=reason)
    play.claim_if_short(amount)
    if play.mover.cash >= amount:
        _settle(play, debt)
    elif play.mover.cash + play.sale_of_everything(play.seat) >= amount:
        play.state.debt.CopyFrom(debt)
        play.tell(HighwayEvent(indebted=HighwayEvent.Amount(seat=play.seat, amount=amount)))
        play.table.ask("debt")
    else:
        _go_bankrupt(play, debt)


def sell(play: Play, square: Square, kept: Sequence[Site]) -> None:
    deeds.sell(play, square, kept)
    if play.mover.cash >= play.state.debt.amount:
        _settle(play, play.state.debt)


def auto_sell(play: Play) -> None:
    while play.state.HasField("debt"):
        square = min(play.deeds_of(play.seat), key=lambda at: (play.toll(at), at))
        sell(play, square, play.keepable(square))


def _settle(play: Play, debt: HighwayDebt) -> None:
    amount, reason = debt.amount, debt.reason
    play.pay(debt.creditor, amount, reason)
    play.state.ClearField("debt")
    if reason == DONATION:
        play.state.fund += amount
        deeds.offer_gift(play)
    else:
        carry_on(play)


def _go_bankrupt(play: Play, debt: HighwayDebt) -> None:
    for square in play.deeds_of(play.seat):
        deeds.sell(play, square)
    play.set_chips(play.chips_of(play.seat), BANK)
    if debt.reason == DONATION:
        play.state.fund += play.mover.cash
        play.pay(BANK, play.mover.cash, "last_donation")
    else:
        play.pay(debt.creditor, play.mover.cash, "bankruptcy")
    for _ in range(play.mover.passes):
        play.table.return_card(play.seat)
    play.mover.CopyFrom(HighwayPlayer(square=play.mover.square))
    play.table.go_bankrupt(play.seat)
