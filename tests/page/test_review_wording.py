"""The review's sentences, made by the page's own code in both languages."""

import itertools
import json
import re

import pytest
from google.protobuf.json_format import MessageToDict
from tests.page.browser_user import catalogue
from tests.page.page_modules import evaluate
from tests.review.games import played

TEXTS = {language: catalogue(language) for language in ("en", "ko")}
JARGON = (
    r"(?i)varian|deviation|interval|expect|percentile|confiden|significan|probability|\bmean\b"
    r"|margin|기댓값|기대값|분산|편차|신뢰|유의|백분위|오차|표본"
)
SEOUL, GWANGAN_BRIDGE = 31, 7


def verdicts(seats):
    """For each seat's figures, the figures shown and the key of its sentence."""
    return evaluate(f"""
        import {{ breakdownOf, verdictKey }} from "./src/review/verdict";
        const shown = {json.dumps(seats)}.map(breakdownOf);
        console.log(JSON.stringify(shown.map((each) => [each, verdictKey(each)])));
    """)


def seat(opening, luck, result, margin):
    figures = {"opening": opening, "luck": luck, "result": result}
    return figures | {"cardLuck": luck / 3, "playMargin": margin}


def sentences(board, expression, values):
    """By language, what an expression of `value` and `scope` gives for each value."""
    return evaluate(f"""
        import {{ fromJson }} from "@bufbuild/protobuf";
        import {{ BoardSchema }} from "#v1/games";
        import {{ Review_AdviceSchema, Review_TurningPointSchema }} from "#v1/review";
        import {{ addTexts, language }} from "./src/i18n/language";
        import * as say from "./src/review/sentences";
        addTexts({json.dumps(TEXTS)});
        const board = fromJson(BoardSchema, {json.dumps(MessageToDict(board))});
        const scope = {{ board, seatName: (seat) => `P${{seat}}` }};
        const point = (value) => fromJson(Review_TurningPointSchema, value);
        const advice = (value) => fromJson(Review_AdviceSchema, value);
        console.log(JSON.stringify(Object.fromEntries(["en", "ko"].map((each) => {{
          language.value = each;
          return [each, {json.dumps(values)}.map((value) => {expression})];
        }}))));
    """)


def turning_points(board, points):
    return sentences(board, "say.describeTurningPoint(point(value), scope)", points)


@pytest.mark.parametrize("language", TEXTS)
def test_no_text_has_a_term_of_statistics(language):
    texts = [text for key, text in TEXTS[language].items() if key.startswith("review.")]
    assert len(texts) > 100
    assert [text for text in texts if re.search(JARGON, re.sub(r"\{.*?\}", "", text))] == []


def test_every_verdict_is_true_of_the_figures_beside_it():
    lucks = [each / 1000 for each in range(-1504, 1500, 13)]
    cases = itertools.product((0.214, 0.335, 0.526), lucks, (0, 1 / 3, 0.5, 1), (0.2, 0.65))
    found = verdicts([seat(*case) for case in cases])
    for shown, key in found:
        text, luck, play = TEXTS["en"][key], shown["luck"], shown["play"]
        assert shown["opening"] + luck + play == shown["result"]
        assert shown["dice"] + shown["cards"] == luck
        outcome, sign = {0: ("lost|lose", -1), 100: ("won|win", 1)}.get(
            shown["result"], ("shared", 0)
        )
        assert re.search(outcome, text), (shown, text)
        claims = {
            r"\bkind|help": luck >= 10,
            "unkind|partly to the dice": luck <= -10,
            "about even": abs(luck) < 10,
            "mostly|but the dice|but this game was lost to": luck * sign > max(0, play * sign),
            "play was good": play > shown["margin"],
            "play fell short": play < -shown["margin"],
            "was (won|lost) in the play|play did more": play * sign > shown["margin"],
            "play did more": play * sign > luck * sign,
            "may have": play * sign > 0,
        }
        made = [claim for claim in claims if re.search(claim, text)]
        assert made, text
        assert all(claims[claim] for claim in made), (shown, text)
    assert {key for _, key in found} == {k for k in TEXTS["en"] if k.startswith("review.verdict.")}


def test_a_loser_reads_why_in_one_sentence():
    wanted = {
        -0.45: "This game was lost mostly to the dice and cards.",
        -0.9: "The play was good, but this game was lost to the dice and cards.",
        -0.26: "This game was lost partly to the dice and cards,"
        " and the play may have cost the rest.",
        0.05: "The dice and cards were about even: this game was lost in the play.",
        0.3: "The dice and cards were kind, but this game was lost in the play.",
    }
    found = verdicts([seat(0.5, luck, 0, 0.3) for luck in wanted])
    assert [TEXTS["en"][key] for _, key in found] == list(wanted.values())


