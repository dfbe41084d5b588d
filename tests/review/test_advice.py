"""Which decisions a review criticises, and what it says of them."""

import json
from collections import Counter
from random import Random

import pytest
from google.protobuf import json_format
from tests.bots.positions import BOT, BOTS, GAMES, HUMAN, Scene
from tests.review.games import SHORT, played

from roundtrip.bots.bot import Bot
from roundtrip.bots.registry import ADVISERS, LEVELS
from roundtrip.bots.review.advice import advice_by_seat
from roundtrip.bots.review.analysis import review
from roundtrip.bots.review.errors import Unreviewable
from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.games.registry import game_on
from roundtrip.table import step, views
from roundtrip.table.timing import has_ended
from roundtrip.tools.review import self_play
from roundtrip.tools.review.report import format_review
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_STAND_IN, Command
from roundtrip.v1.travel_pb2 import TravelMove, TravelTerms

# P1 is a roll of 5 from Rest, and P2 a roll of 7 from P1's Tokyo and out of reach of P1's Taipei.
RIVAL_NEAR_TOKYO = ("city 7 P1 0", "city 23 P1 0", "city 21 P2 1", "P1 at 11", "P2 cash 1200")


class Recorded(Scene):
    """A scene that keeps its public updates."""

    def __init__(self, name, *lines, **options):
        super().__init__(name, *lines, first=HUMAN, **options)
        self.updates = [views.public_update(self.game, self.room, [])]

    def take(self, seat, move, rng=None):
        by_bot = self.room.seats[seat - 1].control != CONTROL_HUMAN
        command = Command(id="a-command", prompt=self.room.prompt.id, move=move)
        taken = step.apply_command(
            self.game, self.room, 0, seat, command, by_bot=by_bot, rng=rng or self.rng
        )
        self.room = taken.room
        self.updates.append(views.public_update(self.game, self.room, taken.events))

    def replay(self):
        """Bots end the game, in the turn that is open."""
        if not has_ended(self.room):
            self.room.time_ms = self.room.setup.hard_stop_ms
            self.room.seats[0].control = self.room.seats[1].control = CONTROL_BOT
        while not has_ended(self.room):
            prompt = self.room.prompt
            self.take(prompt.seat, self.game.prompts[prompt.kind].default, rng=step.SEEDED)
        return Replay(board=self.game.board, updates=self.updates)

    def advice(self):
        return advice_by_seat(self.replay()).get(HUMAN, [])


class Erratic(Bot):
    """Makes any move that it is offered, and notes it."""

    def __init__(self):
        self.moves = {}

    def choose(self, update, random):
        self.moves[update.number] = move = random.choice(update.own.choices).move
        return move


def name_of(move):
    return getattr(move, move.WhichOneof("game")).WhichOneof("kind")


@pytest.mark.parametrize(
    ("name", "options", "kinds"),
    [
        ("travel", {}, "roll skip buy build sell pay fly"),
        ("highway", {"salary": "claim", "starting_cash": "1000"}, "roll skip buy build place sell"),
    ],
)
def test_the_events_show_the_move_that_was_made(name, options, kinds):
    adviser, seen = ADVISERS[name](GAMES[name].board), Counter()
    for seed in "123":
        bot = Erratic()
        updates = self_play.replay_of(GAMES[name], [bot] * 4, seed, options).updates
        for number, move in bot.moves.items():
            prompt, kind = updates[number - 1].table.prompt.kind, name_of(move)
            shown = adviser.moves(prompt, updates[number].events)
            seen[kind] += 1
            if kind == "auto_sell":
                assert {name_of(each) for each in shown} == {"sell"}
            else:
                assert shown == ([] if kind == "claim" and prompt != "salary" else [move])
    assert set(seen) >= set(kinds.split())


def test_a_missed_hotel_is_told_with_both_choices_and_the_gain():
    scene = Recorded("travel", *RIVAL_NEAR_TOKYO).roll(2, 3).play(HUMAN, "skip")
    (advice,) = scene.advice()
    assert (advice.update, advice.round, advice.prompt) == (2, 1, "build")
    assert (advice.square, advice.cash) == (16, 1000)
    assert name_of(advice.made.move) == "skip"
    assert advice.better.move.travel.build == TravelMove.Build(square=7, level=3)
    assert (advice.better.cost, advice.better.preview.travel.toll) == (450, 210)
    assert advice.gain > 0


