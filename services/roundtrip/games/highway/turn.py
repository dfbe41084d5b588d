"""How a turn goes on and ends, and the salary that it earns (H6, H8, H9, H27)."""

from roundtrip.games.highway.context import Context
from roundtrip.refusal import Refused
from roundtrip.v1.highway_pb2 import HighwayEvent
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NOTHING_TO_CLAIM


def carry_on(ctx: Context) -> None:
    """What follows once the square has taken effect."""
    if ctx.state.rolls_again:
        ctx.table.ask("roll", renew_turn_time=True)
    elif ctx.state.unclaimed:
        ctx.table.ask("salary")
    else:
        ctx.table.end_turn()


def ends_in_victory(ctx: Context) -> bool:
    """Ends the game if the deed or chips just taken bring any seat to its goal."""
    if winner := ctx.winner(ctx.seat):
        ctx.state.unclaimed = 0
        ctx.table.win(winner)
    return bool(winner)


def earn_salary(ctx: Context) -> None:
    salary = ctx.layout.data.salary
    if ctx.state.salary_is_claimed:
        ctx.state.unclaimed += salary
        ctx.tell(HighwayEvent(earned=HighwayEvent.Amount(seat=ctx.seat, amount=salary)))
    else:
        ctx.receive(salary, "salary")


def claim_salary(ctx: Context) -> None:
    if not ctx.state.unclaimed:
        raise Refused(REFUSAL_CODE_NOTHING_TO_CLAIM)
    ctx.claim()
    if ctx.table.prompt_kind == "salary":
        ctx.table.end_turn()


def forfeit_salary(ctx: Context) -> None:
    lost = HighwayEvent.Amount(seat=ctx.seat, amount=ctx.state.unclaimed)
    ctx.tell(HighwayEvent(forfeited=lost))
    ctx.state.unclaimed = 0
    ctx.table.end_turn()
