"""An update's events must account for what it changed, and an honest game's always do."""

from collections import Counter

import pytest
from tests.review.games import played, played_at_random, released

from roundtrip.bots.review.errors import Cause, Unreviewable
from roundtrip.bots.review.timeline import Timeline
from roundtrip.tools.review import self_play
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import Result

GAMES = ["travel", "highway"]


def follow(replay):
    return list(Timeline(replay).steps())


def refused_at(replay):
    with pytest.raises(Unreviewable) as raised:
        follow(replay)
    assert raised.value.cause == Cause.IMPOSSIBLE_STEP
    return raised.value.update


def kind_of(event):
    kind = event.WhichOneof("kind")
    if kind == "game":
        return getattr(event.game, event.game.WhichOneof("game")).WhichOneof("kind")
    return event.paid.reason if kind == "paid" else kind


def first(replay, kind):
    updates = replay.updates[1:]
    return next((it, event) for it in updates for event in it.events if kind_of(event) == kind)


def add_cash(update, seat, amount):
    getattr(update.game, update.game.WhichOneof("game")).players[seat - 1].cash += amount
    update.table.seats[seat - 1].worth += amount


@pytest.mark.parametrize(
    ("name", "options", "kinds"),
    [
        ("travel", {"minutes": "10"}, "bought built dealt traded sold_land sold_level jumped"),
        (
            "highway",
            {"minutes": "15", "salary": "claim"},
            "bought built placed sold donation scholarship earned forfeited",
        ),
    ],
)
def test_no_honest_game_is_refused(name, options, kinds):
    game, seen = self_play.built_in(name), Counter()
    for seed in range(12):
        cash = {"starting_cash": ("100", "400", "1500", "5000")[seed % 4]}
        hard_stop_ms = 300_000 * (seed % 5 == 0)
        replay = played_at_random(game, 2 + seed % 3, options | cash, seed, hard_stop_ms)
        seen[Result.Reason.Name(replay.updates[-1].table.result.reason)] += 1
        for step in follow(replay):
            seen.update(map(kind_of, step.events))

    assert {*kinds.split(), "timed_out", "left", "went_bankrupt", "REASON_HARD_STOP"} - set(
        seen
    ) == set()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, it) for name in GAMES for it in ("turn_began", "toll", "bought", "walked")),
        ("travel", "built"),
        ("highway", "donation"),
        ("highway", "placed"),
    ],
)
def test_an_event_cannot_be_dropped(name, kind):
    update, event = first(replay := played(name, minutes="15"), kind)
    update.events.remove(event)
    assert refused_at(replay) == update.number


@pytest.mark.parametrize("name", GAMES)
def test_a_toll_cannot_be_changed_nor_a_turn_added(name):
    update, event = first(replay := played(name, minutes="15"), "toll")
    event.paid.amount += 1
    assert refused_at(replay) == update.number

    update, _ = first(replay := played(name), "rolled")
    update.events.add().turn_began.seat = 3 - update.table.prompt.seat
    assert refused_at(replay) == update.number


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("amounts", [(9000, 0), (-1, 1)])
def test_cash_cannot_change_beside_a_choice(name, amounts):
    update, _ = first(replay := played(name), "bought")
    for seat, amount in enumerate(amounts, 1):
        add_cash(update, seat, amount)
    assert refused_at(replay) == update.number


@pytest.mark.parametrize("field", ["fund", "unclaimed"])
def test_highways_other_money_cannot_change_either(field):
    update, _ = first(replay := played("highway"), "bought")
    setattr(update.game.highway, field, 77)
    assert refused_at(replay) == update.number


def test_a_trade_makes_no_money_and_pays_no_third_seat():
    game = self_play.built_in("travel")
    games = (played_at_random(game, 3, {"minutes": "10"}, seed) for seed in range(20))
    honest = next(
        it for it in games if any(kind_of(e) == "dealt" for u in it.updates for e in u.events)
    )
    for is_taken_from_a_party in (False, True):
        update, event = first(replay := Replay.FromString(honest.SerializeToString()), "dealt")
        dealt = event.game.travel.dealt
        add_cash(update, dealt.proposer, -1 if is_taken_from_a_party else 1)
        add_cash(update, 6 - dealt.proposer - dealt.receiver, int(is_taken_from_a_party))
        assert refused_at(replay) == update.number


def test_an_unannounced_trade_of_the_first_release_must_add_up():
    replay = released()
    trade = next(it for it in follow(replay) if not it.events and it.before.game != it.after.game)
    add_cash(replay.updates[trade.after.number - 1], 2, 1)
    assert refused_at(replay) == trade.after.number