def test_a_stand_in_is_not_criticised():
    scene = Recorded("travel", *RIVAL_NEAR_TOKYO).roll(2, 3)
    scene.room.seats[0].control = CONTROL_STAND_IN
    assert scene.play(HUMAN, "skip").advice() == []


def test_a_default_is_not_criticised():
    replay = Recorded("travel", *RIVAL_NEAR_TOKYO).roll(2, 3).play(HUMAN, "skip").replay()
    replay.updates[2].events[0].timed_out.seat = HUMAN
    assert advice_by_seat(replay) == {}


@pytest.mark.parametrize("rich", ["P1 cash 9000", "P2 cash 9000"])
def test_nothing_is_said_once_the_game_is_decided(rich):
    scene = Recorded("travel", *RIVAL_NEAR_TOKYO, rich).roll(2, 3)
    assert scene.play(HUMAN, "skip").advice() == []


@pytest.mark.parametrize(("rivals_roll", "is_criticised"), [((3, 4), True), ((4, 5), False)])
def test_building_late_counts_only_if_a_rival_landed_meanwhile(rivals_roll, is_criticised):
    scene = Recorded("travel", *RIVAL_NEAR_TOKYO).roll(2, 3).play(HUMAN, "skip").roll(*rivals_roll)
    while scene.room.prompt.seat == BOT:
        scene.play(BOT, "skip")
    scene.roll(3, 4).play(HUMAN, "build 7 3")
    assert (2 in [advice.update for advice in scene.advice()]) == is_criticised


def test_needless_sales_at_one_prompt_are_one_mistake():
    def advice_on(sales):
        scene = Recorded("travel", "city 7 P1 3", "city 15 P2 3")
        for _ in range(sales):
            scene.play(HUMAN, "sell 7")
        (advice,) = scene.roll(4, 4).advice()
        return advice

    two, three = advice_on(2), advice_on(3)
    assert (three.update, three.prompt, three.made.proceeds) == (1, "roll", 75)
    assert name_of(three.better.move) == "roll"
    assert three.gain > two.gain > 2 * 75


def test_a_sale_that_paid_for_a_trade_is_not_criticised():
    scene = Recorded("travel", "city 7 P1 3", "city 15 P2 3", "city 23 P2 0")
    scene.play(HUMAN, "sell 7").play(HUMAN, "sell 7")
    offer = TravelMove.Offer(receiver=BOT, terms=TravelTerms(give_cash=300, take=[23]))
    scene.take(HUMAN, Move(travel=TravelMove(offer=offer)))
    scene.take(BOT, Move(travel=TravelMove(accept=TravelMove.Reply(offer=1))))
    assert scene.roll(4, 4).advice() == []


@pytest.mark.parametrize("name", GAMES)
def test_the_hard_bot_finds_no_fault_with_itself(name):
    bots = [BOTS[name, "hard"]] * 3
    assert (
        advice_by_seat(self_play.replay_of(GAMES[name], bots, "1", {"starting_cash": "700"})) == {}
    )


def test_a_forfeited_salary_costs_just_that():
    scene = Recorded("highway", "P1 at 36", salary="claim").roll(1, 3).play(HUMAN, "skip")
    (advice,) = scene.advice()
    assert (advice.prompt, name_of(advice.better.move)) == ("salary", "claim")
    assert advice.gain == advice.better.proceeds == scene.game.layout.data.salary


def in_debt(*sales):
    """P1 is 100 short of a tax. Two of Tokyo's levels would raise it, or two bare cities."""
    lines = (
        "city 7 P1 3",
        "city 1 P1 0",
        "city 9 P1 0",
        "P1 cash 0",
        "city 23 P2 3",
        "P2 cash 200",
    )
    scene = Recorded("travel", *lines).roll(1, 2)
    for sale in sales:
        scene.play(HUMAN, sale)
    assert scene.room.prompt.kind != "debt"
    return scene.advice()


def test_the_sales_for_a_debt_are_judged_together():
    assert in_debt("sell 1", "sell 9") == in_debt("sell 9", "sell 1") == []
    (advice,) = in_debt("auto-sell")
    assert in_debt("sell 7", "sell 7") == [advice]
    assert (advice.prompt, advice.made.move.travel.sell.square) == ("debt", 7)
    assert advice.better.move.travel.sell.square in (1, 9)


