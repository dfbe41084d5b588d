"""Valid boards that are as unlike the built-in ones as the rules allow."""

import json
import math

import pytest

from roundtrip.bots.registry import LEVELS
from roundtrip.bots.review.analysis import review
from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.games.board_files import built_in_file
from roundtrip.games.boards import MOST_MONEY
from roundtrip.games.registry import GAMES
from roundtrip.tools.review import self_play
from roundtrip.tools.review.report import format_review

AMOUNTS = [
    "starting_cash",
    "salary",
    "island_fee",
    "fare",
    "donation",
    "grant",
    "amount",
    "monopoly_toll",
    "level_cost",
    "land_sale",
    "level_sale",
    "site_cost",
    "extra",
]


def cities_become(kind, keep=0, **fields):
    def edit(board):
        for square in [it for it in board["squares"] if "group" in it][keep:]:
            del square["group"]
            square.update(kind=kind, **fields)

    return edit


def one_group(board):
    del board["groups"][1:]
    for square in board["squares"]:
        if "group" in square:
            square["group"] = board["groups"][0]["id"]


def one_card(effect, value):
    def edit(board):
        board["cards"] = [board["cards"][0] | {"effect": effect, "value": value}]

    return edit


def every_amount(amount):
    def edit(board):
        price = max(2, amount)
        board.update({"sale_fee": 1} if "sale_fee" in board else {})
        for entry in (board, *board["squares"], *board.get("groups", ())):
            entry.update({name: amount for name in AMOUNTS if name in entry})
            if "price" in entry:
                toll = price - 1 if entry.get("kind") == "KIND_SPECIAL" else amount
                entry.update(price=price, tolls=[toll] * len(entry["tolls"]))

    return edit


def no_special_deed(board):
    for square in board["squares"]:
        if square["kind"] == "KIND_SPECIAL":
            del square["price"], square["tolls"]
            square["kind"] = "KIND_CARD"
    one_card("EFFECT_RECEIVE", 1)(board)


EDITS = {
    "travel-no-city": cities_become("KIND_BONUS", amount=10),
    "travel-only-taxes": cities_become("KIND_TAX", amount=MOST_MONEY),
    "travel-only-cards": cities_become("KIND_EVENT"),
    "travel-one-city": cities_become("KIND_REST", keep=1),
    "travel-one-group": one_group,
    "highway-no-special-deed": no_special_deed,
} | {
    f"{name}-{label}": edit
    for name in ("travel", "highway")
    for label, edit in {
        "one-card": one_card("EFFECT_JUMP", 0),
        "ruinous-card": one_card("EFFECT_PAY", MOST_MONEY),
        "least-money": every_amount(1),
        "most-money": every_amount(MOST_MONEY),
    }.items()
}


def edited(label):
    name = label.partition("-")[0]
    fields = json.loads(built_in_file(name).read_text(encoding="utf-8"))
    EDITS[label](fields)
    return GAMES[name](GAMES[name].read_board(json.dumps(fields)))


@pytest.mark.parametrize("label", EDITS)
def test_it_is_reviewed(label):
    game = edited(label)
    bots = [LEVELS[game.info.game].easy(game.board)] * 2

    made = review(self_play.replay_of(game, bots, "1", {"minutes": "10"}, thinking_ms=10_000))

    assert made.custom_board
    assert all(math.isfinite(seat.luck) for seat in made.seats)
    assert all(sum(turn.chances) == pytest.approx(1) for turn in made.turns)
    assert "less exact" in next(format_review(made, Translator("en", load_templates("en"))))
