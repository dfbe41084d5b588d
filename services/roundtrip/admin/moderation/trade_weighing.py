"""Has a bot runner weigh the trades of each queued game, one game at a time.

A game is put off before it is tried, and leaves the queue with its verdict. So replicas share the
work, and after a crash or a refusal it is tried again.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

import structlog
from sqlalchemy import Row, delete, select, update

from roundtrip.admin.context import Context
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation import chance_shifts
from roundtrip.admin.moderation.farms import KEEP_WINS_DAYS
from roundtrip.admin.moderation.tables import unweighed_games
from roundtrip.admin.moderation.trade_flags import flag_game
from roundtrip.admin.tables import seats
from roundtrip.mesh.membership import BOTS
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import WeighTradesRequest, WeighTradesResponse
from roundtrip.v1.review_pb2 import Review

log = structlog.get_logger()

FIRST_RETRY_MS = 15_000
_MOST_DOUBLINGS = 10
_POLL_S = 5
_FINAL = (codes.REFUSAL_CODE_ROOM_GONE, codes.REFUSAL_CODE_NO_RESULT)
_FAILED = (codes.REFUSAL_CODE_REVIEW_FAILED, codes.REFUSAL_CODE_ROOM_BROKEN)
FAILURE_IS_FINAL_FROM = 10
"""This attempt comes after two hours. A bot runner remembers a failure for one, so it is the
third that is really made."""


async def run_trade_weighing(context: Context) -> None:
    while True:
        try:
            while context.bus.membership.names(BOTS) and await weigh_next(context):
                pass
        except (Refused, StoreUnavailable) as error:
            log.info("a game's trades will be weighed later", cause=str(error))
        except Exception:
            internal_error("a game's trades could not be weighed")
        await asyncio.sleep(_POLL_S)


async def weigh_next(context: Context) -> bool:
    """False if no game is due. Raises Refused or StoreUnavailable."""
    if not (game := await _take_due(context)):
        return False
    trades = await _weigh(context, game.room_id, game.attempts + 1)
    # As in ratings, a player who left is behind the others, whatever their bot did.
    best_first = select(seats.c.seat).order_by(seats.c.lost_seat, seats.c.rank, seats.c.seat)
    async with context.database.read() as connection:
        order = list(await connection.scalars(best_first.filter_by(room_id=game.room_id)))
    shift = chance_shifts.largest_shift(trades, order)
    dequeue = delete(unweighed_games).filter_by(room_id=game.room_id)
    async with writing_index(context.database) as connection:
        # It has gone if it was voided meanwhile.
        was_queued = (await connection.execute(dequeue)).rowcount
        if was_queued and shift and shift.swing >= chance_shifts.LEAST_SWING:
            await flag_game(connection, game.room_id, game.at_ms, shift)
    return True


async def _take_due(context: Context) -> Row[Any] | None:
    now_ms, queue = context.now_ms(), unweighed_games.c
    query = (
        select(unweighed_games)
        .where(queue.due_ms <= now_ms, queue.at_ms > now_ms - KEEP_WINS_DAYS * DAY_MS)
        .order_by(queue.due_ms)
        .limit(1)
    )
    while True:
        async with context.database.read() as connection:
            if not (game := (await connection.execute(query)).first()):
                return None
        wait_ms = FIRST_RETRY_MS << min(game.attempts, _MOST_DOUBLINGS)
        put_off = (
            update(unweighed_games)
            .filter_by(room_id=game.room_id, attempts=game.attempts)
            .values(due_ms=now_ms + wait_ms, attempts=game.attempts + 1)
        )
        async with context.database.write() as connection:
            if (await connection.execute(put_off)).rowcount:
                return game


async def _weigh(context: Context, room_id: str, attempt: int) -> Sequence[Review.TurningPoint]:
    request = WeighTradesRequest(room_id=room_id)
    try:
        return (await context.bus.rpc_client.call(BOTS, request, WeighTradesResponse)).trades
    except Refused as refused:
        keeps_failing = refused.code in _FAILED and attempt >= FAILURE_IS_FINAL_FROM
        if not (keeps_failing or refused.code in _FINAL):
            raise
        log.warning("a game's trades cannot be weighed", room=room_id, cause=str(refused))
        return []
