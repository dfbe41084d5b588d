"""One room's actor: loads the room, handles its messages one at a time, and reloads on failure.

A write that timed out may have been stored, and one that lost at the fence means that another
engine has written. Either way the copy in memory is invalidated, every waiting command is told to
retry, and the room is read from the store again.
"""

import asyncio
from typing import Protocol

import structlog

from roundtrip.engine import metrics
from roundtrip.engine.archive import is_archived_to_the_end
from roundtrip.engine.live_room import EngineContext, LiveRoom, OperatorRequest
from roundtrip.engine.room_events import tell_loaded
from roundtrip.engine.storage import NewerFormat, read_record
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.table.timing import has_ended
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import CloseRoomRequest
from roundtrip.v1.mesh_pb2 import RoomUpdate, RoutedCommand, Subscribe
from roundtrip.v1.room_pb2 import Room, RoomTimers, TimerEvent
from roundtrip.v1.table_pb2 import PHASE_CLOSED, Answer, Phase, Update

log = structlog.get_logger()

RoomMessage = RoutedCommand | TimerEvent | Subscribe | OperatorRequest

STATES = ("running", "paused", "over", "closed", "loading", "broken")

_MOST_MESSAGES = 64
_RETRY_S = 0.25
_JUST_RECOVERED_S = 2.0
_KEPT_ENDED_S = 300
"""How long a room that has ended can still be followed, to see its result."""


class ActorHost(Protocol):
    """The engine, as an actor sees it."""

    def send_timers_soon(self, actor: "RoomActor") -> None: ...

    def forget(self, actor: "RoomActor") -> None: ...


