"""Chi-squared tests of the table's own chance, with seeds and salts that change as in play."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from roundtrip.table.rng import SEED_BYTES, SEEDED, below
from roundtrip.v1.room_pb2 import Room

# By degrees of freedom: what a fair source exceeds once in a thousand times.
CRITICAL = {2: 13.816, 15: 37.697, 35: 66.619, 225: 296.288}
FACES = range(1, 7)


def chi_squared(counts, cells):
    cells = list(cells)
    assert counts.keys() <= set(cells)
    expected = counts.total() / len(cells)
    return sum((counts[cell] - expected) ** 2 / expected for cell in cells)


def rooms(random, count):
    return (Room.RngState(seed=random.randbytes(SEED_BYTES)) for _ in range(count))


@pytest.fixture(scope="module")
def rolls():
    """A million: 4,000 games in which every fifth roll follows a human's answer."""
    random, made = Random(1), []
    for state in rooms(random, 4000):
        for _ in range(50):
            made += [SEEDED.roll(state) for _ in range(5)]
            state.salt = random.randbytes(12).hex()
    return made


def test_a_million_rolls_fall_evenly_on_the_36_pairs(rolls):
    assert len(rolls) == 1_000_000
    assert chi_squared(Counter(rolls), product(FACES, FACES)) < CRITICAL[35]


def test_a_roll_says_nothing_of_the_next(rolls):
    neighbours = Counter((one[1], two[0]) for one, two in zip(rolls[::2], rolls[1::2], strict=True))
    assert chi_squared(neighbours, product(FACES, FACES)) < CRITICAL[35]


def test_the_statistic_catches_a_die_that_is_loaded_by_one_in_a_hundred(rolls):
    loaded = [
        (6, second) if at % 100 == 0 else (first, second)
        for at, (first, second) in enumerate(rolls)
    ]
    assert chi_squared(Counter(loaded), product(FACES, FACES)) > CRITICAL[35]


def test_every_card_is_as_likely_in_every_place_of_the_deck():
    random, cards, places = Random(2), range(16), Counter()
    for state in rooms(random, 5000):
        for _ in range(2):
            state.salt = random.randbytes(12).hex()
            order = [SEEDED.draw(state, len(cards)) for _ in cards]
            assert sorted(order) == list(cards)
            places.update(enumerate(order))
    tops = Counter({card: places[0, card] for card in cards})
    assert chi_squared(tops, cards) < CRITICAL[15]
    # A pass has each card once, which makes the plain statistic larger by 16/15.
    assert chi_squared(places, product(cards, cards)) * 15 / 16 < CRITICAL[225]


def test_every_seat_is_as_likely_to_begin():
    firsts = Counter(below(state, 3) for state in rooms(Random(3), 12_000))
    assert chi_squared(firsts, range(3)) < CRITICAL[2]
