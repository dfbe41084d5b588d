import pytest

from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.games.registry import load_game
from roundtrip.tools.screen import printable
from roundtrip.tools.terminal import formatting
from roundtrip.tools.terminal.guest_file import Guest, claim_guest_file
from roundtrip.tools.terminal.typed_moves import MoveSyntaxError, read_move
from roundtrip.v1.games_pb2 import GameView, Move
from roundtrip.v1.gateway_pb2 import ChatLine
from roundtrip.v1.table_pb2 import Plan

TRAVEL, HIGHWAY = (load_game(name).board for name in ("travel", "highway"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2J\x07", r"\x1b[2J\x07"),
        ("a\r\nb\u2028", r"a\r\nb\u2028"),
        ("\x9b31m\u202eabc", r"\x9b31m\u202eabc"),
        ("\udcff", r"\udcff"),
        ("안녕 👩‍👩‍👧 São", "안녕 👩‍👩‍👧 São"),
    ],
)
def test_text_cannot_drive_the_terminal(text, shown):
    assert printable(text) == shown


@pytest.mark.parametrize(
    ("board", "kind", "text", "arguments"),
    [
        (TRAVEL, "roll", "", {}),
        (TRAVEL, "build", "4 3", {"square": 4, "level": 3}),
        (TRAVEL, "build", "LEVEL = 3 4", {"square": 4, "level": 3}),
        (TRAVEL, "fly", f'"{TRAVEL.names["square.4"].en.upper()}"', {"square": 4}),
        (TRAVEL, "fly", f'"{TRAVEL.names["square.4"].ko}"', {"square": 4}),
        (
            TRAVEL,
            "offer",
            "p2 give-cash=50 terms.take=4, 9",
            {"receiver": 2, "terms": {"give_cash": 50, "take": [4, 9]}},
        ),
        (HIGHWAY, "sell", "square=1 keep=a,b", {"square": 1, "keep": ["a", "b"]}),
    ],
)
def test_a_move_is_typed_by_its_fields(board, kind, text, arguments):
    assert read_move(board, kind, text) == Move(**{board.game: {kind: arguments}})


@pytest.mark.parametrize("text", ["4 3 2", "height=1", "square=x", "9" * 30, "'4", "4 square=5"])
def test_a_move_that_cannot_be_read_shows_its_form(text):
    with pytest.raises(MoveSyntaxError) as error:
        read_move(TRAVEL, "build", text)
    assert error.value.form == "build square=N level=N"


def test_a_view_is_told_from_lists_that_run_side_by_side():
    i18n = formatting.for_room(Translator("en", load_templates("en")), HIGHWAY, Plan())
    view = GameView(
        highway={
            "players": [{"cash": 75, "square": 1, "resting": 2}],
            "owners": [0, 1],
            "tolls": [0, 8],
            "chip_counts": [0, 2],
        }
    )
    name = HIGHWAY.names["square.1"].en
    assert list(formatting.format_view(i18n, view)) == [
        f"P1: ₩75,000, at {name}, turns left to rest: 2",
        f"1 {name}: P1, toll ₩8,000, chips: 2",
    ]


def test_bots_have_names_of_their_own_which_outlast_the_removal_of_another():
    def names(*levels):
        bots = Plan(occupants=[{"bot": level} for level in levels]).occupants
        return list(formatting.format_occupants(Translator("en", load_templates("en")), bots, "r"))

    for levels in ((2, 2, 2), (1, 2, 3), (3, 1, 1)):
        assert len({name.split()[0] for name in names(*levels)}) == len(levels)
    assert names(1, 2, 3)[1:] == names(2, 3)


def test_an_emoticon_newer_than_the_client_does_no_harm():
    line = ChatLine(player={"nickname": "Mina"}, say={"emoticon": 99})
    assert "Mina" in formatting.format_chat(Translator("en", load_templates("en")), line)


def test_each_terminal_is_a_player_and_a_name_finds_its_own(tmp_path):
    with (
        claim_guest_file(tmp_path, "a:1", "") as first,
        claim_guest_file(tmp_path, "a:1", "") as second,
    ):
        for guest_file, name in ((first, "Mina"), (second, "Joon")):
            guest_file.guest = Guest(token=name.lower(), nickname=name)
            guest_file.save()

    def token(server, name):
        with claim_guest_file(tmp_path, server, name) as guest_file:
            return guest_file.guest.token

    assert [token("a:1", name) for name in ("", "Mina", "Sora")] == ["joon", "mina", ""]
    assert token("b:1", "") == ""
