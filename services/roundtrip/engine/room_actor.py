"""One room's actor: loads the room, handles its messages one at a time, and reloads on failure.

A write that timed out may have been stored, and one that lost at the fence means that another
engine has written. Either way the copy in memory is invalidated, every waiting command is told to
retry, and the room is read from the store again.

Commands go through the engine's pipeline, and all else through a task of the actor's own.
"""

import asyncio
import logging
from functools import partial
from typing import Protocol

import structlog

from roundtrip.engine import metrics
from roundtrip.engine.live_room import EngineContext, LiveRoom, OperatorRequest
from roundtrip.engine.loading import is_under_way, load_room
from roundtrip.engine.pipeline import Stages
from roundtrip.engine.storage import NewerFormat
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.table.timing import has_ended
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import CloseRoomRequest
from roundtrip.v1.mesh_pb2 import RoomUpdate, RoutedCommand, Subscribe
from roundtrip.v1.room_pb2 import RoomTimers, TimerEvent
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
        "_idle",
        "_inbox",
        "_is_broken",
        "_is_gone",
        "_logs_commands",
        "_publisher",
        "_task",
        "_timers_number",
        "alarm_at",
        "is_busy",
        "live",
        "room_id",
        "subscribers",
    )

    def __init__(self, host: ActorHost, context: EngineContext, room_id: str) -> None:
        self.room_id = room_id
        self.live: LiveRoom | None = None
        self.subscribers: dict[str, None] = {}
        self.is_busy = False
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
        self._task: asyncio.Task[None] | None = None
        self._idle: asyncio.Future[None] | None = None
        self._logs_commands = log.is_enabled_for(logging.DEBUG)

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
            if self.live:
                self._carry_on()
            else:
                self._start()

    def when_idle(self) -> asyncio.Future[None]:
        """For `asyncio.wait`. It is done when the actor has nothing left to do."""
        idle = self._idle = self._idle or asyncio.get_running_loop().create_future()
        if not self.is_busy:
            self._report_idle()
        return idle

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
        if self.live and not self.is_busy:
            self._invalidate()
            self._start()

    def abandon(self) -> None:
        """The room is another engine's now. A write in flight is as if it had timed out."""
        if self.live:
            self.live.close()
        self._is_gone = True  # In case the store's client swallows the cancellation.
        if self._task:
            self._task.cancel()
        self._report_idle()

    def _carry_on(self) -> None:
        """Takes up what a loaded room has to do next, unless something is in progress."""
        if self.is_busy:
            return
        live = None if self._is_gone else self.live
        if live and (routed := self._next_command(live)):
            self.is_busy = True
            self._publisher.begin_command()
            self._context.pipeline.run_soon(self._run_command(live, routed))
        elif live and (self._inbox or self._has_just_ended(live)):
            self._start()
        else:
            self._report_idle()

    def _report_idle(self) -> None:
        if idle := self._idle:
            self._idle = None
            idle.set_result(None)

    def _start(self, failure: Exception | None = None) -> None:
        if not (self.is_busy or self._is_gone):
            self.is_busy, self._task = True, asyncio.create_task(self._work(failure))

    def _next_command(self, live: LiveRoom) -> RoutedCommand | None:
        """If the next message is one, and need not wait for a page to be archived."""
        message = self._inbox[0][1] if self._inbox else None
        if isinstance(message, RoutedCommand) and not live.has_page_to_archive():
            return message
        return None

    def _has_just_ended(self, live: LiveRoom) -> bool:
        return self._drop_at is None and has_ended(live.room)

    def _is_expired(self) -> bool:
        return self._drop_at is not None and self._context.now() >= self._drop_at

    def _run_command(self, live: LiveRoom, routed: RoutedCommand) -> Stages:
        failure = None
        try:
            yield from self._apply(live, routed)
        except (Conflict, StoreUnavailable) as error:
            failure = error
        except Exception:
            self._break()
        self.is_busy = False
        self._publisher.end_command()
        if failure:
            self._start(failure)
        else:
            self._carry_on()

    def _apply(self, live: LiveRoom, routed: RoutedCommand) -> Stages:
        """The command stays in the inbox until it is answered, so that a failure answers it too."""
        if self._is_gone:
            return
        now, epoch = self._context.now, live.room.epoch
        began, store_s = now(), 0.0
        answer, change = live.judge(routed)
        if change:
            yield None
            yield from live.prepare(change)
            sent_at = now()
            sequence = yield partial(live.store_soon, change)
            if self._is_gone:
                return
            if isinstance(sequence, Exception):
                raise sequence
            store_s = now() - sent_at
            live.adopt(change, sequence)
            yield None
        sender, _, came_at = self._inbox.pop(0)
        if self._logs_commands:
            log.debug("command", room=self.room_id, command=routed.command.id, sender=sender)
        result = self._publisher.send_result(sender, routed, answer)
        took_s = now() - began
        self._publisher.add_times(result, routed, began - came_at, took_s - store_s, store_s)
        if change:
            yield None
            self._update_timers(live, epoch)
            metrics.WRITE.observe(store_s)
            if change.transition and not routed.bot_seat:
                metrics.COMMAND_WRITE.observe(store_s)
                metrics.COMMAND.observe(took_s)

    def _update_timers(self, live: LiveRoom, earlier_epoch: int) -> None:
        if live.room.epoch == earlier_epoch:
            self.alarm_at = min(self.alarm_at, live.alarm_at())
            self._host.send_timers_soon(self)
        else:
            self.send_timers()

    async def _work(self, failure: Exception | None) -> None:
        try:
            if failure:
                await self._back_off(failure)
            while not self._is_gone and await self._work_once():
                pass
        except NewerFormat as error:
            # Its players wait, as in any outage, for an engine that can read it.
            log.warning("a later release wrote this room", room=self.room_id, cause=str(error))
            self._invalidate()
        except Exception:
            self._break()
        finally:
            self.is_busy, self._task = False, None
        self._carry_on()

    async def _work_once(self) -> bool:
        """Returns whether there may be more for the task to do."""
        try:
            if self.live is None:
                await self._load()
            elif self._next_command(self.live):
                return False
            elif self._inbox:
                # The message stays in the inbox meanwhile, as a command does.
                await self._handle(self.live, *self._inbox[0][:2])
            elif self._has_just_ended(self.live):
                await self.live.archive_finished()
                self._drop_at = self._context.now() + _KEPT_ENDED_S
            elif self._is_expired() and self.live.may_be_dropped():
                await self._context.storage.purge(self.room_id)
                self._evict()
            else:
                return False
        except (Conflict, StoreUnavailable) as error:
            await self._back_off(error)
        return True

    async def _back_off(self, error: Exception) -> None:
        (metrics.CONFLICTS if isinstance(error, Conflict) else metrics.STORE_FAILURES).inc()
        if self.live:
            log.warning("a room must be read again", room=self.room_id, cause=repr(error))
        self._invalidate()
        async with self._context.loading:
            await asyncio.sleep(_RETRY_S)

    def _break(self) -> None:
        log.exception("a room is broken", room=self.room_id)
        self.live, self._is_broken = None, True
        self._refuse_all(codes.REFUSAL_CODE_ROOM_BROKEN)

    async def _load(self) -> LiveRoom | None:
        if live := await load_room(self._context, self.room_id, self.subscribers):
            self.live, self._is_broken = live, False
            self.send_timers()
        else:
            self._evict()
        return live

    async def _handle(self, live: LiveRoom, sender: str, message: RoomMessage) -> None:
        if isinstance(message, RoutedCommand):
            await live.archive_page()  # Which is all that it was waiting for.
            return
        if isinstance(message, TimerEvent):
            await live.apply_timer_event(message)
            self.send_timers()
        elif isinstance(message, Subscribe):
            await self._subscribe(live, sender, message)
        else:
            await live.apply_from_operator(message)
            self.send_timers()
        del self._inbox[:1]

    async def _subscribe(self, live: LiveRoom, gateway: str, subscribe: Subscribe) -> None:
        context = self._context
        if subscribe.seen > live.room.number:
            # Another engine has written, or the store has lost its last writes in a power cut.
            if not (reloaded := await self._load()):
                return
            live = reloaded
        is_recent = context.now() - live.recovered_at < _JUST_RECOVERED_S
        if subscribe.recover and not is_recent and is_under_way(live.room):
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
