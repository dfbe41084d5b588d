"""The bot runner among real services."""

import pytest
from tests.fixtures.stacks import eventually
from tests.services.gameplay import LONG_HOLD_MS, offer, refusal, sit_down, table_of

from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_HARD, BOT_LEVEL_NORMAL

DECISIONS = "roundtrip_bot_decision_seconds_count"


@pytest.mark.parametrize("game", ["travel", "highway"])
async def test_each_seat_plays_at_its_own_level(fast_stack, connect, game):
    def counts():
        levels = ("easy", "normal", "hard")
        return [fast_stack.metric("bots", DECISIONS, level=level) for level in levels]

    before, mina = counts(), await connect(fast_stack, nickname="Mina")
    levels = [BOT_LEVEL_EASY, BOT_LEVEL_NORMAL, BOT_LEVEL_HARD]
    await mina.create_lobby(LobbyRules(game=game, hold_ms=LONG_HOLD_MS), levels, start=True)
    await eventually(lambda: all(new > old + 3 for new, old in zip(counts(), before, strict=True)))
    assert fast_stack.metric("bots", "roundtrip_bot_fallbacks_total", cause="error") == 0
    await mina.leave()


async def test_a_hint_can_be_played(stack, connect):
    (mina,) = await table_of(connect, stack, 1, bots=1)
    turn = await mina.next_turn()
    hint = await mina.get_hint(turn.room_id)
    assert hint.prompt == turn.table.prompt.id
    assert await mina.move(hint.move, turn) > turn.number
    await mina.leave()


async def test_hints_are_only_for_a_player_who_is_alone_with_bots(stack, connect):
    mina, jun, onlooker = [await connect(stack, nickname=name) for name in ("Mina", "Jun", "Sol")]
    room_id = await sit_down([mina, jun], bots=1)
    assert (await refusal(mina.get_hint(room_id))).code == codes.REFUSAL_CODE_NOT_ALONE_WITH_BOTS
    assert (await refusal(onlooker.get_hint(room_id))).code == codes.REFUSAL_CODE_NOT_SEATED
    await jun.leave()
    assert (await refusal(jun.get_hint(room_id))).code == codes.REFUSAL_CODE_NOT_SEATED
    await mina.leave()


async def test_a_bot_that_is_asked_for_all_its_cash_declines(stack, connect):
    (mina,) = await table_of(connect, stack, 1, bots=1)
    # The bot's cash stands still while it is the player's turn.
    cash = (await mina.next_turn()).game.travel.players[1].cash
    with mina.listen() as replies:
        await mina.move(offer(2, take_cash=cash), aside=True)
        async for reply in replies:
            told = [event.game.travel.WhichOneof("kind") for event in reply.update.own.events]
            if told and told != ["offered"]:
                break
    assert told == ["declined"]
    await mina.leave()
