"""`roundtrip review` and the fit behind `roundtrip fit-review`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.protobuf import json_format
from tests.cli.commands import run
from tests.review.games import played

from roundtrip.bots.review.analysis import review
from roundtrip.bots.review.weights import fitted_weights
from roundtrip.catalogue.i18n import PLACEHOLDER, Translator, load_templates
from roundtrip.tools.review.fit import fit_weights
from roundtrip.tools.review.report import format_review, review_fields
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.travel_pb2 import TravelOffer


def saved(tmp_path, replay, encoding="utf-8"):
    file = tmp_path / "game.json"
    file.write_text(json_format.MessageToJson(replay, ensure_ascii=False), encoding=encoding)
    return file


def test_json_has_seats_and_chances_and_nothing_private(tmp_path):
    replay = played("travel")
    expected = review(replay)
    replay.updates[3].own.game.travel.offer.CopyFrom(TravelOffer(id=1, reason="secret"))

    done = run("review", saved(tmp_path, replay, "utf-16"), "--json")

    fields = json.loads(done.stdout)
    assert [(it["seat"], it["luck"], it["play"]) for it in fields["seats"]] == [
        (it.seat, it.luck, it.play) for it in expected.seats
    ]
    assert fields["chances"] == [turn.chances for turn in expected.turns]
    assert "secret" not in done.stdout


def test_json_keeps_what_is_zero():
    (seat,) = review_fields(Review(seats=[Review.Seat(seat=1)]))["seats"]
    assert (seat["luck"], seat["play"]) == (0, 0)


def test_text_is_in_the_players_language_and_a_nickname_stays_text(tmp_path):
    replay = played("travel")
    replay.updates[0].table.setup.plan.occupants[0].player.nickname = "\x1b[2J{seat}민아"

    done = run("review", saved(tmp_path, replay), "--language", "ko")

    assert done.returncode == 0
    assert "P1 \\x1b[2J{seat}민아: " in done.stdout
    assert "승부를 가른 순간" in done.stdout


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("name", ["travel", "highway"])
def test_every_line_is_a_filled_sentence(name, language):
    replay = played(name, 3)
    i18n = Translator(language, load_templates(language), replay.board)

    text = "\n".join(format_review(review(replay), i18n))

    assert "review." not in text
    assert not PLACEHOLDER.search(text)


def cut_short(replay):
    del replay.updates[-1]


def move_a_token(replay):
    replay.updates[4].game.travel.players[0].square = 99


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(cut_short, "stops before the end"), (move_a_token, "step 5 shows what no game could")],
)
def test_a_refusal_names_its_cause(tmp_path, damage, cause):
    damage(replay := played("travel"))

    done = run("review", saved(tmp_path, replay), "--json")

    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_a_small_fit_gives_weights_of_the_shipped_shape():
    with ThreadPoolExecutor(1) as pool:
        fields = json.loads(fit_weights(pool, "travel", games=4, margin_games=1, seed=1).to_json())

    assert fields["columns"].keys() == fitted_weights("travel").columns.keys()
    assert sum(fields["columns"]["worth"]) > 0
    assert list(fields["play_margins"]) == ["2", "3", "4"]
