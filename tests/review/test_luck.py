"""Luck has a mean of exactly zero, and is worked out on the real rules."""

import copy
from itertools import product

import pytest
from tests.review.games import Recorded, played, played_at_random

from roundtrip.bots.review.analysis import luck_and_play
from roundtrip.bots.review.luck import luck_of_step, rolls_and_cards
from roundtrip.bots.review.timeline import Timeline
from roundtrip.table import step
from roundtrip.table.rng import Rng
from roundtrip.table.timing import has_ended
from roundtrip.tools.review.self_play import built_in
from roundtrip.v1.table_pb2 import Command, Result


class NeedsACard(Exception):
    pass


class Loaded(Rng):
    def __init__(self, dice, cards):
        self.dice, self.cards = dice, list(cards)

    def roll(self, state):
        return self.dice

    def draw(self, state, cards):
        if not state.deck:
            state.deck.extend(card for card in range(cards) if card not in state.held)
        if not self.cards:
            raise NeedsACard(state.deck[:])
        state.deck.remove(self.cards[0])
        return self.cards.pop(0)


def every_way(game, room, dice, cards=(), chance=1 / 36):
    """Each real step that these dice can lead to, with its probability."""
    command = Command(prompt=room.prompt.id, move=game.prompts[room.prompt.kind].default)
    try:
        rng = Loaded(dice, cards)
        yield chance, step.apply_command(game, room, 0, room.prompt.seat, command, rng=rng)
    except NeedsACard as needs:
        (deck,) = needs.args
        for card in deck:
            yield from every_way(game, room, dice, (*cards, card), chance / len(deck))


@pytest.mark.parametrize(
    ("name", "prompt"),
    [("travel", "roll"), ("travel", "island"), ("highway", "roll"), ("highway", "rest")],
)
def test_over_all_that_could_come_the_luck_of_rolls_and_of_cards_is_zero(name, prompt):
    timeline = Timeline(played(name, 3, "2", starting_cash="600"))
    game, rolls = (
        timeline.game,
        [it.before for it in timeline.steps() if rolls_and_cards(timeline.game, it.events)],
    )
    rooms = [room for room in rolls if room.prompt.kind == prompt]
    largest = 0

    for room in rooms[len(rooms) // 2], rooms[-1]:
        means, total = [0] * 6, 0
        for dice in product(range(1, 7), repeat=2):
            for chance, taken in every_way(game, room, dice):
                came = rolls_and_cards(game, taken.events)
                luck = luck_of_step(game, timeline.value, room, taken.room, came)
                parts = [*luck.of_rolls, *luck.of_cards]
                means = [mean + chance * part for mean, part in zip(means, parts, strict=True)]
                total, largest = total + chance, max(largest, *parts)
        assert total == pytest.approx(1)
        assert means == pytest.approx([0] * 6, abs=1e-12)
    assert largest > 1e-4


def assert_adds_up(review):
    assert sum(seat.result for seat in review.seats) == pytest.approx(1)
    assert sum(seat.luck for seat in review.seats) == pytest.approx(0, abs=1e-9)
    for seat in review.seats:
        assert seat.opening + seat.luck + seat.play == pytest.approx(seat.result)
    for turn in review.turns:
        assert sum(turn.chances) == pytest.approx(1)
        assert min(turn.chances) >= 0


@pytest.mark.parametrize(
    ("name", "seats", "options"),
    [
        ("travel", 2, {"minutes": "10"}),
        ("travel", 4, {"starting_cash": "100", "choice_seconds": "10", "minutes": "10"}),
        ("travel", 3, {"starting_cash": "100000", "minutes": "5"}),
        ("highway", 4, {"starting_cash": "700", "salary": "claim", "minutes": "20"}),
        ("highway", 2, {"starting_cash": "100", "victory": "five-routes"}),
    ],
)
def test_timeouts_trades_and_leaving_all_follow_from_the_rules(name, seats, options):
    assert_adds_up(luck_and_play(played_at_random(built_in(name), seats, options, seed=3)))


def test_a_hard_stop_may_take_several_rolls_in_one_step():
    most_rolls = 0
    for seed in range(20):
        play = Recorded(built_in("highway"), 2, {}, seed, last_round_ms=25_000, hard_stop_ms=25_000)
        while not has_ended(play.room):
            play.wait(25_000)
        last = play.replay.updates[-1]
        assert last.table.result.reason == Result.REASON_HARD_STOP
        most_rolls = max(most_rolls, sum(event.HasField("rolled") for event in last.events))
        assert_adds_up(luck_and_play(play.replay))
    assert most_rolls > 1


def test_a_tie_shares_the_win():
    def games():
        for seed in range(20):
            play = Recorded(built_in("highway"), 2, {}, seed, last_round_ms=1)
            while not has_ended(play.room):
                play.wait(20_000)
            yield play.replay

    tied = next(it for it in games() if it.updates[-1].table.result.standings[1].rank == 1)

    review = luck_and_play(tied)

    assert [seat.result for seat in review.seats] == [0.5, 0.5]
    assert_adds_up(review)


def test_who_sits_in_a_seat_changes_no_chance():
    replay = played("travel")
    of_bots = copy.deepcopy(replay)
    for update in of_bots.updates:
        update.table.setup.plan.occupants[0].bot = 3
        update.table.seats[0].control = 3

    assert luck_and_play(of_bots) == luck_and_play(replay)
