"""What can simply be counted: tolls and dice."""

from collections import Counter

from roundtrip.bots.review.timeline import Step
from roundtrip.games.game import BANK, Square
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.review_pb2 import Review

_TOTALS = range(2, 13)
_TOLLS = ("toll", "bankruptcy")
"""What a bankrupt leaves to another seat is the part of a toll that could be paid."""
_MOST_MONEY = 2**31 - 1


class Tallies:
    def __init__(self, board: Board, seats: int) -> None:
        self._board = board
        self._squares: list[Square] = [0] * (seats + 1)
        self._paid = [0] * (seats + 1)
        self._collected = [Counter[Square]() for _ in range(seats + 1)]
        self._totals = [Counter[int]() for _ in range(seats + 1)]
        self._doubles = [0] * (seats + 1)

    def follow(self, step: Step) -> None:
        for event in step.events:
            match event.WhichOneof("kind"):
                case "rolled":
                    rolled = event.rolled
                    self._totals[rolled.seat][rolled.first + rolled.second] += 1
                    self._doubles[rolled.seat] += rolled.first == rolled.second
                case "walked":
                    self._squares[event.walked.seat] = event.walked.square
                case "jumped":
                    self._squares[event.jumped.seat] = event.jumped.square
                case "paid" if event.paid.reason in _TOLLS and event.paid.payee != BANK:
                    paid = event.paid
                    self._paid[paid.payer] += paid.amount
                    self._collected[paid.payee][self._squares[paid.payer]] += paid.amount

    def of_seat(self, seat: int) -> Review.Tallies:
        totals, collected = self._totals[seat], self._collected[seat]
        tallies = Review.Tallies(
            tolls_paid=min(_MOST_MONEY, self._paid[seat]),
            tolls_collected=min(_MOST_MONEY, collected.total()),
            totals=[totals[total] for total in _TOTALS],
            expected_totals=[totals.total() * (6 - abs(total - 7)) / 36 for total in _TOTALS],
            doubles=self._doubles[seat],
        )
        for square, tolls in collected.most_common(1):
            tallies.best_property.name.CopyFrom(self._board.names[f"square.{square}"])
            tallies.best_property.tolls = min(_MOST_MONEY, tolls)
        return tallies
