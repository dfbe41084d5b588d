"""Rooms rebuilt from public updates."""

import pytest
from tests.review.games import table

from roundtrip.bots.review.boards import checked_game
from roundtrip.bots.review.positions import rooms
from roundtrip.table import views
from roundtrip.tools.review import self_play


@pytest.mark.parametrize(
    ("name", "seats", "options"),
    [
        ("travel", 2, {}),
        ("travel", 4, {"starting_cash": "300"}),
        ("highway", 2, {"victory": "five-routes", "salary": "claim"}),
        ("highway", 4, {"starting_cash": "1000"}),
    ],
)
def test_a_rebuilt_room_is_the_one_that_was_played(name, seats, options):
    game, bots = table(name, seats)
    steps = list(self_play.steps(game, bots, "1", options))
    updates = [views.public_update(game, each.room, each.events) for each in steps]

    for each, room in zip(steps, rooms(checked_game(game.board), updates), strict=True):
        real = each.room
        assert room.game == real.game
        assert (room.rng.deck, room.rng.held) == (real.rng.deck, real.rng.held)
        assert [it.bankruptcy for it in room.seats] == [it.bankruptcy for it in real.seats]
        assert (room.time_ms, room.round, room.result) == (real.time_ms, real.round, real.result)
        assert room.prompt == real.prompt or room.HasField("result")
