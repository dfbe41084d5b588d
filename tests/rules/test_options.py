"""House rules: their limits, their defaults, and what the first release is told of them."""

import json

import pytest
from tests.rules.test_boards import built_in

from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.engine.game_cache import GameCache
from roundtrip.games.board_files import load_boards
from roundtrip.games.options import describe
from roundtrip.games.registry import GAMES, load_game
from roundtrip.matchmaking.lobby import complete_rules, is_same_game
from roundtrip.plans import complete_options, complete_plan
from roundtrip.refusal import Refused
from roundtrip.table.setup import new_room
from roundtrip.tools.script.runner import run_script
from roundtrip.tools.terminal.house_rules import format_house_rules
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import Occupant, Plan, Player


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    rich = {"starting_cash": 3000, "name": {"ko": "부자", "en": "High rollers"}}
    (folder / "travel-rich.json").write_text(json.dumps(built_in("travel") | rich))
    (folder / "highway.json").write_text(json.dumps(built_in("highway") | {"starting_cash": 7}))
    return load_boards(GAMES, folder)


@pytest.fixture
def travel(boards):
    return describe(boards.games["travel"])


@pytest.mark.parametrize("name", GAMES)
def test_the_defaults_are_the_rule_books(name):
    game = load_game(name)
    assert describe({"default": game}).options == game.info.options
    defaults = {option.name: option.default_value for option in game.info.options}
    figures = [defaults[each] for each in ("minutes", "starting_cash", "choice_seconds")]
    assert figures == {"travel": ["20", "1000", "20"], "highway": ["30", "4000", "20"]}[name]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("minutes", ["4", "121", "", "20.0", "-20", " 20", "２０", "9" * 5000]),
        ("starting_cash", ["0", "99", "100001", "1,000"]),
        ("choice_seconds", ["0", "9", "301"]),
        ("board", ["", "poor", "../travel"]),
        ("victory", ["timed"]),
    ],
)
def test_a_value_beyond_its_limits_is_refused_by_name(travel, name, values):
    for value in values:
        with pytest.raises(Refused) as refused:
            complete_options(travel, {name: value})
        assert refused.value.refusal.arguments == {"option": name}


def test_a_default_is_left_out_however_it_is_given(travel):
    spelt_out = {option.name: option.default_value for option in travel.options}
    assert complete_options(travel, spelt_out | {"minutes": "020"}) == {}
    one, other = (complete_rules(travel, LobbyRules(options=each)) for each in (spelt_out, {}))
    assert is_same_game(one, other)
    for name, value in {"board": "rich", "minutes": "21", "choice_seconds": "30"}.items():
        assert not is_same_game(one, complete_rules(travel, LobbyRules(options={name: value})))


def test_the_starting_cash_is_the_boards_unless_the_host_says(boards, travel):
    assert complete_options(travel, {"board": "rich", "starting_cash": "3000"}) == {"board": "rich"}
    for options, cash in (
        ("travel", 1000),
        ("travel board=rich", 3000),
        ("travel board=rich starting_cash=1000", 1000),
        ("highway board=default", 7),
        ("highway starting_cash=7", 7),
        ("highway starting_cash=4000", 4000),
    ):
        assert run_script(f"game {options}\nseats 2\nexpect P2 cash {cash}", boards) is None


@pytest.mark.parametrize("options", [{"minutes": "5"}, {"board": "rich"}])
def test_a_rated_game_takes_only_the_defaults(travel, options):
    occupants = [Occupant(player=Player(id=each)) for each in "ab"]
    assert complete_plan(travel, Plan(occupants=occupants, rated=True, options={"minutes": "20"}))
    with pytest.raises(Refused) as refused:
        complete_plan(travel, Plan(occupants=occupants, rated=True, options=options))
    assert refused.value.refusal.arguments == {"option": min(options), "reason": "rated"}


def test_plans_by_the_rule_book_hold_only_what_the_first_release_knows(boards):
    cache = GameCache(None, boards.games.values())
    released = [set(), {"victory", "minutes", "salary"}]
    told = cache.infos(implicit_defaults=False)
    assert [{option.name for option in info.options} for info in told] == released
    assert [set(complete_options(info, {})) for info in cache.infos()] == released


def test_the_terminal_tells_what_the_host_has_changed(boards, travel):
    def told(language, info, options):
        i18n = Translator(language, load_templates(language))
        return list(format_house_rules(i18n, info, complete_options(info, options)))

    options = {"board": "rich", "minutes": "5", "starting_cash": "1000", "choice_seconds": "45"}
    assert told("ko", travel, options) == [
        *("게임판: 부자", "제한 시간(분): 5", "시작 자금: 100만원", "선택 시간: 45초")
    ]
    highway = describe(boards.games["highway"])
    assert told("en", travel, {}) == told("en", highway, {}) == []
    options = {"victory": "five-routes", "minutes": "45"}
    assert told("en", highway, options) == ["How to win: Five complete routes"]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(("seconds", "minutes"), [(10, 5), (20, 5), (45, 12), (300, 75)])
def test_the_hard_stop_leaves_time_for_everybodys_longest_turn(name, seconds, minutes):
    occupants = [Occupant(player=Player(id=f"player-{at}")) for at in range(4)]
    plan = Plan(game=name, occupants=occupants, options={"choice_seconds": str(seconds)})
    setup = new_room(load_game(name), "BCDFGH-room", plan, bytes(32)).setup
    assert setup.hard_stop_ms - setup.last_round_ms == minutes * 60_000 > 4 * 3000 * seconds
