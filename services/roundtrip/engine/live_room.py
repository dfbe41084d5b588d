"""A room in memory: applies a step, stores the result, and then publishes it.

Nothing is published until its record is stored. That holds for a player's refusal too: it is
remembered through the fence, so a repeat gets the same answer, and an engine whose copy of the room
is out of date cannot give one.
"""

import asyncio
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import structlog

from roundtrip.engine import metrics
from roundtrip.engine.archive import archive
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.offers import limit_offers
from roundtrip.engine.own_events import private_entries
from roundtrip.engine.pages import PAGE_UPDATES, OpenPage
from roundtrip.engine.pipeline import Pipeline
from roundtrip.engine.publisher import Publisher, room_update
from roundtrip.engine.renaming import renamed_page, renamed_room
from roundtrip.engine.room_events import EndEvent, tell_trades
from roundtrip.engine.storage import Storage, write_record
from roundtrip.engine.waiting_turn import WaitingTurn
from roundtrip.games.game import Game, Millis, Seat
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import internal_error
from roundtrip.table import step, views
from roundtrip.table.dedup import recall, remember
from roundtrip.table.outcome import outcome
from roundtrip.table.seats import seats_by_player
from roundtrip.table.timing import has_ended, next_alarm_ms
from roundtrip.table.transition import Transition
from roundtrip.table.view_cache import ViewCache, Views
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import CloseRoomRequest, RemovePlayerRequest, RenameInRoomRequest
from roundtrip.v1.mesh_pb2 import RoomUpdate, RoutedCommand
from roundtrip.v1.room_pb2 import Record, Room, RoomTimers, TimerEvent
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Answer, Command, Update

log = structlog.get_logger()

OperatorRequest = CloseRoomRequest | RemovePlayerRequest | RenameInRoomRequest

_LONGEST_GAP_MS = 3_600_000
"""Longer than any hold. It keeps a room's times within 32 bits."""
_FINAL_REFUSALS = (codes.REFUSAL_CODE_GAME_ENDED, codes.REFUSAL_CODE_NOT_SEATED)
"""Refusals that no later step can undo, which therefore need no record."""


@dataclass(frozen=True)
class EngineContext:
    """What all of an engine's rooms share."""

    storage: Storage
    publisher: Publisher
    pipeline: Pipeline
    now: Callable[[], float]
    time_scale: float
    game_cache: GameCache
    loading: asyncio.Semaphore
    """Bounds the rooms that are being read at once."""


@dataclass(slots=True)
class Change:
    """A room's next state, which nobody sees until it is stored and then adopted."""

    room: Room
    page: OpenPage
    transition: Transition | None = None
    """The step that it comes of, if any. The rest is filled in by `prepare`."""
    record: bytes = b""
    public: bytes = b""
    update: RoomUpdate | None = None
    bot_parts: dict[Seat, Update] | None = None


