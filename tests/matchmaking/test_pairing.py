"""Who is matched with whom."""

import random

import pytest

from roundtrip.matchmaking.pairing import Candidate, pair


def paired(points, waited_s):
    candidates = [Candidate(str(each), each, waited_s, humans_only=True) for each in points]
    return sorted([candidate.points for candidate in group] for group in pair(candidates, 2, 15))


def test_the_closest_ratings_play_together():
    assert paired([1000, 1400, 1030, 1390, 1040], 0) == [[1030, 1040], [1390, 1400]]


def test_a_wait_widens_the_search():
    assert paired([1000, 1400], 8) == []
    assert paired([1000, 1400], 9) == [[1000, 1400]]


@pytest.mark.parametrize("seed", range(20))
def test_nobody_is_paired_twice_or_left_past_the_time_for_bots(seed):
    rng = random.Random(seed)
    seats = rng.randint(2, 4)
    candidates = [
        Candidate(str(n), rng.randrange(9000), rng.uniform(0, 20), rng.random() < 0.3)
        for n in range(40)
    ]
    groups = pair(candidates, seats, 15)
    seated = [candidate for group in groups for candidate in group]
    assert len(seated) == len(set(seated))
    assert all(each.humans_only or each.waited_s < 15 for each in set(candidates) - set(seated))
    for group in (group for group in groups if len(group) != seats):
        assert len(group) < seats
        assert max(each.waited_s for each in group) >= 15
        assert not any(each.humans_only for each in group)
