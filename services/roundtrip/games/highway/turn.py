"""How a turn goes on and ends, and the salary that it earns (H6, H8, H9, H27)."""

from roundtrip.games.highway.play import Play
from roundtrip.refusal import Refused
from roundtrip.v1.highway_pb2 import HighwayEvent
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NOTHING_TO_CLAIM


def carry_on(play: Play) -> None:
    """What follows once the square has taken effect."""
    if play.state.rolls_again:
        play.table.ask("roll", renew_turn_time=True)
    elif play.state.unclaimed:
        play.table.ask("salary")
    else:
        play.table.end_turn()


def ends_in_victory(play: Play) -> bool:
    """Ends the game if the deed or chips just taken bring any seat to its goal."""
    if winner := play.winner(play.seat):
        play.state.unclaimed = 0
        play.table.win(winner)
    return bool(winner)


def earn_salary(play: Play) -> None:
    salary = play.layout.data.salary
    if play.state.salary_is_claimed:
        play.state.unclaimed += salary
        play.tell(HighwayEvent(earned=HighwayEvent.Amount(seat=play.seat, amount=salary)))
    else:
        play.receive(salary, "salary")


def claim_salary(play: Play) -> None:
    if not play.state.unclaimed:
        raise Refused(REFUSAL_CODE_NOTHING_TO_CLAIM)
    play.claim()
    if play.table.prompt_kind == "salary":
        play.table.end_turn()


def forfeit_salary(play: Play) -> None:
    lost = HighwayEvent.Amount(seat=play.seat, amount=play.state.unclaimed)
    play.tell(HighwayEvent(forfeited=lost))
    play.state.unclaimed = 0
    play.table.end_turn()
