"""Whether a game's trades handed it from one seat to another. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roundtrip.v1.review_pb2 import Review

LEAST_SWING = 0.25
"""Of a win. `make bench-trades` shows how often honest and staged trades reach it."""


class ChanceShift(NamedTuple):
    """All the trades between two seats, so that what is given in parts counts whole."""

    giver: int
    taker: int
    trades: int
    fall: float
    """Of the giver's chance of winning."""
    rise: float
    """Of the taker's."""
    update_number: int
    """Of the trade that gave the most."""

    @property
    def swing(self) -> float:
        return min(self.fall, self.rise)


def largest_shift(
    trades: Iterable[Review.TurningPoint], order: Sequence[int]
) -> ChanceShift | None:
    """Of those to a seat that finished ahead of the giver. `order` has the seats, best first."""
    between: defaultdict[tuple[int, int], list[Review.TurningPoint]] = defaultdict(list)
    for trade in trades:
        dealt = next(x.game.travel.dealt for x in trade.events if x.game.travel.HasField("dealt"))
        taker, giver = sorted((dealt.proposer, dealt.receiver), key=order.index)
        between[giver, taker].append(trade)
    shifts = (_shift(giver, taker, made) for (giver, taker), made in between.items())
    return max(shifts, key=lambda shift: shift.swing, default=None)


def _shift(giver: int, taker: int, trades: list[Review.TurningPoint]) -> ChanceShift:
    def gain(trade: Review.TurningPoint, seat: int) -> float:
        return trade.after[seat - 1] - trade.before[seat - 1]

    return ChanceShift(
        giver,
        taker,
        len(trades),
        fall=-sum(gain(trade, giver) for trade in trades),
        rise=sum(gain(trade, taker) for trade in trades),
        update_number=min(trades, key=lambda trade: gain(trade, giver)).update,
    )
