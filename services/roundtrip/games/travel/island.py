"""The ways off the Island (T20, T21)."""

from roundtrip.games.game import BANK, Seat, explain
from roundtrip.games.travel.context import Context
from roundtrip.games.travel.squares import walk
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NO_PASS
from roundtrip.v1.travel_pb2 import TravelEvent

MOST_FAILED_ROLLS = 2


def open_turn(ctx: Context, seat: Seat) -> None:
    if ctx.player(seat).failed_rolls < MOST_FAILED_ROLLS:
        ctx.table.ask("island")
    else:
        _free(ctx, seat)
        ctx.table.ask("roll")


def pay(ctx: Context, seat: Seat) -> None:
    ctx.pay(seat, BANK, ctx.layout.data.island_fee, "island")
    _free(ctx, seat)
    ctx.table.ask("roll")


def use_pass(ctx: Context, seat: Seat) -> None:
    if not ctx.player(seat).passes:
        raise Refused(REFUSAL_CODE_NO_PASS)
    ctx.player(seat).passes -= 1
    ctx.table.return_card(seat)
    explain(ctx.table).waived(seat, BANK, ctx.layout.data.island_fee, "island")
    _free(ctx, seat)
    ctx.table.ask("roll")


def roll(ctx: Context, seat: Seat) -> None:
    first, second = ctx.table.roll(seat)
    if first == second:
        _free(ctx, seat)
        walk(ctx, seat, first + second)
    else:
        ctx.player(seat).failed_rolls += 1
        ctx.tell(TravelEvent(stayed=TravelEvent.Player(seat=seat)))
        ctx.table.end_turn()


def _free(ctx: Context, seat: Seat) -> None:
    player = ctx.player(seat)
    player.stranded, player.failed_rolls = False, 0
    ctx.tell(TravelEvent(freed=TravelEvent.Player(seat=seat)))