class RoomActor:
    __slots__ = (
        "_context",
        "_drop_at",
        "_host",
        "_inbox",
        "_is_broken",
        "_is_gone",
        "_publisher",
        "_timers_number",
        "alarm_at",
        "live",
        "room_id",
        "subscribers",
        "task",
    )

    def __init__(self, host: ActorHost, context: EngineContext, room_id: str) -> None:
        self.room_id = room_id
        self.live: LiveRoom | None = None
        self.subscribers: dict[str, None] = {}
        self.task: asyncio.Task[None] | None = None
        self.alarm_at = 0.0
        """The earlier of the room's alarm and the one that the clock last heard of."""
        self._host = host
        self._context = context
        self._publisher = context.publisher
        self._inbox: list[tuple[str, RoomMessage, float]] = []
        """Each message with its sender, and when it came."""
        self._is_broken = self._is_gone = False
        self._drop_at: float | None = None
        self._timers_number = 0

    @property
    def state(self) -> str:
        if live := self.live:
            return Phase.Name(live.room.phase).removeprefix("PHASE_").lower()
        return "broken" if self._is_broken else "loading"

    def view(self) -> Update | None:
        """What a spectator would see now, if the room is loaded."""
        return self.live.view() if self.live else None

    def put(self, sender: str, message: RoomMessage) -> None:
        # A room that a fault in the rules has broken can still be read, and so be closed.
        if self._is_broken and not isinstance(message, CloseRoomRequest):
            self._refuse(sender, message, codes.REFUSAL_CODE_ROOM_BROKEN)
        elif len(self._inbox) < _MOST_MESSAGES:  # Every sender repeats what is not answered.
            self._inbox.append((sender, message, self._context.now()))
            if isinstance(message, Subscribe):
                self.subscribers[sender] = None  # Even if the room cannot be read just now.
            self._start()

    def ensure_loaded(self) -> None:
        """Loads a room that is not loaded, and drops one that ended long enough ago."""
        if self.live is None or self._is_expired():
            self._start()

    def send_timers(self) -> None:
        if self.live:
            self.alarm_at, self._timers_number = self.live.alarm_at(), self.live.room.number
            self._publisher.send_timers(self.live.timers())

    def send_new_timers(self) -> None:
        if self.live and self.live.room.number != self._timers_number:
            self.send_timers()

    def reload(self) -> None:
        """The copy in memory may be out of date. An actor at work finds that out for itself."""
        if self.live and self.task is None:
            self._invalidate()
            self._start()

    def abandon(self) -> None:
        """The room is another engine's now. A write in flight is as if it had timed out."""
        self._is_gone = True  # In case the store's client swallows the cancellation.
        if self.task:
            self.task.cancel()

    def _start(self) -> None:
        if self.task is None:
            self.task = asyncio.create_task(self._work())

    def _is_expired(self) -> bool:
        return self._drop_at is not None and self._context.now() >= self._drop_at

    async def _work(self) -> None:
        try:
            while await self._work_once():
                pass
        except NewerFormat as error:
            # Its players wait, as in any outage, for an engine that can read it.
            log.warning("a later release wrote this room", room=self.room_id, cause=str(error))
            self._invalidate()
        except Exception:
            log.exception("a room is broken", room=self.room_id)
            self.live, self._is_broken = None, True
            self._refuse_all(codes.REFUSAL_CODE_ROOM_BROKEN)
        finally:
            self.task = None

    async def _work_once(self) -> bool:
        """Returns whether there may be more to do."""
        try:
            if self.live is None:
                await self._load()
            elif self._inbox:
                # The message stays in the inbox meanwhile, so that `_invalidate` answers it too.
                await self._handle(self.live, *self._inbox[0])
                del self._inbox[:1]
            elif has_ended(self.live.room) and self._drop_at is None:
                await self.live.archive_finished()
                self._drop_at = self._context.now() + _KEPT_ENDED_S
            elif self._is_expired() and self.live.may_be_dropped():
                await self._context.storage.purge(self.room_id)
                self._evict()
            else:
                return False
        except (Conflict, StoreUnavailable) as error:
            (metrics.CONFLICTS if isinstance(error, Conflict) else metrics.STORE_FAILURES).inc()
            if self.live:
                log.warning("a room must be read again", room=self.room_id, cause=repr(error))
            self._invalidate()
            async with self._context.loading:
                await asyncio.sleep(_RETRY_S)
        return not self._is_gone

    async def _load(self) -> LiveRoom | None:
        context = self._context
        async with self._context.loading:
            found = await context.storage.last(self.room_id)
            if found is None:
                self._evict()
                return None
            record = read_record(self.room_id, found[1])
            is_archived = await is_archived_to_the_end(context.storage, record.room)
            if is_archived and not has_ended(record.room):
                await self._purge_stale(found)
                return None
            game = await context.game_cache.by_hash(record.room.setup.board_hash)
            live = LiveRoom(context, game, record, found[0], self.subscribers)
            live.is_archived = is_archived
            tell_loaded(self._publisher.outbox, record, context.time_scale)
            if _is_under_way(record.room):
                await live.recover()
            elif self.subscribers:
                self._publisher.send_update(self.subscribers, live.snapshot())
        self.live, self._is_broken = live, False
        self.send_timers()
        return live

    async def _purge_stale(self, found: tuple[int, bytes]) -> None:
        """After a crash, JetStream can bring back an old record of a room that has been dropped."""
        storage = self._context.storage
        if await storage.last(self.room_id) != found:
            raise Conflict  # Another engine has only just ended the game.
        await storage.purge(self.room_id)
        self._evict()

    async def _handle(
        self, live: LiveRoom, sender: str, message: RoomMessage, came_at: float
    ) -> None:
        if isinstance(message, RoutedCommand):
            self._publisher.begin_command()
            try:
                await self._apply(live, sender, message, came_at)
            finally:
                self._publisher.end_command()
        elif isinstance(message, TimerEvent):
            await live.apply_timer_event(message)
            self.send_timers()
        elif isinstance(message, Subscribe):
            await self._subscribe(live, sender, message)
        else:
            await live.apply_from_operator(message)
            self.send_timers()

    async def _apply(
        self, live: LiveRoom, sender: str, routed: RoutedCommand, came_at: float
    ) -> None:
        answer: Answer | None
        epoch, began, earlier_writes_s = live.room.epoch, self._context.now(), live.write_s
        if routed.bot_seat:
            answer = await live.apply_from_bot(routed.bot_seat, routed.command)
        else:
            answer = await live.apply_from_player(
                routed.player_id, routed.command, routed.blocked_by
            )
        log.debug("command", room=self.room_id, command=routed.command.id, sender=sender)
        result = self._publisher.send_result(sender, routed, answer)
        store_s = live.write_s - earlier_writes_s
        rules_s = self._context.now() - began - store_s
        self._publisher.add_times(result, routed, began - came_at, rules_s, store_s)
        if live.room.epoch == epoch:
            self.alarm_at = min(self.alarm_at, live.alarm_at())
            self._host.send_timers_soon(self)
        else:
            self.send_timers()

    async def _subscribe(self, live: LiveRoom, gateway: str, subscribe: Subscribe) -> None:
        context = self._context
        if subscribe.seen > live.room.number:
            # Another engine has written, or the store has lost its last writes in a power cut.
            if not (reloaded := await self._load()):
                return
            live = reloaded
        is_recent = context.now() - live.recovered_at < _JUST_RECOVERED_S
        if subscribe.recover and not is_recent and _is_under_way(live.room):
            await live.recover()
            self.send_timers()
        if subscribe.snapshot or subscribe.seen != live.room.number:
            update = live.snapshot()
            update.overrules = subscribe.seen if subscribe.seen > update.number else 0
        else:
            update = RoomUpdate(room_id=self.room_id, number=subscribe.seen)
        self._publisher.send_update([gateway], update)

    def _invalidate(self) -> None:
        if self.live:
            self._publisher.send_update(
                self.subscribers, RoomUpdate(room_id=self.room_id, stalled=True)
            )
        for sender, message, _ in self._inbox:
            if isinstance(message, RoutedCommand):
                self._publisher.send_result(sender, message, None)
        self._inbox.clear()
        self.live = None

    def _evict(self) -> None:
        self.live, self._is_gone = None, True
        self._refuse_all(codes.REFUSAL_CODE_ROOM_GONE)
        self._host.forget(self)

    def _refuse_all(self, code: codes.RefusalCode.ValueType) -> None:
        for sender, message, _ in self._inbox:
            self._refuse(sender, message, code)
        for gateway in self.subscribers:
            self._refuse(gateway, Subscribe(), code)
        self._inbox.clear()
        self.subscribers.clear()

    def _refuse(self, sender: str, message: RoomMessage, code: codes.RefusalCode.ValueType) -> None:
        refusal = codes.Refusal(code=code)
        if isinstance(message, RoutedCommand):
            answer = Answer(command_id=message.command.id, refusal=refusal)
            self._publisher.send_result(sender, message, answer)
        elif isinstance(message, TimerEvent):
            self._publisher.send_timers(RoomTimers(room_id=self.room_id, phase=PHASE_CLOSED))
        elif isinstance(message, Subscribe):
            self._publisher.send_update([sender], RoomUpdate(room_id=self.room_id, refusal=refusal))


def _is_under_way(room: Room) -> bool:
    """A game that nobody has joined yet has nothing to recover."""
    return room.number > 1 and not has_ended(room)
