"""Why a seat won or lost, and how sure that is."""

import itertools
import re

import pytest
from tests.review.games import Recorded, played

from roundtrip.bots.review.analysis import luck_and_play
from roundtrip.bots.review.verdicts import add_verdicts, luck_and_play_percent, percent
from roundtrip.catalogue.i18n import Translator, enum_word, load_templates
from roundtrip.table.timing import has_ended
from roundtrip.tools.review import self_play
from roundtrip.tools.review.report import format_review
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.table_pb2 import Command

TEXTS = load_templates("en")
LUCKS = [each / 1000 for each in range(-1504, 1500, 13)]


def judged(cases, lost_seat=False, **flags):
    made = Review(**flags)
    for opening, luck, result, margin in cases:
        made.seats.add(
            opening=opening, luck=luck, result=result, play_margin=margin, lost_seat=lost_seat
        )
    add_verdicts(made)
    return made.seats


def every_case():
    return itertools.product((0.214, 0.335, 0.526), LUCKS, (0, 1 / 3, 0.5, 1), (0.2, 0.65))


def sentence(seat):
    return TEXTS[f"review.verdict.{enum_word(seat, 'verdict')}"]


def printed(made, language="en"):
    return "\n".join(format_review(made, Translator(language, load_templates(language))))


def test_every_verdict_is_true_of_the_figures_beside_it():
    seats = [*judged(every_case()), *judged(every_case(), lost_seat=True)]
    for each in seats:
        text, margin = sentence(each), percent(each.play_margin)
        luck, play = luck_and_play_percent(each)
        outcome, sign = {0: ("lost|lose", -1), 1: ("won|win", 1)}.get(each.result, ("shared", 0))
        assert re.search(outcome, text), (each, text)
        assert ("a bot finished" in text) == each.lost_seat
        is_clear = abs(play) > margin and not each.lost_seat
        assert (each.certainty == Review.CERTAINTY_CLEAR) == is_clear
        claims = {
            "a bot finished": each.lost_seat,
            r"\bkind|help": luck >= 10,
            "unkind|partly to the dice": luck <= -10,
            "about even": abs(luck) < 10,
            "mostly|but the dice|but this game was lost to": luck * sign > max(0, play * sign),
            "play was good": play > margin,
            "play fell short": play < -margin,
            "was (won|lost) in the play|play did more": play * sign > margin,
            "play did more": play * sign > luck * sign,
            "may have": play * sign > 0,
        }
        made = [claim for claim in claims if re.search(claim, text)]
        assert made, text
        assert all(claims[claim] for claim in made), (each, text)
    assert {each.verdict for each in seats} == set(Review.Verdict.values()[1:])


def test_a_loser_reads_why_in_one_sentence():
    wanted = {
        -0.45: "This game was lost mostly to the dice and cards.",
        -0.9: "The play was good, but this game was lost to the dice and cards.",
        -0.26: "This game was lost partly to the dice and cards,"
        " and the play may have cost the rest.",
        0.05: "The dice and cards were about even: this game was lost in the play.",
        0.3: "The dice and cards were kind, but this game was lost in the play.",
    }
    seats = judged((0.5, luck, 0, 0.3) for luck in wanted)
    assert list(map(sentence, seats)) == list(wanted.values())


@pytest.mark.parametrize("flag", ["custom_board", "unusual_cash"])
def test_a_less_exact_review_is_never_sure_of_the_play(flag):
    for each in judged(every_case(), **{flag: True}):
        assert each.certainty == Review.CERTAINTY_LESS_EXACT
        assert "play" not in sentence(each) or "may have" in sentence(each)


@pytest.mark.parametrize("name", ["travel", "highway"])
def test_cash_outside_the_fitted_range_is_less_exact(name):
    usual = int(self_play.built_in(name).board_defaults()["starting_cash"])
    least = -(-usual // 4)
    for cash in (least - 1, least, 4 * usual, 4 * usual + 1):
        made = luck_and_play(played(name, starting_cash=str(cash)))
        is_unusual = not least <= cash <= 4 * usual
        assert made.unusual_cash == is_unusual
        assert ("cash than usual" in printed(made)) == is_unusual
        assert ("덜 정확" in printed(made, "ko")) == is_unusual


def test_a_bot_finishes_for_a_leaver_but_not_for_one_who_was_bankrupt():
    options = {"minutes": "30", "starting_cash": "100"}
    play = Recorded(self_play.built_in("travel"), 4, options, seed=6)
    play.command(4, Command(leave=Command.Plain()))
    while not (has_ended(play.room) or play.room.seats[0].bankruptcy):
        play.wait(10_000)
    play.command(1, Command(leave=Command.Plain()))
    while not has_ended(play.room):
        play.wait(60_000)

    made = luck_and_play(play.replay)

    assert [seat.lost_seat for seat in made.seats] == [False, False, False, True]
    assert "P4: The player left early, and a bot finished the game" in printed(made)
    assert printed(made).count("a bot finished") == 1
