"""The ranks from which ratings are worked out."""

import pytest

from roundtrip.outcomes import ranks
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Result


@pytest.mark.parametrize(
    ("given", "lost", "wanted"),
    [
        ([1, 2, 3, 4], [1], [4, 1, 2, 3]),
        ([1, 2, 3, 4], [1, 3], [3, 1, 3, 2]),
        ([1, 1, 3], [], [1, 1, 3]),
    ],
)
def test_losing_the_seat_ranks_last(given, lost, wanted):
    standings = [Result.Standing(seat=seat, rank=rank) for seat, rank in enumerate(given, 1)]
    outcome = Outcome(result=Result(standings=standings), lost_seats=lost)
    assert ranks(outcome) == dict(enumerate(wanted, 1))
