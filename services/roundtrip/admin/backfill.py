"""Indexes what is stored and no event told of.

That is everything on a first start. Later it is the work of replicas of a release that published
no events, and whatever left the stream while the admin service was down.
"""

import asyncio
import contextlib
import itertools
import random
import time
from collections.abc import Collection, Iterable

import structlog
from google.protobuf.message import DecodeError
from sqlalchemy import Column, ColumnElement, select, update

from roundtrip.admin import engine_client, metrics
from roundtrip.admin.backend import expiry, new_events
from roundtrip.admin.context import Context
from roundtrip.admin.index import index_event, writing_index
from roundtrip.admin.index_games import CLOSED
from roundtrip.admin.indexer import Indexer
from roundtrip.admin.tables import games, players
from roundtrip.bus.chat import CHAT, stored_line
from roundtrip.bus.kv import PROFILE_BUCKETS, NatsBucket
from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import StoredMessage
from roundtrip.ids import ACCOUNT
from roundtrip.mesh.membership import ENGINE
from roundtrip.refusal import Refused
from roundtrip.runtime import events
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.matchmaking_state_pb2 import Profile
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import CONTROL_BOT, PHASE_CLOSED, PHASE_OVER, Player, Update

log = structlog.get_logger()

_CHUNK = 500
_FIRST_RETRY_S = 1
_SHORTEST_PAUSE_S = 60
_LONGEST_PAUSE_S = 6 * 3600
_PAUSE_FACTOR = 200
"""The pause after a pass is this many times the pass, so that a large store is listed seldom."""
_JUST_BEGUN_MS = 60_000


