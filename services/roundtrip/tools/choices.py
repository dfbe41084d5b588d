"""How the tools' players choose a move. They need no rules: an update lists a seat's choices."""

import random

from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.table_pb2 import CONTROL_STAND_IN, Update


def is_away(update: Update) -> bool:
    """A bot stands in for this player, who has not asked to resume."""
    if not update.own.seat:
        return False
    seat = update.table.seats[update.own.seat - 1]
    return seat.control == CONTROL_STAND_IN and not (seat.resuming or seat.bankrupt)


def random_answer(update: Update, rng: random.Random, spending: float = 0) -> Move:
    """A move that closes the prompt. `spending` is the chance that it buys or builds if it can.

    An aside or a sale leaves its prompt open, so a run of them could outlast it.
    """
    choices = update.own.choices[:]
    is_spending = rng.random() < spending
    answers = [each for each in choices if each.cost and not each.aside] if is_spending else []
    answers = answers or [each for each in choices if not (each.aside or each.proceeds)]
    return rng.choice(answers).move if answers else update.table.prompt.default_move
