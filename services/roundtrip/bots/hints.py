"""Hints: what the hard bot would do in a player's seat."""

from random import Random

from roundtrip.bots.bot_cache import BotCache
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import AdviseResponse
from roundtrip.v1.table_pb2 import (
    BOT_LEVEL_HARD,
    CONTROL_BOT,
    CONTROL_STAND_IN,
    PHASE_PAUSED,
    PHASE_RUNNING,
    Update,
)


async def advise(bot_cache: BotCache, update: Update, random: Random) -> AdviseResponse:
    """`update` is the room as the player sees it. Raises Refused."""
    _require_hint_allowed(update)
    bots = await bot_cache.bots_for(update.table.setup.board_hash)
    move = bots[BOT_LEVEL_HARD].choose(update, random)
    if move is None:
        raise Refused(codes.REFUSAL_CODE_NOT_YOUR_TURN)
    return AdviseResponse(prompt=update.table.prompt.id, move=move)


def _require_hint_allowed(update: Update) -> None:
    table, own = update.table, update.own
    if not own.seat:
        raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
    if sum(seat.control != CONTROL_BOT for seat in table.seats) > 1:
        raise Refused(codes.REFUSAL_CODE_NOT_ALONE_WITH_BOTS)
    if table.phase == PHASE_PAUSED:
        raise Refused(codes.REFUSAL_CODE_GAME_PAUSED)
    if table.phase != PHASE_RUNNING:
        raise Refused(codes.REFUSAL_CODE_GAME_ENDED)
    if table.seats[own.seat - 1].control == CONTROL_STAND_IN:
        raise Refused(codes.REFUSAL_CODE_AWAY)
    if table.prompt.seat != own.seat:
        raise Refused(codes.REFUSAL_CODE_NOT_YOUR_TURN)
