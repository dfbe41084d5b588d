"""The baselines are fixed: every published win rate depends on them."""

from collections import Counter

from tests.bots.positions import BOT, Scene


def stats(scene, draws=600):
    moves = (scene.choice("random", seed).SerializeToString() for seed in range(draws))
    return Counter(moves)


def test_greedy_makes_the_costliest_build_and_ties_go_to_the_lower_square():
    lines = ("city 2 P2 0", "city 7 P2 1", "city 15 P2 1", "P2 at 11")
    assert Scene("travel", *lines).roll(2, 3).chooses("greedy", "build 7 3")
    assert Scene("travel", *lines, "P2 cash 299").roll(2, 3).chooses("greedy", "build 2 3")


def test_greedy_leaves_the_island_by_a_pass_or_else_by_paying():
    assert Scene("travel", "P2 stranded 0", "P2 passes 1").chooses("greedy", "use-pass")
    assert Scene("travel", "P2 stranded 0", "P2 cash 100").chooses("greedy", "pay")
    assert Scene("travel", "P2 stranded 0", "P2 cash 99").chooses("greedy", "roll")


def test_greedy_flies_to_the_dearest_city_that_it_could_then_buy():
    assert Scene("travel", "P2 may-fly", "city 7 P1 0").chooses("greedy", "fly 15")
    assert Scene("travel", "P2 may-fly", "P2 cash 399").chooses("greedy", "fly 5")
    assert Scene("travel", "P2 may-fly", "P2 cash 199").chooses("greedy", "skip")


def test_greedy_buys_with_its_last_coin_and_auto_sells():
    assert Scene("travel", "P2 cash 300").roll(3, 4).chooses("greedy", "buy")
    assert Scene("travel", "P2 cash 0", "city 7 P2 0").roll(1, 2).chooses("greedy", "auto-sell")


def test_greedy_builds_all_that_it_can_afford_on_the_highway():
    scene = Scene("highway", "P2 cash 450").roll(1, 2)
    assert scene.chooses("greedy", "buy")
    assert scene.play(BOT, "buy").chooses("greedy", "build 2")
    assert Scene("highway", "P2 resting 2").chooses("greedy", "roll")


def test_greedy_places_a_gift_on_its_lowest_route_deed_that_has_room():
    lines = ("P2 at 27", "deed 7 P2", "deed 23 P2", "deed 38 P2", "chip yeongdeok P1 0")
    assert Scene("highway", *lines).roll(1, 2).chooses("greedy", "place cheongsong")
    assert Scene("highway", "P2 at 27").roll(1, 2).chooses("greedy", "skip")


def test_random_is_uniform_over_builds_and_never_sells_outside_a_debt():
    scene = Scene("travel", "city 2 P2 0", "city 7 P2 1", "P2 at 11").roll(2, 3)
    counts = stats(scene)
    lines = ("skip", "build 2 1", "build 2 2", "build 2 3", "build 7 2", "build 7 3")
    assert set(counts) == {scene.move(line).SerializeToString() for line in lines}
    assert all(70 < count < 130 for count in counts.values())


def test_random_sells_anything_in_travel_but_auto_sells_on_the_highway():
    assert (
        len(stats(Scene("travel", "P2 cash 0", "city 2 P2 0", "city 7 P2 0").roll(1, 2), 50)) == 3
    )
    scene = Scene("highway", "P2 cash 0", "P2 at 27", "deed 38 P2").roll(1, 2)
    assert set(stats(scene, 20)) == {scene.move("auto-sell").SerializeToString()}
