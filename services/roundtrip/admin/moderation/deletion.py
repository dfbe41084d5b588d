"""Begins a deletion for an operator, and has the database follow each one that play has finished.

The marks stay in the restrictions, so a deletion is found after any outage, and after a restore.
"""

import asyncio
import time
from functools import partial

import structlog
from sqlalchemy import select

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.moderation.players import ids_of, require_player, stored_profile
from roundtrip.admin.moderation.redaction import remove_player
from roundtrip.admin.tables import players
from roundtrip.runtime import deletion
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.v1 import moderation_pb2 as api

log = structlog.get_logger()

_WAIT_S = 20
_POLL_S = 0.25
_RETRY_S = 2


async def delete_player(
    context: Context, _: Caller, request: api.DeletePlayerRequest
) -> api.DeletePlayerResponse:
    player_id, restrictions = await require_player(context, request.player_id), context.restrictions
    async with context.database.read() as connection:
        player_ids = set(await connection.scalars(ids_of(player_id)))
    player_ids.update((await stored_profile(context, player_id)).linked_from)
    for each in (player_id, *player_ids - {player_id}):
        await restrictions.change(each, partial(deletion.begin, each, context.now_ms() / 1000))
    deadline = time.monotonic() + _WAIT_S
    for each in player_ids:
        while deletion.is_under_way(await restrictions.read(each)):
            if time.monotonic() > deadline:
                return api.DeletePlayerResponse(finished=False)
            await asyncio.sleep(_POLL_S)
    for each in player_ids:
        await _follow(context, each)
    await context.database.checkpoint()
    return api.DeletePlayerResponse(finished=True)


class DeletionFollower:
    def __init__(self, context: Context) -> None:
        """It must be made before the restrictions load."""
        self._context = context
        self._waiting: set[str] = set()
        self._has_work = asyncio.Event()
        context.restrictions.listeners.append(self._on_restriction)

    async def run(self) -> None:
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            player_ids, self._waiting = self._waiting, set()
            try:
                for player_id in player_ids:
                    await _follow(self._context, player_id)
                await self._context.database.checkpoint()
            except Exception as error:
                if isinstance(error, StoreUnavailable):
                    log.debug("deletions wait", cause=str(error))
                else:
                    internal_error("a deletion failed")
                self._waiting |= player_ids
                self._has_work.set()
                await asyncio.sleep(_RETRY_S)
            await asyncio.sleep(_POLL_S)

    def _on_restriction(self, key: str) -> None:
        if self._context.restrictions.get(key).deletion.finished_at:
            self._waiting.add(key)
            self._has_work.set()


async def _follow(context: Context, player_id: str) -> None:
    finished_ms = int((await context.restrictions.read(player_id)).deletion.finished_at * 1000)
    async with context.database.read() as connection:
        query = select(players.c.deleted_ms).where(players.c.id == player_id)
        deleted_ms = await connection.scalar(query) or 0
    if deleted_ms < finished_ms:
        await remove_player(context, player_id, finished_ms)


HANDLERS: Handlers = {api.DeletePlayerRequest: delete_player}
