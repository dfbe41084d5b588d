"""What a review says of a game."""

import json
from collections import Counter

import pytest
from tests.review.games import Recorded, played, released, table

from roundtrip.bots.registry import LEVELS
from roundtrip.bots.review.analysis import luck_and_play, review
from roundtrip.bots.review.features import CONTEXT
from roundtrip.bots.review.registry import MODELS
from roundtrip.bots.review.trades import trade_swings
from roundtrip.bots.review.weights import FOLDER, fitted_weights
from roundtrip.games.board_files import built_in_file
from roundtrip.games.registry import GAMES
from roundtrip.table.timing import has_ended
from roundtrip.tools.review import self_play
from roundtrip.tools.review.matchups import SEAT_COUNTS, VARIANTS
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.table_pb2 import Command
from roundtrip.v1.travel_pb2 import TravelMove, TravelTerms


def events_of(replay, kind):
    events = (event for update in replay.updates for event in update.events)
    return [getattr(event, kind) for event in events if event.HasField(kind)]


@pytest.mark.parametrize("name", MODELS)
def test_a_review_has_every_turn_three_moments_and_true_tallies(name):
    replay = played(name, 3)

    made = review(replay)

    assert made == review(replay)
    assert not made.custom_board
    assert len(made.turns) == len(events_of(replay, "turn_began")) + 1
    assert made.turns[0].chances == [seat.opening for seat in made.seats]
    assert made.turns[-1].chances == [seat.result for seat in made.seats]
    assert made.seats[replay.updates[-1].table.result.standings[0].seat - 1].result == 1
    updates = [point.update for point in made.turning_points]
    assert len(updates) == 3
    assert updates == sorted(set(updates))
    for point in made.turning_points:
        assert point.events == replay.updates[point.update - 1].events
    tolls = [paid for paid in events_of(replay, "paid") if paid.reason == "toll"]
    for seat in made.seats:
        tallies, rolls = (
            seat.tallies,
            [it for it in events_of(replay, "rolled") if it.seat == seat.seat],
        )
        totals = Counter(roll.first + roll.second for roll in rolls)
        assert tallies.tolls_paid == sum(it.amount for it in tolls if it.payer == seat.seat)
        assert tallies.tolls_collected == sum(it.amount for it in tolls if it.payee == seat.seat)
        assert tallies.totals == [totals[total] for total in range(2, 13)]
        assert tallies.expected_totals[5] == pytest.approx(len(rolls) / 6)
        assert tallies.doubles == sum(roll.first == roll.second for roll in rolls)
        assert tallies.best_property.tolls <= tallies.tolls_collected
        assert bool(tallies.best_property.name.en) == bool(tallies.tolls_collected)
        assert 0 < seat.play_margin < 1


def test_paying_a_toll_lowers_the_payers_chance():
    replay = played("travel", minutes="10")
    points = luck_and_play(replay).turning_points
    tolls = [it for it in points if any(event.paid.reason == "toll" for event in it.events)]

    assert tolls
    for point in tolls:
        assert point.after[point.seat - 1] < point.before[point.seat - 1]


def test_a_gift_is_play_and_not_luck():
    play = Recorded(self_play.built_in("travel"), 2, {"minutes": "5"})
    offer = TravelMove.Offer(receiver=2, terms=TravelTerms(give_cash=900))
    play.command(1, Command(move=Move(travel=TravelMove(offer=offer))))
    play.command(2, Command(move=Move(travel=TravelMove(accept=TravelMove.Reply(offer=1)))))
    while not has_ended(play.room):
        play.wait(60_000)

    made, (swing,) = review(play.replay), trade_swings(play.replay)

    assert (swing.update, swing.seat, swing.cause) == (3, 1, Review.TurningPoint.CAUSE_TRADE)
    assert swing.before[0] - swing.after[0] > 0.35
    assert made.turning_points[0] == swing
    assert made.seats[0].play < -0.35
    assert "offer" not in str(made)


def test_a_game_of_the_first_release_is_reviewed_with_its_unannounced_trades():
    replay = released()

    made, swings = review(replay), trade_swings(replay)

    assert [seat.result for seat in made.seats] == [0, 1]
    assert not made.custom_board
    assert made.seats[0].play < -0.3
    assert swings[0] in made.turning_points
    assert {(it.seat, it.events[0].game.travel.dealt.receiver) for it in swings} == {(1, 2)}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    ("change", "is_custom"),
    [({"salary": 900}, True), ({"name": {"ko": "우리 판", "en": "Ours"}}, False)],
)
def test_a_board_is_custom_if_more_than_its_names_differ(name, change, is_custom):
    fields = json.loads(built_in_file(name).read_text(encoding="utf-8")) | change
    game = GAMES[name](GAMES[name].read_board(json.dumps(fields)))
    bots = [LEVELS[name].normal(game.board)] * 2

    replay = self_play.replay_of(game, bots, "1", {"minutes": "10"}, thinking_ms=15_000)

    assert review(replay).custom_board == is_custom


def test_every_variant_has_weights_for_just_its_features():
    assert {file.stem for file in FOLDER.iterdir()} == set(VARIANTS)
    for name, variant in VARIANTS.items():
        opening = next(self_play.steps(*table(variant.game), "1", variant.options[0]))
        features = MODELS[variant.game].features(opening.game.board, opening.room.game)
        context, rows = features.terms(opening.room, 8_000)
        weights = fitted_weights(features.name)
        assert features.name == name
        assert tuple(weights.columns) == features.columns
        assert {len(row) for row in rows.values()} == {len(features.columns)}
        assert (
            {len(column) for column in weights.columns.values()}
            == {len(context), len(CONTEXT)}
            == {len(CONTEXT)}
        )
        assert tuple(weights.play_margins) == SEAT_COUNTS
