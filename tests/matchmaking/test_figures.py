"""Codes, pairing and ranks."""

import random

import pytest

from roundtrip.matchmaking.codes import new_code, read_code
from roundtrip.matchmaking.pairing import Waiter, pair
from roundtrip.matchmaking.ratings import ranks
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_CODE
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Result


@pytest.mark.parametrize(
    "text",
    [
        "K7M2XQ",
        " k7m 2xq\n",
        "k7m-2xq",
        "K7M–2XQ\u200b",
        "Ｋ７ｍ－２ＸＱ",
        "http://192.168.0.7:8080/r/K7M2XQ",
        "https://play.example.com/r/k7m-2xq/?from=chat#top",
        "play.example.com/r/K7M2XQ",
        "/r/K7M%202XQ",
        "같이 하자! http://bcdfgh:8080/r/K7M2XQ 얼른 와",
    ],
)
def test_a_code_is_read_however_it_is_typed_or_pasted(text):
    assert read_code(text) == "K7M2XQ"


@pytest.mark.parametrize(
    "text", ["", "K7M2X", "K7M2XQQ", "K7M2X*", ">", "http://bcdfgh", "/" * 9999]
)
def test_anything_else_is_a_bad_code(text):
    with pytest.raises(Refused) as caught:
        read_code(text)
    assert caught.value.code == REFUSAL_CODE_BAD_CODE


def test_a_new_code_reads_back():
    assert all(read_code(code.lower()) == code for code in (new_code() for _ in range(200)))


def paired(points, waited_s):
    waiters = [Waiter(str(each), each, waited_s, humans_only=True) for each in points]
    return sorted([waiter.points for waiter in table] for table in pair(waiters, 2, 15))


def test_the_closest_ratings_play_together():
    assert paired([1000, 1400, 1030, 1390, 1040], 0) == [[1030, 1040], [1390, 1400]]


def test_a_wait_widens_the_search():
    assert paired([1000, 1400], 8) == []
    assert paired([1000, 1400], 9) == [[1000, 1400]]


@pytest.mark.parametrize("seed", range(20))
def test_nobody_is_paired_twice_or_left_past_the_time_for_bots(seed):
    chance = random.Random(seed)
    seats = chance.randint(2, 4)
    waiters = [
        Waiter(str(n), chance.randrange(9000), chance.uniform(0, 20), chance.random() < 0.3)
        for n in range(40)
    ]
    tables = pair(waiters, seats, 15)
    seated = [waiter for table in tables for waiter in table]
    assert len(seated) == len(set(seated))
    assert all(each.humans_only or each.waited_s < 15 for each in set(waiters) - set(seated))
    for table in (table for table in tables if len(table) != seats):
        assert len(table) < seats
        assert max(each.waited_s for each in table) >= 15
        assert not any(each.humans_only for each in table)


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