class LiveRoom:
    """It takes one change at a time. After one fails, the room must be read again."""

    __slots__ = (
        "_context",
        "_end_event",
        "_has_absent",
        "_is_page_archived",
        "_page",
        "_seats",
        "_sequence",
        "_stepped_at",
        "_subscribers",
        "_views",
        "_waiting_turn",
        "game",
        "is_archived",
        "recovered_at",
        "room",
    )

    def __init__(
        self,
        context: EngineContext,
        game: Game,
        record: Record,
        sequence: int,
        subscribers: dict[str, None],
    ) -> None:
        self.game = game
        self.room = record.room
        self.is_archived = False
        self.recovered_at = self._stepped_at = context.now()
        self._context = context
        self._end_event: EndEvent | None = None
        self._waiting_turn = WaitingTurn(context.publisher.outbox, context.time_scale)
        self._has_absent = self._waiting_turn.look_at(self.room)
        self._page = OpenPage(record.page)
        self._is_page_archived = False
        self._seats = seats_by_player(self.room)
        self._sequence = sequence
        self._subscribers = subscribers
        self._views = ViewCache(game, self.room)

    def timers(self) -> RoomTimers:
        return views.timers(self.game, self.room, self._elapsed_ms())

    def alarm_at(self) -> float:
        """By the engine's own time. Long past, for a game that is not running."""
        room = self.room
        if room.phase != PHASE_RUNNING:
            return float("-inf")
        left_ms = next_alarm_ms(self.game, room) - room.time_ms
        return self._stepped_at + left_ms / 1000 / self._context.time_scale

    def view(self) -> Update:
        return views.public_update(self.game, self.room, elapsed_ms=self._elapsed_ms())

    def snapshot(self) -> RoomUpdate:
        own_parts = self._views.views_of(self.room).own_parts({})
        return room_update(self.room, self.view().SerializeToString(), own_parts)

    def send_bot_turns(self) -> None:
        parts = self._views.views_of(self.room).bot_parts()
        self._context.publisher.send_bot_turns(self.room, self.view().SerializeToString(), parts)

    async def recover(self) -> None:
        await self._commit(step.recover(self.game, self.room))
        self.recovered_at = self._stepped_at

    async def apply_from_operator(self, request: OperatorRequest) -> None:
        if isinstance(request, RenameInRoomRequest):
            page = renamed_page(self._page.data, request.players)
            await self._store(Change(renamed_room(self.room, request.players), page))
            self._views = ViewCache(self.game, self.room)
        if has_ended(self.room):
            return
        game, room, elapsed_ms = self.game, self.room, self._elapsed_ms()
        if isinstance(request, CloseRoomRequest):
            await self._commit(step.close(game, room, elapsed_ms))
        elif isinstance(request, RenameInRoomRequest):
            await self._commit(step.refresh(game, room, elapsed_ms))
        elif seat := self._seats.get(request.player_id):
            await self._commit(step.remove_player(game, room, elapsed_ms, seat))

    async def apply_timer_event(self, event: TimerEvent) -> None:
        elapsed_ms, before = self._elapsed_ms(), self.room
        if transition := step.apply_timer_event(self.game, before, elapsed_ms, event):
            if event.HasField("alarm") and transition.now_ms == event.alarm.at_ms:
                late_ms = before.time_ms + elapsed_ms - event.alarm.at_ms
                metrics.ALARM_LATENESS.observe(late_ms / 1000 / self._context.time_scale)
            self._has_absent = True  # Only a timer event disconnects a player.
            await self._commit(transition)

    def judge(self, routed: RoutedCommand) -> tuple[Answer | None, Change | None]:
        """A command's answer, if it can have one yet, and what to store before that is given.

        A full page must have been archived first.
        """
        if routed.bot_seat:
            return self._judge_for_bot(routed.bot_seat, routed.command)
        command, seat = routed.command, self._seats.get(routed.player_id)
        if seat is None:
            return _refusal(command, Refused(codes.REFUSAL_CODE_NOT_SEATED)), None
        if answer := recall(self.room, seat, command):
            return answer, None
        try:
            transition = self._apply(seat, command, by_bot=False)
            if transition.is_aside:
                move, time_scale = command.move, self._context.time_scale
                limit_offers(self.room, transition, seat, move, routed.blocked_by, time_scale)
        except Refused as refused:
            if refused.code == codes.REFUSAL_CODE_DISCONNECTED:
                return None, None  # It has overtaken the clock's event that its sender connected.
            answer = _refusal(command, refused)
            if refused.code in _FINAL_REFUSALS:
                return answer, None
            room = copy.copy(self.room)
            remember(room, seat, answer)
            return answer, Change(room, self._page)
        answer, change = self._taken(command, transition)
        remember(change.room, seat, answer)
        return answer, change

    def prepare(self, change: Change) -> Iterator[None]:
        """Builds all that is to be stored and sent. It yields between a pipeline's stages."""
        room = change.room
        if transition := change.transition:
            shown = self._views.views_of(room)
            yield None
            public = change.public = shown.public_update(transition)
            yield None
            page = change.page if self.room.number % PAGE_UPDATES else OpenPage()
            change.page = page.plus(public, private_entries(transition))
            yield None
            change.bot_parts = shown.bot_parts()
            # A broken room has none, and so can be closed even if a seat's part cannot be built.
            if self._subscribers:
                change.update = _update_of(change, transition, shown)
        change.record = write_record(room, change.page.data)

    def store_soon(self, change: Change, on_done: Callable[[int | Exception], None]) -> None:
        """Calls back with the sequence to `adopt` it with, or with the failure."""
        self._context.storage.append_soon(change.room.id, change.record, self._sequence, on_done)

    def adopt(self, change: Change, sequence: int) -> None:
        """Makes a change that has been stored the room, and publishes it."""
        before, room, transition = self.room, change.room, change.transition
        self._is_page_archived &= change.page is self._page
        self.room, self._page, self._sequence = room, change.page, sequence
        if not transition:
            return
        # Time runs on from when the players can hear, so a slow store costs them none of it.
        self._stepped_at = self._context.now()
        publisher = self._context.publisher
        if self._subscribers:
            # It has none if the first subscriber came during the write.
            update = change.update or _update_of(change, transition, self._views.views_of(room))
            publisher.send_update(self._subscribers, update)
        if change.bot_parts:
            publisher.send_bot_turns(room, change.public, change.bot_parts)
        if transition.private_events:
            tell_trades(publisher.outbox, transition)
        if self._has_absent:
            self._has_absent = self._waiting_turn.look_at(room)
        metrics.count_step(before, transition)
        if has_ended(room):
            log.info("game ended", room=room.id, updates=room.number)

    def has_page_to_archive(self) -> bool:
        """Whether the next step begins a new page, and the full one is not in the archive yet."""
        is_full = self.room.number % PAGE_UPDATES == 0
        return is_full and not self._is_page_archived and not has_ended(self.room)

    async def archive_page(self) -> None:
        began = self._context.now()
        await archive(self._context.storage, self.room, self._page.data)
        metrics.WRITE.observe(self._context.now() - began)
        self._is_page_archived = True

    async def archive_finished(self) -> None:
        """What follows the end of a game. Any engine can take these steps up again."""
        self._end_event = self._end_event or EndEvent(self._context.publisher.outbox, self.room)
        if not self.is_archived:
            await self._context.storage.enqueue_outcome(outcome(self.room))
            await self.archive_page()
            self.is_archived = True

    def close(self) -> None:
        """Whoever loads the room next tells of a waiting turn, if it still waits."""
        self._waiting_turn.cancel()

    def may_be_dropped(self) -> bool:
        """Of a room that has ended."""
        return self._end_event is None or self._end_event.settle()

    def _judge_for_bot(self, seat: Seat, command: Command) -> tuple[Answer, Change | None]:
        """A bot must have seen the latest update, so its repeats need no memory."""
        try:
            if command.seen != self.room.number:
                raise Refused(codes.REFUSAL_CODE_COMMAND_TOO_OLD)
            transition = self._apply(seat, command, by_bot=True)
        except Refused as refused:
            return _refusal(command, refused), None
        return self._taken(command, transition)

    def _taken(self, command: Command, transition: Transition) -> tuple[Answer, Change]:
        answer = Answer(command_id=command.id, update=transition.room.number)
        return answer, Change(transition.room, self._page, transition)

    def _apply(self, seat: Seat, command: Command, *, by_bot: bool) -> Transition:
        try:
            return step.apply_command(
                self.game, self.room, self._elapsed_ms(), seat, command, by_bot=by_bot
            )
        except Refused:
            raise
        except Exception:
            # The step worked on a copy, so a fault that one command finds need not end the game.
            raise internal_error(
                "a command failed", room=self.room.id, command=command.id
            ) from None

    async def _commit(self, transition: Transition) -> None:
        if self.has_page_to_archive():
            await self.archive_page()
        await self._store(Change(transition.room, self._page, transition))

    async def _store(self, change: Change) -> None:
        for _ in self.prepare(change):
            pass
        began = self._context.now()
        sequence = await self._context.storage.append(change.room.id, change.record, self._sequence)
        metrics.WRITE.observe(self._context.now() - began)
        self.adopt(change, sequence)

    def _elapsed_ms(self) -> Millis:
        elapsed_s = (self._context.now() - self._stepped_at) * self._context.time_scale
        return min(int(elapsed_s * 1000), _LONGEST_GAP_MS)


def _update_of(change: Change, transition: Transition, shown: Views) -> RoomUpdate:
    return room_update(change.room, change.public, shown.own_parts(transition.private_events))


def _refusal(command: Command, refused: Refused) -> Answer:
    return Answer(command_id=command.id, refusal=refused.refusal)
