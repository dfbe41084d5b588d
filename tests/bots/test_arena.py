"""The arena, its invariants and the tuner."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from tests.bots.positions import BOTS

from roundtrip.bots.bot import Bot, tuned_weights
from roundtrip.games.highway.context import Context
from roundtrip.games.registry import GAMES
from roundtrip.tools.arena import stats, tuner
from roundtrip.tools.arena.grounds import BOT_NAMES, bot_makers
from roundtrip.tools.arena.invariants import InvariantError
from roundtrip.tools.arena.match import Match, SeatResult
from roundtrip.tools.arena.series import Series, play_games
from roundtrip.v1.table_pb2 import Result

WAYS_TO_PLAY = [
    ("travel", {}),
    ("highway", {"victory": "timed", "salary": "claim"}),
    ("highway", {"victory": "last-standing"}),
    ("highway", {"victory": "five-routes"}),
]


def series(game, *names, **more):
    return Series(game, [bot_makers(game)[name] for name in names], "test", **more)


def roundtrip(*arguments):
    command = [Path(sys.executable).with_name("roundtrip"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


class Spy(Bot):
    """Plays as greedy does, and keeps all that it is shown."""

    def __init__(self, game):
        self.greedy, self.updates, self.moves = BOTS[game, "greedy"], [], []

    def choose(self, update, random):
        self.updates.append(update)
        self.moves.append(self.greedy.choose(update, random))
        return self.moves[-1]


def spy_on(game):
    spy = Spy(game)
    play_games(Series(game, [lambda _board: spy] * 2, "test"), range(1))
    return spy


@pytest.mark.parametrize("game", GAMES)
def test_every_game_has_every_bot(game):
    assert tuple(bot_makers(game)) == BOT_NAMES


@pytest.mark.parametrize(("game", "options"), WAYS_TO_PLAY)
@pytest.mark.parametrize(
    "names", [("hard", "normal"), ("easy", "random", "hard"), ("greedy", "easy", "normal", "hard")]
)
def test_games_end_with_only_legal_moves_and_every_invariant_held(game, options, names):
    for match in play_games(series(game, *names, options=options, check=True), range(2)):
        assert sum(result.win for result in match.results) == pytest.approx(1)
        assert match.reason not in (Result.REASON_UNSPECIFIED, Result.REASON_HARD_STOP)


def test_money_from_nowhere_breaks_an_invariant(monkeypatch):
    def receive_unseen(play, amount, reason):
        play.mover.cash += amount

    monkeypatch.setattr(Context, "receive", receive_unseen)
    with pytest.raises(InvariantError, match=r"Game 0 .* cash is accounted for"):
        play_games(series("highway", "normal", "normal", check=True), range(1))


def test_a_bot_is_shown_its_own_seat_and_never_the_seed():
    for update in spy_on("travel").updates:
        assert update.own.seat == update.table.prompt.seat
        assert not update.table.seed


def test_travel_takes_eight_seconds_a_turn():
    began = [each for each in spy_on("travel").updates if each.events[-1].HasField("turn_began")]
    assert [each.table.time_ms for each in began[:20]] == list(range(0, 160_000, 8_000))


def test_highway_takes_six_seconds_a_roll():
    spy = spy_on("highway")
    rolls = sum(move.highway.HasField("roll") for move in spy.moves[:-1])
    assert spy.updates[-1].table.time_ms == 6_000 * rolls


def test_seats_rotate_and_results_follow_the_bot():
    spy, greedy = Spy("travel"), bot_makers("travel")["greedy"]
    seats = []
    for number in range(3):
        three = Series("travel", [lambda _board: spy, greedy, greedy], "test")
        spy.updates.clear()
        (match,) = play_games(three, range(number, number + 1))
        assert match.results[0].decisions == len(spy.updates)
        seats += {update.own.seat for update in spy.updates}
    assert sorted(seats) == [1, 2, 3]


def test_a_game_depends_on_its_seed_and_number_alone():
    def worths(played, numbers):
        return [[each.worth for each in match.results] for match in play_games(played, numbers)]

    duel = series("travel", "easy", "random")
    assert worths(duel, range(3))[2:] == worths(duel, range(2, 3))
    assert worths(duel, range(1)) != worths(replace(duel, seed="other"), range(1))


def test_a_shared_win_counts_as_its_fraction_within_wilsons_interval():
    def match(*wins):
        return Match([SeatResult(win) for win in wins], 0, Result.REASON_LAST_ROUND)

    matches = [match(1, 0)] * 70 + [match(0.5, 0.5)] * 20 + [match(0, 1)] * 10
    first, second = stats.standings(["a", "b"], matches)
    assert (first.win_rate, second.win_rate) == pytest.approx((0.8, 0.2))
    assert (first.low, first.high) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert (stats.interval(0, 10)[0], stats.interval(1, 10)[1]) == (0, 1)


@pytest.mark.parametrize(("game", "games"), [("travel", 100), ("highway", 40)])
def test_hard_beats_greedy(game, games):
    matches = play_games(series(game, "hard", "greedy"), range(games))
    assert stats.standings(["hard", "greedy"], matches)[0].low > 0.5


def test_the_tuner_moves_toward_what_scores_better(monkeypatch):
    def scores(_pool, _game, candidates, _games, _seed):
        return [-abs(each["low"] - 2) - abs(each["high"] - 2) for each in candidates]

    monkeypatch.setattr(tuner, "scores", scores)
    *_, found = tuner.search(None, "travel", {"low": 1, "high": 4}, 400, 1)
    assert found == pytest.approx({"low": 2, "high": 2}, rel=0.1)


def test_the_tuner_tells_good_weights_from_bad_on_the_same_dice():
    tuned = tuned_weights("travel")
    landless = {**tuned, "land_hurdle": 10}
    with ThreadPoolExecutor(1) as pool:
        good, bad = tuner.scores(pool, "travel", [tuned, landless], 6, "test")
    assert good > bad + 0.1


def test_the_arena_prints_json_in_the_order_given():
    done = roundtrip("arena", "--bots", "greedy,hard,greedy", "--games", "21", "--json")
    report = json.loads(done.stdout)
    assert (set(report), report["games"]) == ({"games", "bots"}, 21)
    assert [bot.pop("name") for bot in report["bots"]] == ["greedy", "hard", "greedy"]
    assert sum(bot["win_rate"] for bot in report["bots"]) == pytest.approx(1)
    assert all(0 <= bot["low"] <= bot["win_rate"] <= bot["high"] <= 1 for bot in report["bots"])


def test_the_tuner_prints_a_weights_file():
    done = roundtrip("tune", "--steps", "1", "--trial-games", "1", "--processes", "1")
    assert json.loads(done.stdout).keys() == tuned_weights("travel").keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--game chess", "'chess' is not one of travel, highway"),
        ("--bots hard,clever", "'clever' is not one of"),
        ("--bots hard", "travel takes 2 to 4, not 1"),
        ("--game highway --option minutes=5", "minutes=10..120"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    done = roundtrip("arena", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
