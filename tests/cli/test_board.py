"""`roundtrip board`, and the boards folder in every command that plays. All in this process."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import typer
from typer.testing import CliRunner

from roundtrip.cli import arena, tune
from roundtrip.cli.board import board
from roundtrip.cli.script import script
from roundtrip.cli.simulate import simulate
from roundtrip.cli.temp_stack import temp_stack
from roundtrip.games.registry import load_game
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.arena import series
from roundtrip.tools.arena.balance import measure_balance
from roundtrip.tools.arena.match import Match, SeatResult
from roundtrip.v1.table_pb2 import Result

APP = typer.Typer(rich_markup_mode=None)
APP.add_typer(board, name="board")
for command in (arena.arena, tune.tune, script, simulate):
    APP.command()(command)


def roundtrip(line):
    return CliRunner().invoke(APP, line.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROUNDTRIP_BOARDS_DIR", "boards")
    for module in (arena, tune):
        monkeypatch.setattr(module, "open_pool", lambda _processes: ThreadPoolExecutor(1))
    return tmp_path / "boards"


def make_ruinous(file):
    """Whoever is first taxed is bankrupt, and nearly every square is a tax."""
    data = json.loads(file.read_text(encoding="utf-8"))
    for at in set(range(2, 32)) - {8, 24}:
        data["squares"][at] = data["squares"][3] | {"amount": 100_000}
    file.write_text(json.dumps(data | {"starting_cash": 333}))


@pytest.mark.parametrize("game", ["travel", "highway"])
def test_a_new_board_is_the_built_in_one_and_is_never_overwritten(folder, game):
    assert f"boards/{game}.json" in roundtrip(f"board new {game}").stdout
    assert load_game(game, folder).board == load_game(game).board
    roundtrip(f"board new {game} 우리집")
    checked = roundtrip("board check")
    assert (checked.exit_code, checked.stdout.count("a sound board")) == (0, 2)
    (folder / f"{game}.json").write_text("mine")
    with pytest.raises(CannotRun, match="File exists"):
        roundtrip(f"board new {game}")
    assert (folder / f"{game}.json").read_text() == "mine"


@pytest.mark.parametrize("line", ["chess", "travel ../up", "travel default", "travel a.b"])
def test_a_new_board_needs_a_game_and_a_fit_name(folder, line):
    assert roundtrip(f"board new {line}").exit_code == 2
    assert not folder.exists()


def test_check_names_every_faulty_file(folder):
    roundtrip("board new travel")
    (folder / "travel.json").rename(folder / "board.json")
    (folder / "highway.json").write_text('{"salary": 1, "salary": 2}')
    (folder / "travel-\x1b.json").touch()
    checked = roundtrip("board check")
    assert checked.exit_code == 1
    assert [line.partition(": ")[0] for line in checked.stdout.splitlines()] == [
        *("boards/board.json", "boards/highway.json", "boards/travel-\\x1b.json")
    ]
    assert "give --game" in roundtrip("board check boards/board.json").stdout
    assert roundtrip("board check boards/board.json --game travel").exit_code == 0
    assert "No such file" in roundtrip("board check nowhere").stdout


def test_try_reports_on_the_board_in_the_file(folder):
    roundtrip("board new travel harsh")
    make_ruinous(folder / "travel-harsh.json")
    line = "board try boards/travel-harsh.json --seats 2 --games 60"
    report = json.loads(roundtrip(f"{line} --json").stdout)
    assert (report["bankruptcies_per_game"], report["endings"]) == (1, {"last standing": 60})
    assert report["rounds"]["median"] == 1
    assert report["first_seat_advantage"] < -0.25
    assert "100% of games had one or more" in roundtrip(line).stdout
    by_name = "board try travel --option board=harsh --seats 2 --games 60 --json"
    assert json.loads(roundtrip(by_name).stdout)["endings"] == report["endings"]
    usual = json.loads(roundtrip("board try travel --games 1 --option minutes=5 --json").stdout)
    assert 5 <= usual["minutes"]["median"] < 6


def test_wins_are_counted_by_turn_order():
    def match(first, minutes):
        results = [SeatResult(float(at == first), turn_order=int(at != first)) for at in (0, 1)]
        return Match(results, minutes * 60_000, Result.REASON_LAST_ROUND)

    balance = measure_balance([match(minutes % 2, minutes) for minutes in range(21)])
    assert [each.rate for each in balance.wins_by_turn_order] == [1, 0]
    assert (balance.minutes.low, balance.minutes.median, balance.minutes.high) == (2, 10, 18)


def test_every_command_that_plays_uses_the_folder_and_names_the_board(folder, monkeypatch):
    for name in ("", "other"):
        roundtrip(f"board new travel {name}")
    make_ruinous(folder / "travel.json")
    (folder / "travel.json.txt").touch()
    (folder.parent / "cash.game").write_text("game travel\nseats 2\nexpect P1 cash 333")
    played, play_match = set(), series.play_match

    def note_board(game, *arguments, **flags):
        played.add(game.board.data.travel.starting_cash)
        return play_match(game, *arguments, **flags)

    monkeypatch.setattr(series, "play_match", note_board)
    for line, cash in (
        ("arena --games 2", {333}),
        ("tune --steps 1 --trial-games 1", {333}),
        ("script cash.game", set()),
    ):
        played.clear()
        done = roundtrip(line)
        assert (done.exit_code, played) == (0, cash)
        assert "Board of travel: boards/travel.json\n" in done.stderr
        assert "Not used: boards/travel.json.txt: " in done.stderr
    assert "travel-other.json" in roundtrip("arena --games 1 --option board=other").stderr
    assert played == {1000}


def test_a_faulty_board_stops_a_command_before_it_starts_anything(folder):
    folder.mkdir()
    (folder / "highway.json").write_text("{")
    with pytest.raises(CannotRun, match=r"highway\.json: the file is not JSON"):
        roundtrip("simulate --seeds 1")
    with pytest.raises(CannotRun, match=r"highway\.json: "), contextlib.ExitStack() as stack:
        stack.enter_context(temp_stack("test"))
