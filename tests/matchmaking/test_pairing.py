"""Who is put at a table with whom."""

import random

import pytest

from roundtrip.matchmaking.pairing import Waiter, pair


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
