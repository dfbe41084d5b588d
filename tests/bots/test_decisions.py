"""What each level does in positions that have a plain answer."""

import pytest
from tests.bots.positions import GAMES, Scene

from roundtrip.bots.bot import rounds_left
from roundtrip.bots.odds import Odds
from roundtrip.bots.travel.evaluation import BoardTables

LEVELS = ("easy", "normal", "hard")
HOTELS_PAST_TRAVEL = [f"city {square} P1 3" for square in (27, 28, 30, 1, 2)]


def test_odds_follow_the_dice_and_the_cards():
    odds = Odds(20, lambda square: [None, 0, 0, 0] if square == 7 else [])
    assert odds.first[0][2] == pytest.approx(1 / 36)
    assert odds.first[0][7] == pytest.approx(1 / 6 / 4)
    assert odds.first[0][0] == pytest.approx(1 / 6 * 3 / 4)


def test_odds_add_up_on_a_board_whose_cards_chain():
    odds = BoardTables(GAMES["travel"].layout).odds
    for row in (*odds.first, *odds.second, odds.steady):
        assert sum(row) == pytest.approx(1)


def test_the_rounds_left_are_judged_by_the_pace_so_far():
    table = Scene("travel", minute=10).update().table
    assert rounds_left(table) == pytest.approx(37.5, abs=1)
    table.round *= 2
    assert rounds_left(table) == pytest.approx(75, abs=3)
    assert rounds_left(Scene("travel", minute=21).update().table) == 0


@pytest.mark.parametrize(("rival", "city"), [(0, 7), (16, 23)])
def test_hard_builds_where_a_rival_is_about_to_land(rival, city):
    scene = Scene("travel", "city 7 P2 0", "city 23 P2 0", f"P1 at {rival}", "P2 at 11").roll(2, 3)
    assert scene.chooses("hard", f"build {city} 3")


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_cash_is_kept_back_with_hotels_ahead(level):
    lines = ("city 9 P2 0", "city 21 P1 3", "city 23 P1 3", "P2 cash 150", "P2 at 11")
    assert Scene("travel", *lines).roll(2, 3).chooses(level, "skip")


def test_hard_flies_over_a_row_of_hotels_but_not_over_open_country():
    assert Scene("travel", "P2 may-fly").chooses("hard", "skip")
    scene = Scene("travel", "P2 may-fly", *HOTELS_PAST_TRAVEL)
    assert scene.chooses("hard", "fly 31")


def test_hard_keeps_its_pass_when_the_island_is_the_safest_place():
    cities = GAMES["travel"].layout.cities
    stranded = ("P2 stranded 0", "P2 passes 1")
    assert Scene("travel", *stranded).chooses("hard", "use-pass")
    assert Scene("travel", *stranded, *(f"city {at} P1 3" for at in cities)).chooses("hard", "roll")


def test_hard_sells_no_more_than_a_small_debt_needs():
    lines = ("city 1 P2 1", "city 31 P2 3", "P2 cash 90")
    assert Scene("travel", *lines).roll(1, 2).chooses("hard", "sell 1")


def test_easy_makes_mistakes_but_never_flies_into_a_toll():
    scene = Scene("travel", "P2 may-fly", *HOTELS_PAST_TRAVEL)
    flights = {scene.choice("easy", seed).travel.fly.square for seed in range(60)}
    assert len(flights) > 5
    assert not any(scene.room.game.travel.owners[square] for square in flights)
    scene = Scene("travel", "P2 cash 900").roll(3, 4)
    answers = [scene.choice("easy", seed).travel.WhichOneof("kind") for seed in range(60)]
    assert 0 < answers.count("skip") < answers.count("buy")


@pytest.mark.parametrize("level", LEVELS)
def test_salary_is_claimed(level):
    scene = Scene("highway", "P2 at 37", salary="claim").roll(1, 2)
    assert scene.room.prompt.kind == "salary"
    assert scene.chooses(level, "claim")


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_the_steep_ring_is_built_before_a_long_slow_route(level):
    def chips_added(square, built):
        layout = GAMES["highway"].layout
        chips = [
            f"chip {layout.site_ids[site]} P2 150" for site in layout.deeds[square].sites[:built]
        ]
        scene = Scene("highway", f"deed {square} P2", *chips, f"P2 at {square - 3}", "P2 cash 2000")
        return scene.roll(1, 2).choice(level).highway.build.count

    assert (chips_added(38, 3), chips_added(29, 0)) == (3, 0)


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_a_free_chip_goes_where_two_own_routes_cross(level):
    scene = Scene("highway", "deed 38 P2", "deed 34 P2", "P2 at 27").roll(1, 2)
    assert scene.chooses(level, "place hanam")


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_resting_is_preferred_once_rivals_own_the_road(level):
    theirs = [f"deed {square} P1" for square in GAMES["highway"].layout.deeds]
    assert Scene("highway", "P2 resting 2").chooses(level, "roll")
    assert Scene("highway", "P2 resting 2", *theirs).chooses(level, "skip")


def one_site_short(seat):
    """Five short routes, full but for the last site of the one on square 1."""
    layout, squares = GAMES["highway"].layout, (1, 2, 3, 5, 11)
    sites = {layout.site_ids[site] for square in squares for site in layout.deeds[square].sites}
    chips = [f"chip {site} {seat} 0" for site in sorted(sites - {"gongju"})]
    return [*(f"deed {square} {seat}" for square in squares), *chips]


@pytest.mark.parametrize("level", LEVELS)
def test_a_win_on_the_spot_is_taken_with_the_last_coin(level):
    lines = (*one_site_short("P2"), "P2 at 27", "P2 cash 200")
    assert Scene("highway", *lines, victory="five-routes").roll(1, 2).chooses(level, "place gongju")


@pytest.mark.parametrize("level", LEVELS)
def test_a_rivals_fifth_route_is_never_filled(level):
    lines = (*one_site_short("P1"), "deed 6 P2", "P2 at 3", "P2 cash 9000")
    scene = Scene("highway", *lines, victory="five-routes").roll(1, 2)
    assert scene.choice(level).highway.build.count < 3