def test_a_turning_point_is_one_sentence_of_what_the_seat_did():
    rolled = {"rolled": {"seat": 1, "first": 3, "second": 5}}
    walked = {"walked": {"seat": 1, "square": SEOUL}}
    toll = {"payer": 1, "payee": 2, "amount": 300, "reason": "toll"}
    salary = {"paid": {"payee": 1, "amount": 200, "reason": "salary"}}
    card = [{"walked": {"seat": 1, "square": 6}}, {"drew": {"seat": 1, "card": "lottery"}}]
    ruin = [{"insolvent": toll}, {"wentBankrupt": {"seat": 1}}, {"ended": {}}]
    dealt = {"game": {"travel": {"dealt": {"proposer": 1, "receiver": 2}}}}
    traded = {"game": {"travel": {"traded": {"giver": 2, "taker": 1, "square": SEOUL}}}}
    updates = [
        [rolled, walked, {"paid": toll}, {"turnBegan": {"seat": 2}}],
        [rolled, *card],
        [rolled, salary, walked, *ruin],
        [dealt, traded],
    ]
    points = [{"seat": 1, "events": events} for events in updates]
    arrival = {"seat": 1, "events": [rolled, walked], "before": [0.4, 0.6], "after": [0.6, 0.4]}
    points += [arrival | {"nextPrompt": "buy"}, arrival]
    found = turning_points(played("travel").board, points)
    assert found["en"] == [
        "P1 rolled an 8, landed on Seoul and paid P2 a toll of ₩300,000.",
        "P1 rolled an 8 and drew the card “Lottery win”.",
        "P1 rolled an 8, landed on Seoul, could not pay P2 a toll of ₩300,000 and went bankrupt."
        " With that the game was over.",
        "P1 made a trade with P2 and got Seoul.",
        "P1 rolled an 8, landed on Seoul and got the chance to buy it.",
        "P1 rolled an 8, landed on Seoul and had no toll to pay.",
    ]
    assert found["ko"][:2] == [
        "P1: 주사위 8이 나와 서울 칸에 도착했고, P2에게 통행료 30만원을 냈어요.",
        "P1: 주사위 8이 나와 ‘복권 당첨’ 카드를 뽑았어요.",
    ]


@pytest.mark.parametrize("game", ["travel", "highway"])
def test_any_step_of_a_game_makes_a_whole_sentence(game):
    replay = played(game, 4)
    points = [
        {"seat": before.table.prompt.seat, "events": MessageToDict(update).get("events", [])}
        for before, update in itertools.pairwise(replay.updates)
    ]
    found = turning_points(replay.board, points)
    assert len(set(found["en"])) > 30
    for language, ending in (("en", "."), ("ko", "어요.")):
        for text in found[language]:
            assert re.match(r"P\d", text) and text.endswith(ending), text
            assert not re.search(r"review\.|[{}]|  |undefined|NaN", text), text


def advised(game, pieces):
    expression = """((it) => [it.made, it.better]
        .map((choice) => say.describeChoice(it, choice, scope))
        .concat(say.describeReason(it, 1, scope)))(advice(value))"""
    return sentences(played(game).board, expression, pieces)["en"]


def test_advice_names_both_choices_and_the_reason_in_money():
    skip = {"move": {"travel": {"skip": {}}}}
    buy = {"move": {"travel": {"buy": {}}}, "cost": 120, "preview": {"travel": {"toll": 30}}}
    build = {"move": {"travel": {"build": {"square": 1, "level": 3}}}, "cost": 150}
    at = {"square": SEOUL, "gain": 237, "cash": 160}
    gain = "The bot reckons its choice is worth about ₩240,000 more by the end."
    pieces = [
        at | {"prompt": "buy", "made": skip, "better": buy},
        at | {"prompt": "build", "made": build, "better": skip},
    ]
    assert advised("travel", pieces) == [
        [
            "Do not buy Seoul",
            "Buy Seoul for ₩120,000",
            f"The toll there would be ₩30,000. {gain}",
        ],
        [
            "Build a hotel in Bangkok for ₩150,000",
            "Build nothing",
            f"You had ₩160,000 in cash, and the bot would have kept more of that. {gain}",
        ],
    ]


def test_a_choice_that_decides_the_game_is_not_priced():
    def buy(winner):
        return {"move": {"highway": {"buy": {}}}, "preview": {"highway": {"winner": winner}}}

    skip = {"move": {"highway": {"skip": {}}}}
    at = {"prompt": "buy", "square": GWANGAN_BRIDGE, "gain": 9000}
    pieces = [at | {"made": skip, "better": buy(1)}, at | {"made": buy(2), "better": skip}]
    assert [reason for *_, reason in advised("highway", pieces)] == [
        "That would have won the game on the spot.",
        "Your choice handed the game to P2.",
    ]
