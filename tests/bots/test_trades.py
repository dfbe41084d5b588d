"""How bots answer offers."""

import pytest
from tests.bots.positions import BOT, HUMAN, Scene

SOUND = ("normal", "hard")
LEVELS = ("easy", *SOUND)
NEARLY_EAST_ASIA = ("city 7 P1 0", "city 15 P1 0", "city 23 P1 0", "city 31 P2 0")


def offered(terms, *lines, minute=0):
    return Scene("travel", *lines, first=HUMAN, minute=minute).play(HUMAN, f"offer P2 {terms}")


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("sweetener", ["", "give=1", "give=7"])
def test_no_bot_hands_over_all_its_cash(level, sweetener):
    scene = offered(f"take-cash=1000 {sweetener}", "city 1 P1 0", "city 7 P1 0")
    assert scene.chooses(level, "decline")


@pytest.mark.parametrize("level", SOUND)
@pytest.mark.parametrize("minute", [0, 10, 19, 21])
@pytest.mark.parametrize("cash", [0, 1000])
def test_the_city_that_completes_a_group_is_not_sold_at_list_price(level, minute, cash):
    scene = offered("give-cash=300 take=31", *NEARLY_EAST_ASIA, f"P2 cash {cash}", minute=minute)
    assert scene.chooses(level, "decline")


def test_easy_trades_at_face_value():
    assert offered("give-cash=300 take=31", *NEARLY_EAST_ASIA).chooses("easy", "accept")
    assert offered("give-cash=299 take=31", *NEARLY_EAST_ASIA).chooses("easy", "decline")


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("terms", ["give-cash=1", "give=7", "give-cash=1000 take=31"])
def test_a_gift_or_a_handsome_price_is_accepted(level, terms):
    assert offered(terms, *NEARLY_EAST_ASIA).chooses(level, "accept")


@pytest.mark.parametrize("level", SOUND)
def test_a_price_that_would_do_is_refused_when_the_buyer_gains_more(level):
    assert offered("give-cash=550 take=31", "city 31 P2 0").chooses(level, "accept")
    assert offered("give-cash=550 take=31", *NEARLY_EAST_ASIA).chooses(level, "decline")


@pytest.mark.parametrize("level", SOUND)
def test_a_fair_city_is_refused_when_paying_for_it_risks_a_forced_sale(level):
    lines = ("city 7 P1 0", "city 15 P1 3")
    assert offered("give=7 take-cash=300", *lines, minute=15).chooses(level, "accept")
    assert offered("give=7 take-cash=300", *lines, "P2 cash 300", minute=15).chooses(
        level, "decline"
    )


def test_a_welcome_offer_waits_until_it_can_be_accepted():
    scene = offered("give-cash=100").roll(1, 3)
    assert scene.room.prompt.kind == "buy"
    assert scene.choice("normal") is None
    assert scene.play(HUMAN, "buy").chooses("normal", "accept")


def test_a_bot_answers_its_own_prompt_while_an_offer_has_to_wait():
    scene = Scene("travel", first=BOT).roll(1, 3).play(HUMAN, "offer P2 give-cash=100")
    assert scene.chooses("normal", "buy")
