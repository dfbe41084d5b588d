import json
from importlib import resources

import pytest

from roundtrip.games.boards import BadBoard
from roundtrip.games.registry import GAMES, load_game


def built_in(name):
    file = resources.files("roundtrip.games") / name / "board.json"
    return json.loads(file.read_text(encoding="utf-8"))


def edited(name, path, value):
    """The game's board with one value replaced or, given None, removed."""
    board = entry = built_in(name)
    *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
    for part in parents:
        entry = entry[part]
    if value is None:
        del entry[last]
    else:
        entry[last] = value
    return json.dumps(board)


@pytest.mark.parametrize(
    ("name", "path", "value", "error"),
    [
        ("travel", "salary", 0, "salary must have every amount"),
        ("travel", "groups.0.tolls", [1, 2], "group southeast_asia needs a toll"),
        ("travel", "groups.0.price", -5, "group southeast_asia must have every amount"),
        ("travel", "groups.1.id", "southeast_asia", "groups[1] needs an id of its own"),
        ("travel", "squares.31", None, "squares must number 32, not 31"),
        ("travel", "squares.1.group", "atlantis", "square 1 is in no known group"),
        ("travel", "squares.1.kind", "KIND_MOON", "squares[1] cannot be read: squares: kind"),
        ("travel", "squares.1.name", {"en": "Only English"}, "square.1 needs a name"),
        ("travel", "cards.0.effect", None, "needs an effect"),
        ("travel", "cards.0.colour", "red", "cards[0]"),
        ("highway", "starting_cash", 10**6, "starting_cash must have every amount"),
        ("highway", "squares.39", None, "squares must number 40, not 39"),
        ("highway", "squares.10.kind", "KIND_CARD", "squares must have one KIND_REST"),
        ("highway", "squares.1.route", "silk-road", "square 1 is on no known route"),
        ("highway", "squares.1.origin", "buyeo", "square 1 must begin at an end"),
        ("highway", "squares.1.tolls", [80, 100], "square 1 needs a toll for 0 to 4 chips"),
        ("highway", "squares.1.tolls.2", 10, "square 1 has a toll that falls"),
        ("highway", "squares.1.price", 50, "square 1 must cost more than the sale's fee"),
        ("highway", "squares.1.price", "dear", "squares[1] cannot be read: squares: price"),
        ("highway", "squares.1.site_cost", None, "square 1 must have every amount"),
        ("highway", "squares.29.extra", None, "square 29 needs an extra"),
        ("highway", "squares.39.origin", "hannam", "route gyeongbu needs one deed, or two"),
        ("highway", "squares.7.tolls", [95], "square 7 needs one toll"),
        ("highway", "squares.7.route", "honam", "square 7 is no route deed"),
        ("highway", "squares.4.price", 100, "square 4 is no deed"),
        ("highway", "routes.0.sites.2", "atlantis", "route gyeongbu names an unknown site"),
        ("highway", "routes.0.sites.2", "hannam", "route gyeongbu names a site twice"),
        ("highway", "routes.0.sites.1", None, "site yangjae is on no route"),
        ("highway", "sites.1.id", "hannam", "sites[1] needs an id of its own"),
        ("highway", "sites.0.id", "Han nam", "site Han nam needs an id of a-z"),
        ("highway", "sites.0.facility", None, "site hannam needs a facility"),
        ("highway", "sites.0.latitude", "NaN", "site hannam needs a longitude and a latitude"),
        ("highway", "sites.0.name.ko", None, "site.hannam needs a name"),
        ("highway", "coasts.1.degrees.0", None, "coasts[1] needs three or more pairs"),
        ("highway", "cards.10.value", 9, "card clear-road leads to square 13"),
        ("highway", "cards.16.value", 20, "card drowsy leads to square 20"),
        ("highway", "cards.16.value", 40, "card drowsy must lead to a square of the board"),
        ("highway", "cards", [], "cards must include one that is not kept"),
    ],
)
def test_a_fault_in_a_board_is_named_by_its_entry(name, path, value, error):
    with pytest.raises(BadBoard) as raised:
        GAMES[name].read_board(edited(name, path, value))
    assert error in str(raised.value)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("text", [b"", b"[]", b"{}", b"{", b"[" * 100_000, b"\xff\xfe"], ids=len)
def test_a_file_that_is_no_board_is_named(name, text, tmp_path):
    (tmp_path / f"{name}.json").write_bytes(text)
    with pytest.raises(BadBoard, match=f"{name}.json: "):
        load_game(name, tmp_path)


@pytest.mark.parametrize("name", GAMES)
def test_a_board_has_a_new_hash_when_a_figure_changes_and_only_then(name, tmp_path):
    file, original = tmp_path / f"{name}.json", load_game(name).board.hash
    file.write_text(json.dumps(built_in(name), indent=7, sort_keys=True), encoding="utf-8-sig")
    assert load_game(name, tmp_path).board.hash == original
    file.write_text(edited(name, "salary", 201), encoding="utf-8")
    assert load_game(name, tmp_path).board.hash != original


@pytest.mark.parametrize(
    "fields",
    [{"\ud800": 1}, {"name": {"\ud800": 1}}, {"squares": [{"kind": "\ud800"}]}, {"colour": []}],
)
def test_half_a_letter_and_an_unknown_empty_list_are_named(fields, tmp_path):
    (tmp_path / "travel.json").write_text(json.dumps(built_in("travel") | fields))
    with pytest.raises(BadBoard, match="cannot be read") as raised:
        load_game("travel", tmp_path)
    assert str(raised.value).isprintable()
