"""A room in memory: applies a step, stores the result, and then publishes it.

Nothing is published until its record is stored. That holds for a player's refusal too: it is
remembered through the fence, so a repeat gets the same answer, and an engine whose copy of the room
is out of date cannot give one.
"""

import asyncio
from collections.abc import Callable, Container
from dataclasses import dataclass

import structlog

from roundtrip.engine import metrics
from roundtrip.engine.archive import archive
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.offers import limit_offers
from roundtrip.engine.own_events import private_entries
from roundtrip.engine.pages import PAGE_UPDATES, OpenPage
from roundtrip.engine.publisher import Publisher, room_update
from roundtrip.engine.renaming import renamed_page, renamed_room
from roundtrip.engine.room_events import EndEvent, tell_trades
from roundtrip.engine.storage import Storage, write_record
from roundtrip.games.game import Game, Millis, Seat
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import internal_error
from roundtrip.table import step, views
from roundtrip.table.dedup import recall, remember
from roundtrip.table.outcome import outcome
from roundtrip.table.seats import seat_of
from roundtrip.table.timing import has_ended, next_alarm_ms
from roundtrip.table.transition import Transition
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import CloseRoomRequest, RemovePlayerRequest, RenameInRoomRequest
from roundtrip.v1.mesh_pb2 import RoomUpdate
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
    now: Callable[[], float]
    time_scale: float
    game_cache: GameCache
    loading: asyncio.Semaphore
    """Bounds the rooms that are being read at once."""