class Backfill:
    def __init__(self, context: Context, indexer: Indexer) -> None:
        """It lets the events' indexer go first, since events have the more exact times."""
        self._context = context
        self._indexer = indexer
        self._chat = Indexer(context, CHAT, _chat_event)
        self._rooms = RoomStorage(context.bus.store)
        self._unreadable: set[str] = set()
        self._wanted = asyncio.Event()
        indexer.on_gap = self._on_gap

    async def run(self) -> None:
        retry_s = _FIRST_RETRY_S
        while await self._indexer.caught_up.wait():
            self._wanted.clear()
            began, pause_s = time.monotonic(), float(_SHORTEST_PAUSE_S)
            try:
                await self.run_once()
                pause_s = max(pause_s, _PAUSE_FACTOR * (time.monotonic() - began))
                retry_s = _FIRST_RETRY_S
            except (StoreUnavailable, Refused) as error:
                log.debug("the backfill waits", cause=str(error))
                pause_s, retry_s = retry_s, min(2 * retry_s, _SHORTEST_PAUSE_S)
            except Exception:
                internal_error("the backfill failed")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(pause_s, _LONGEST_PAUSE_S)):
                    await self._wanted.wait()

    async def run_once(self) -> None:
        """Raises StoreUnavailable or Refused."""
        await self._add_games()
        await self._add_players()
        await self._chat.catch_up()

    def _on_gap(self) -> None:
        log.warning("events were dropped before they were indexed")
        metrics.GAPS.inc()
        self._wanted.set()

    async def _add_games(self) -> None:
        listed_ms = self._context.now_ms()
        # In this order, since a room is archived before its record goes.
        live = set(await self._rooms.room_ids())
        stored = live.union(await self._rooms.archived_room_ids())
        room_ids = list(stored - self._unreadable)
        random.shuffle(room_ids)  # So that replicas share the work.
        for chunk in _chunks(room_ids):
            known = await self._known(games.c.room_id, chunk)
            ended = await self._known(games.c.room_id, chunk, games.c.ended_ms.is_not(None))
            for room_id in chunk:
                if room_id not in ended and not (room_id in known and room_id in live):
                    await self._add_game(room_id)
        await self._close_lost_games(stored, listed_ms)

    async def _add_game(self, room_id: str) -> None:
        began = time.monotonic()
        try:
            updates = await engine_client.history(self._context.bus.rpc_client, room_id)
            told = await self._events_of(updates)
        except Refused as refused:
            if not self._context.bus.membership.names(ENGINE):
                raise
            log.warning("a game cannot be indexed", room=room_id, cause=str(refused))
            if refused.code != REFUSAL_CODE_UNAVAILABLE:
                self._unreadable.add(room_id)
        else:
            # So that the engines, which have games to run, spend under a third of their time here.
            await asyncio.sleep(2 * (time.monotonic() - began))
            async with writing_index(self._context.database) as connection:
                for event in told:
                    await index_event(connection, event)
                await expiry.drop_history(self._context, connection, room_id)
            metrics.BACKFILLED.inc()

    async def _events_of(self, updates: list[Update]) -> list[ServiceEvent]:
        """A history has only game time, so dates are counted back from when it was archived."""
        room_id, table = updates[-1].room_id, updates[-1].table
        has_ended = table.phase in (PHASE_OVER, PHASE_CLOSED)
        last_ms = (has_ended and await self._rooms.archived_ms(room_id)) or self._context.now_ms()
        began_ms = last_ms - table.time_ms
        humans = [each.player for each in table.setup.plan.occupants if each.HasField("player")]
        told = [events.game_began(room_id, table.setup, began_ms)]
        told += (events.player_seen(player, began_ms) for player in humans)
        if any(each.game.travel.HasField("dealt") for step in updates for each in step.events):
            for player in humans:
                rpc_client = self._context.bus.rpc_client
                for entry in await engine_client.own_events(rpc_client, room_id, player):
                    step = updates[min(entry.number, len(updates)) - 1]
                    at_ms = began_ms + step.table.time_ms
                    told += events.trades_made(room_id, entry.number, entry.events, at_ms)
        if has_ended:
            outcome = _outcome(updates[-1])
            told.append(
                events.game_ended(outcome, table.setup, table.round, table.time_ms, last_ms)
            )
        return told

    async def _close_lost_games(self, stored: set[str], listed_ms: int) -> None:
        """Those whose end was never told, and of which nothing is stored any more."""
        is_running = games.c.ended_ms.is_(None)
        query = select(games.c.room_id).where(
            is_running, games.c.began_ms < listed_ms - _JUST_BEGUN_MS
        )
        async with self._context.database.read() as connection:
            lost = set(await connection.scalars(query)) - stored
        for chunk in _chunks(lost):
            statement = update(games).where(is_running, games.c.room_id.in_(chunk))
            async with writing_index(self._context.database) as connection:
                statement = statement.values(ended_ms=listed_ms, ending=CLOSED)
                for room_id in await connection.scalars(statement.returning(games.c.room_id)):
                    await new_events.game_ended(connection, room_id)

    async def _add_players(self) -> None:
        for name in PROFILE_BUCKETS:
            bucket = NatsBucket(self._context.bus.store, name)
            for chunk in _chunks(await bucket.keys()):
                named = await self._known(players.c.id, chunk, players.c.named_ms > 0)
                # An account's is read every time, since a guest may have been linked to it.
                wanted = [key for key in chunk if key not in named or key.startswith(ACCOUNT)]
                found = [await bucket.message(key) for key in wanted]
                told = [event for each in found if each for event in _profile_events(each)]
                await self._index([x for x in told if x.player_id and x.player_id not in named])
                await self._add_links([x for x in told if x.HasField("guest_linked")])

    async def _add_links(self, told: list[ServiceEvent]) -> None:
        by_guest = {event.guest_linked.guest_id: event for event in told}
        for chunk in _chunks(by_guest):
            linked = await self._known(players.c.id, chunk, players.c.linked_to.is_not(None))
            await self._index([by_guest[each] for each in chunk if each not in linked])

    async def _known(
        self, column: Column[str], ids: Collection[str], *conditions: ColumnElement[bool]
    ) -> set[str]:
        async with self._context.database.read() as connection:
            return set(await connection.scalars(select(column).where(column.in_(ids), *conditions)))

    async def _index(self, told: list[ServiceEvent]) -> None:
        if told:
            async with writing_index(self._context.database) as connection:
                for event in told:
                    await index_event(connection, event)


def _outcome(last: Update) -> Outcome:
    table = last.table
    seats = enumerate(zip(table.setup.plan.occupants, table.seats, strict=True), 1)
    humans = [(at, seat) for at, (occupant, seat) in seats if occupant.HasField("player")]
    gone = [(at, seat) for at, seat in humans if seat.control == CONTROL_BOT]
    return Outcome(
        room_id=last.room_id,
        plan=table.setup.plan,
        result=table.result if table.phase == PHASE_OVER else None,
        lost_seats=[at for at, seat in gone if not seat.retired],
        everybody_left=table.phase == PHASE_CLOSED and len(gone) == len(humans),
    )


def _chat_event(message: StoredMessage) -> ServiceEvent:
    return events.line_said(*stored_line(message.subject, message.data), message.at_ms)


def _profile_events(message: StoredMessage) -> Iterable[ServiceEvent]:
    with contextlib.suppress(DecodeError):
        profile, player_id = Profile.FromString(message.data), message.subject.rpartition(".")[2]
        if nickname := profile.nickname or profile.player.nickname:
            yield events.player_renamed(Player(id=player_id, nickname=nickname), message.at_ms)
        for guest_id in profile.linked_from:
            yield events.guest_linked(guest_id, player_id, message.at_ms)


def _chunks(ids: Iterable[str]) -> Iterable[list[str]]:
    remaining = iter(ids)
    while chunk := list(itertools.islice(remaining, _CHUNK)):
        yield chunk