def test_a_win_that_was_passed_up_is_told_however_safe_the_lead():
    layout = GAMES["highway"].layout
    routes = [route for route in layout.routes if len(route.deeds) == 1][:5]
    last = next(route.deeds[0] for route in routes if route.deeds[0] >= 3)
    deeds = [f"deed {route.deeds[0]} P1" for route in routes if route.deeds[0] != last]
    chips = [f"chip {layout.site_ids[site]} P1 0" for route in routes for site in route.sites]
    scene = Recorded("highway", *deeds, *chips, f"P1 at {last - 3}", victory="five-routes")
    (advice,) = scene.roll(1, 2).play(HUMAN, "skip").advice()
    assert (name_of(advice.better.move), advice.better.preview.highway.winner) == ("buy", HUMAN)


@pytest.fixture(scope="module", params=list(GAMES))
def careless(request):
    name = request.param
    bots = [BOTS[name, "easy"], BOTS[name, "random"], Erratic()]
    return self_play.replay_of(GAMES[name], bots, "1")


def test_a_seat_gets_its_three_worst_with_no_kind_repeated_needlessly(careless, monkeypatch):
    def kinds(found):
        return {
            (
                it.prompt,
                name_of(it.made.move),
                name_of(it.better.move),
                it.made.cost > it.better.cost,
            )
            for it in found
        }

    # Every mistake is clear, so that there are many to choose from.
    monkeypatch.setattr("roundtrip.bots.review.advice._is_clear", lambda *_: True)
    by_seat = advice_by_seat(careless)
    monkeypatch.setattr("roundtrip.bots.review.advice.MOST_A_SEAT", 1000)
    everything = advice_by_seat(careless)
    assert max(map(len, everything.values())) > 3
    assert max(map(len, by_seat.values())) == 3
    for seat, found in by_seat.items():
        assert [it.gain for it in found] == sorted((it.gain for it in found), reverse=True)
        assert found[0] == everything[seat][0]
        assert len(kinds(found)) == min(3, len(kinds(everything[seat])))
        for advice in found:
            prompt = careless.updates[advice.update - 1].table.prompt
            assert (prompt.seat, prompt.kind) == (seat, advice.prompt)


def test_a_game_of_the_first_release_gets_the_same_advice(careless):
    older = Replay.FromString(careless.SerializeToString())
    for update in older.updates:
        newer = ("owed", "insolvent", "unaffordable", "waived")
        kept = [event for event in update.events if event.WhichOneof("kind") not in newer]
        del update.events[:]
        update.events.extend(kept)
    assert older != careless
    assert advice_by_seat(older) == advice_by_seat(careless)


def test_the_review_holds_the_advice():
    replay = Recorded("travel", *RIVAL_NEAR_TOKYO).roll(2, 3).play(HUMAN, "skip").replay()
    assert [list(seat.advice) for seat in review(replay).seats] == [
        advice_by_seat(replay)[HUMAN],
        [],
    ]


@pytest.mark.parametrize(
    ("language", "made", "better"),
    [("en", "Build nothing", "Build a hotel in Tokyo"), ("ko", "짓지 않기", "도쿄에 호텔 짓기")],
)
def test_the_command_words_both_choices_and_the_gain(language, made, better):
    replay = Recorded("travel", *RIVAL_NEAR_TOKYO).roll(2, 3).play(HUMAN, "skip").replay()
    i18n, reviewed = Translator(language, load_templates(language), replay.board), review(replay)
    lines = list(format_review(reviewed, i18n))
    at = next(index for index, line in enumerate(lines) if made in line)
    assert i18n.money(1000) in lines[at - 1]
    assert better in lines[at + 1]
    assert i18n.money(reviewed.seats[0].advice[0].gain) in lines[at + 2]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("cash", [1, 100_000])
def test_a_board_with_extreme_sums_gets_its_advice(name, cash):
    data = json_format.MessageToDict(getattr(GAMES[name].board.data, name))
    game = game_on(GAMES[name].read_board(json.dumps(data | {"startingCash": cash})))
    bots = [Erratic(), LEVELS[name].easy(game.board)]
    for found in advice_by_seat(self_play.replay_of(game, bots, "1", SHORT[name])).values():
        assert all(advice.gain > 0 and advice.made != advice.better for advice in found)


@pytest.mark.parametrize("name", GAMES)
def test_prompts_that_the_rules_would_not_open_give_a_refusal_or_advice(name):
    random, advised = Random(1), 0
    for _ in range(8):
        replay = played(name)
        for update in random.sample(replay.updates[:-1], 4):
            update.table.prompt.kind = random.choice(sorted(GAMES[name].prompts))
        try:
            advice_by_seat(replay)
        except Unreviewable:
            continue
        advised += 1
    assert advised