class LiveRoom:
    """Its coroutines run one at a time. After one raises, the room must be read again."""

    __slots__ = (
        "_context",
        "_end_event",
        "_page",
        "_sequence",
        "_stepped_at",
        "_subscribers",
        "game",
        "is_archived",
        "recovered_at",
        "room",
        "write_s",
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
        self.write_s = 0.0
        """The time that all its writes have taken."""
        self.recovered_at = self._stepped_at = context.now()
        self._context = context
        self._end_event: EndEvent | None = None
        self._page = OpenPage(record.page)
        self._sequence = sequence
        self._subscribers = subscribers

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
        return room_update(self.game, self.room, self.view().SerializeToString(), {})

    def send_bot_turns(self) -> None:
        self._context.publisher.send_bot_turns(self.game, self.room, self.view())

    async def recover(self) -> None:
        await self._commit(step.recover(self.game, self.room))
        self.recovered_at = self._stepped_at

    async def apply_from_operator(self, request: OperatorRequest) -> None:
        if isinstance(request, RenameInRoomRequest):
            page = renamed_page(self._page.data, request.players)
            await self._store(renamed_room(self.room, request.players), page)
        if has_ended(self.room):
            return
        game, room, elapsed_ms = self.game, self.room, self._elapsed_ms()
        if isinstance(request, CloseRoomRequest):
            await self._commit(step.close(game, room, elapsed_ms))
        elif isinstance(request, RenameInRoomRequest):
            await self._commit(step.refresh(game, room, elapsed_ms))
        elif seat := seat_of(room, request.player_id):
            await self._commit(step.remove_player(game, room, elapsed_ms, seat))

    async def apply_timer_event(self, event: TimerEvent) -> None:
        elapsed_ms, before = self._elapsed_ms(), self.room
        if transition := step.apply_timer_event(self.game, before, elapsed_ms, event):
            if event.HasField("alarm") and transition.now_ms == event.alarm.at_ms:
                late_ms = before.time_ms + elapsed_ms - event.alarm.at_ms
                metrics.ALARM_LATENESS.observe(late_ms / 1000 / self._context.time_scale)
            await self._commit(transition)

    async def apply_from_player(
        self, player_id: str, command: Command, blocked_by: Container[str] = ()
    ) -> Answer | None:
        """None if the command cannot be judged yet."""
        began, seat = self._context.now(), seat_of(self.room, player_id)
        if seat is None:
            return _refusal(command, Refused(codes.REFUSAL_CODE_NOT_SEATED))
        if answer := recall(self.room, seat, command):
            return answer
        try:
            transition = self._apply(seat, command, by_bot=False)
            if self.game.is_aside(command.move):
                time_scale = self._context.time_scale
                limit_offers(self.room, transition, seat, command.move, blocked_by, time_scale)
        except Refused as refused:
            if refused.code == codes.REFUSAL_CODE_DISCONNECTED:
                return None  # It has overtaken the clock's event that its sender has connected.
            answer = _refusal(command, refused)
            if refused.code not in _FINAL_REFUSALS:
                await self._remember_refusal(seat, answer)
            return answer
        answer = Answer(command_id=command.id, update=transition.room.number)
        remember(transition.room, seat, answer)
        earlier_writes_s = self.write_s
        await self._commit(transition)
        metrics.COMMAND_WRITE.observe(self.write_s - earlier_writes_s)
        metrics.COMMAND.observe(self._context.now() - began)
        return answer

    async def apply_from_bot(self, seat: Seat, command: Command) -> Answer:
        """A bot must have seen the latest update, so its repeats need no memory."""
        try:
            if command.seen != self.room.number:
                raise Refused(codes.REFUSAL_CODE_COMMAND_TOO_OLD)
            await self._commit(self._apply(seat, command, by_bot=True))
        except Refused as refused:
            return _refusal(command, refused)
        return Answer(command_id=command.id, update=self.room.number)

    async def archive_finished(self) -> None:
        """What follows the end of a game. Any engine can take these steps up again."""
        self._end_event = self._end_event or EndEvent(self._context.publisher.outbox, self.room)
        if not self.is_archived:
            await self._context.storage.enqueue_outcome(outcome(self.room))
            await self._archive()
            self.is_archived = True

    def may_be_dropped(self) -> bool:
        """Of a room that has ended."""
        return self._end_event is None or self._end_event.settle()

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

    async def _remember_refusal(self, seat: Seat, answer: Answer) -> None:
        room = Room()
        room.CopyFrom(self.room)
        remember(room, seat, answer)
        await self._store(room, self._page)

    async def _commit(self, transition: Transition) -> None:
        game, before, room = self.game, self.room, transition.room
        public = views.public_update(game, room, transition.events)
        update, page = public.SerializeToString(), self._page
        if before.number % PAGE_UPDATES == 0:
            await self._archive()
            page = OpenPage()
        await self._store(room, page.plus(update, private_entries(transition)))
        # Time runs on from when the players can hear, so a slow store costs them none of it.
        self._stepped_at = self._context.now()
        publisher = self._context.publisher
        if self._subscribers:
            routed = room_update(game, room, update, transition.private_events)
            publisher.send_update(self._subscribers, routed)
        publisher.send_bot_turns(game, room, public)
        if transition.private_events:
            tell_trades(publisher.outbox, transition)
        metrics.count_step(before, transition)
        if has_ended(room):
            log.info("game ended", room=room.id, updates=room.number)

    async def _store(self, room: Room, page: OpenPage) -> None:
        began, record = self._context.now(), write_record(room, page.data)
        self._sequence = await self._context.storage.append(room.id, record, self._sequence)
        self.room, self._page = room, page
        self._count_write(began)

    async def _archive(self) -> None:
        began = self._context.now()
        await archive(self._context.storage, self.room, self._page.data)
        self._count_write(began)

    def _count_write(self, began: float) -> None:
        metrics.WRITE.observe(write_s := self._context.now() - began)
        self.write_s += write_s

    def _elapsed_ms(self) -> Millis:
        elapsed_s = (self._context.now() - self._stepped_at) * self._context.time_scale
        return min(int(elapsed_s * 1000), _LONGEST_GAP_MS)


def _refusal(command: Command, refused: Refused) -> Answer:
    return Answer(command_id=command.id, refusal=refused.refusal)
