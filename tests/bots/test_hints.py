"""Hints."""

from random import Random

import pytest
from tests.bots.positions import BOT, HUMAN, Scene

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.hints import advise
from roundtrip.refusal import Refused
from roundtrip.table import views
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import CONTROL_STAND_IN, PHASE_OVER, PHASE_PAUSED, PHASE_RUNNING


async def hint(scene):
    async def fetch(_board_hash):
        return scene.game.board

    update = views.public_update(scene.game, scene.room)
    update.own.CopyFrom(views.own_part(scene.game, scene.room, HUMAN))
    return await advise(BotCache(fetch), update, Random(0))


@pytest.mark.parametrize("game", ["travel", "highway"])
async def test_a_hint_answers_the_open_prompt(game):
    scene = Scene(game, first=HUMAN).roll(3, 4)
    advice = await hint(scene)
    assert (advice.prompt, advice.move) == (scene.room.prompt.id, scene.move("buy"))


async def test_a_hint_is_the_hard_bots_choice():
    own = Scene("travel", "P2 may-fly")
    assert own.choice("hard") not in (own.choice("normal"), own.choice("easy"))
    assert (await hint(Scene("travel", "P1 may-fly", first=HUMAN))).move == own.choice("hard")


@pytest.mark.parametrize(
    ("first", "phase", "code"),
    [
        (BOT, PHASE_RUNNING, codes.REFUSAL_CODE_NOT_YOUR_TURN),
        (HUMAN, PHASE_PAUSED, codes.REFUSAL_CODE_GAME_PAUSED),
        (HUMAN, PHASE_OVER, codes.REFUSAL_CODE_GAME_ENDED),
    ],
)
async def test_there_is_no_hint_without_a_choice_to_make(first, phase, code):
    scene = Scene("travel", first=first)
    scene.room.phase = phase
    with pytest.raises(Refused) as raised:
        await hint(scene)
    assert raised.value.code == code


async def test_a_player_who_is_away_gets_no_hint():
    scene = Scene("travel", first=HUMAN)
    scene.room.seats[HUMAN - 1].control = CONTROL_STAND_IN
    with pytest.raises(Refused, match="away"):
        await hint(scene)
