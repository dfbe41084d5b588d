"""The review's sentences, made by the page's own code in both languages."""

import itertools
import json
import re

import pytest
from google.protobuf.json_format import MessageToDict
from tests.page.browser_user import catalogue
from tests.page.page_modules import evaluate
from tests.review.games import played

from roundtrip.bots.review.verdicts import luck_and_play_percent
from roundtrip.v1.review_pb2 import Review

TEXTS = {language: catalogue(language) for language in ("en", "ko")}
JARGON = (
    r"(?i)varian|deviation|interval|expect|percentile|confiden|significan|probability|\bmean\b"
    r"|margin|기댓값|기대값|분산|편차|신뢰|유의|백분위|오차|표본"
)
SEOUL, GWANGAN_BRIDGE = 31, 7


def of_seats(expression, seats):
    return evaluate(f"""
        import {{ fromJson }} from "@bufbuild/protobuf";
        import {{ Review_SeatSchema }} from "#v1/review";
        import {{ averageOf }} from "./src/review/average";
        import {{ breakdownOf, certaintyKey, verdictKey }} from "./src/review/verdict";
        const fields = {json.dumps(list(map(MessageToDict, seats)))};
        const seats = fields.map((each) => fromJson(Review_SeatSchema, each));
        console.log(JSON.stringify({expression}));
    """)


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


def test_the_page_shows_the_figures_that_were_judged():
    lucks = [each / 200 for each in range(-301, 300, 7)]
    cases = itertools.product((0.214, 0.125), lucks, (0, 1 / 3, 1))
    seats = [Review.Seat(opening=a, luck=b, card_luck=b / 3, result=c) for a, b, c in cases]
    for seat, shown in zip(seats, of_seats("seats.map(breakdownOf)", seats), strict=True):
        assert (shown["luck"], shown["play"]) == luck_and_play_percent(seat)
        assert shown["opening"] + shown["luck"] + shown["play"] == shown["result"]
        assert shown["dice"] + shown["cards"] == shown["luck"]


def test_every_verdict_and_certainty_has_a_sentence():
    for field, enum in (("verdict", Review.Verdict), ("certainty", Review.Certainty)):
        seats = [Review.Seat(**{field: value}) for value in enum.values()[1:]]
        keys = {key for key in TEXTS["en"] if key.startswith(f"review.{field}.")}
        assert set(of_seats(f"seats.map({field}Key)", seats)) == keys


def test_the_profiles_average_rests_on_the_players_own_games():
    won = {"opening": 0.5, "luck": 0.05, "result": 1, "play_margin": 0.2}
    seats = [
        Review.Seat(**won),
        Review.Seat(opening=0.5, luck=0.3, lost_seat=True),
        Review.Seat(**won, certainty=Review.CERTAINTY_LESS_EXACT),
    ]
    groups = "[seats.slice(0, 2), seats.slice(1, 2), seats].map(averageOf)"
    own, none, less_exact = of_seats(groups, seats)
    assert (own["luck"], own["play"], none) == (5, 45, None)
    assert own["sentences"] == ["review.recent.even", "review.recent.play.better"]
    assert less_exact["sentences"][1] == "review.recent.play.unclear"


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
