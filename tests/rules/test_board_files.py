"""A file in the boards folder is used, or a message names it and the cause."""

import json
import os
import unicodedata

import pytest

from roundtrip.games.board_files import MOST_BOARDS, MOST_FILE_BYTES, built_in_file, load_boards
from roundtrip.games.boards import BadBoard
from roundtrip.games.registry import GAMES

TRAVEL = {"travel": GAMES["travel"]}
TEXT = built_in_file("travel").read_text(encoding="utf-8").replace('"fare": 100', '"fare": 77')


def with_entries(**entries):
    return json.dumps(json.loads(TEXT) | entries).encode()


@pytest.mark.parametrize(
    ("name", "board_id"),
    [
        ("travel.json", "default"),
        ("Travel.json", "default"),
        ("TRAVEL.JSON", "default"),
        ("travel-Short_2-b.json", "short_2-b"),
        (unicodedata.normalize("NFD", "travel-우리집.json"), "우리집"),
    ],
)
def test_a_file_is_used(tmp_path, name, board_id):
    (tmp_path / name).write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    boards = load_boards(TRAVEL, tmp_path)
    fares = {each: game.board.data.travel.fare for each, game in boards.games["travel"].items()}
    assert (fares, boards.unused) == ({"default": 100, board_id: 77}, [])


@pytest.mark.parametrize(
    "name",
    [
        *("board.json", "travel.json.txt", "travel.txt", "travel", "travle.json", "여행.json"),
        *("travel (1).json", "travel.old.json", "travel_2.json", "travel.json ", "travel.json~"),
        *("travel-.json", "travel-default.json", "travel - Copy.json", f"travel-{'a' * 33}.json"),
    ],
)
def test_a_misnamed_file_is_named_and_stops_nothing(tmp_path, name):
    (tmp_path / name).write_text(TEXT, encoding="utf-8")
    boards = load_boards(TRAVEL, tmp_path)
    [cause] = boards.unused
    assert cause.startswith(f"{tmp_path / name}: ")
    assert "GAME-NAME.json" in cause
    assert not boards.files


def test_what_a_folder_holds_besides_is_passed_over(tmp_path):
    for name in ("README.md", "kustomization.yaml", ".DS_Store", "._travel.json"):
        (tmp_path / name).touch()
    (tmp_path / "..data").mkdir()
    (tmp_path / "..data/travel.json").write_text(TEXT, encoding="utf-8")
    (tmp_path / "travel.json").symlink_to("..data/travel.json")
    boards = load_boards(TRAVEL, tmp_path)
    assert (list(boards.files), boards.unused) == ([("travel", "default")], [])


def test_boards_beyond_the_limit_and_second_spellings_are_named(tmp_path):
    for name in ("travel", "Travel", *(f"travel-{at:02}" for at in range(MOST_BOARDS))):
        (tmp_path / f"{name}.json").write_text(TEXT, encoding="utf-8")
    has_both = len(list(tmp_path.iterdir())) == MOST_BOARDS + 2  # Not on every file system.
    boards = load_boards(TRAVEL, tmp_path)
    assert len(boards.games["travel"]) == MOST_BOARDS
    assert boards.files["travel", "default"].name == "travel.json"
    assert boards.unused == [
        f"{tmp_path}/travel-15.json: a game has 16 boards at most",
        *[f"{tmp_path}/Travel.json: travel.json is used in its place"] * has_both,
    ]


REPEATS = {
    "the key 'fare' is given twice": TEXT.replace('"fare": 77', '"fare": 7, "fare": 8').encode(),
    "the key 'startingCash' is given twice": with_entries(startingCash=5),
    "'price' is given twice, in the entry of 'europe'": TEXT.replace(
        '"price": 250', '"price": 250, "price": 9'
    ).encode(),
}
FAULTS = {
    "line 7 is not UTF-8": TEXT.encode("cp949", "replace"),
    "line 1 is not UTF-8": TEXT.encode("utf-16"),
    "is not JSON": TEXT.replace('"fare": 77', "// cheap\n").encode(),
    "is over 4 MiB": TEXT.encode() + b" " * MOST_FILE_BYTES,
    "name must be 40 characters at most": with_entries(name={"ko": "판", "en": "a" * 41}),
    "board needs a name in Korean and in English": with_entries(name={"en": "Mine"}),
    "cards must number 1000 at most": with_entries(
        cards=[json.loads(TEXT)["cards"][0] | {"id": str(at)} for at in range(1001)]
    ),
    "must fit in 512 KiB": TEXT.replace("Europe", "e" * 2**19).encode(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_default_stops_and_any_other_board_is_left_out(tmp_path, cause):
    (tmp_path / "travel-mine.json").write_bytes(FAULTS[cause])
    boards = load_boards(TRAVEL, tmp_path)
    assert list(boards.games["travel"]) == ["default"]
    assert "travel-mine.json: " in boards.unused[0]
    assert cause in boards.unused[0]
    (tmp_path / "travel-mine.json").rename(tmp_path / "travel.json")
    with pytest.raises(BadBoard, match=f"travel.json: .*{cause}"):
        load_boards(TRAVEL, tmp_path)


@pytest.mark.parametrize("cause", REPEATS)
def test_a_default_with_a_key_twice_takes_the_last_and_is_named(tmp_path, cause):
    for name in ("travel.json", "travel-mine.json"):
        (tmp_path / name).write_bytes(REPEATS[cause])
    boards, checked = (load_boards(TRAVEL, tmp_path, strict=each) for each in (True, False))
    last_values = json.loads(REPEATS[cause])
    last_values["starting_cash"] = last_values.pop("startingCash", last_values["starting_cash"])
    [(board_id, game)] = boards.games["travel"].items()
    assert (board_id, game.board) == ("default", game.read_board(json.dumps(last_values)))
    named = [*boards.warnings, *boards.unused, *checked.unused]
    assert [cause in each for each in named] == [True] * 4
    assert not checked.files


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to("gone")])
def test_a_default_that_is_no_file_is_named(tmp_path, make):
    make(tmp_path / "travel.json")
    with pytest.raises(BadBoard, match=r"travel\.json: (it is not a file|the file cannot be read)"):
        load_boards(TRAVEL, tmp_path)
