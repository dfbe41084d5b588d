"""Keeps one room: reads it, takes its letters one at a time, and reads it again on any doubt.

A write that timed out may have been stored, and one that lost at the fence means that another
engine has written. Either way the copy in memory is thrown away, every waiting command is told to
try again, and the store says what is true.
"""

import asyncio
from typing import Protocol

import structlog

from roundtrip.engine import metrics
from roundtrip.engine.archive import is_archived_to_the_end
from roundtrip.engine.library import Library
from roundtrip.engine.loaded import LoadedRoom, Means
from roundtrip.engine.storage import NewerFormat, read_record
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.table.timing import has_ended
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.engine_pb2 import CloseRoomRequest
from roundtrip.v1.mesh_pb2 import Delivery, Order, Watch
from roundtrip.v1.room_pb2 import Header, Room, Tick
from roundtrip.v1.table_pb2 import PHASE_CLOSED, Answer, Phase

log = structlog.get_logger()

Letter = Order | Tick | Watch | CloseRoomRequest

STATES = ("running", "paused", "over", "closed", "loading", "broken")

_MOST_LETTERS = 64
_RETRY_S = 0.25
_JUST_RECOVERED_S = 2.0
_KEPT_ENDED_S = 300
"""How long a room that has ended can still be followed, to see its result."""


class Host(Protocol):
    """The engine, as a keeper sees it."""

    means: Means
    library: Library
    loading: asyncio.Semaphore

    def tell_clock_soon(self, keeper: "Keeper") -> None: ...

    def forget(self, keeper: "Keeper") -> None: ...


class Keeper:
    __slots__ = (
        "_drop_at",
        "_host",
        "_inbox",
        "_is_broken",
        "_is_gone",
        "alarm_at",
        "loaded",
        "room_id",
        "task",
        "watchers",
    )

    def __init__(self, host: Host, room_id: str) -> None:
        self.room_id = room_id
        self.loaded: LoadedRoom | None = None
        self.watchers: dict[str, None] = {}
        self.task: asyncio.Task[None] | None = None
        self.alarm_at = 0.0
        """The earlier of the room's alarm and the one that the clock last heard of."""
        self._host = host
        self._inbox: list[tuple[str, Letter]] = []
        self._is_broken = self._is_gone = False
        self._drop_at: float | None = None

    @property
    def state(self) -> str:
        if loaded := self.loaded:
            return Phase.Name(loaded.room.phase).removeprefix("PHASE_").lower()
        return "broken" if self._is_broken else "loading"

    def put(self, sender: str, letter: Letter) -> None:
        # A room that a fault in the rules has broken can still be read, and so be closed.
        if self._is_broken and not isinstance(letter, CloseRoomRequest):
            self._turn_away(sender, letter, codes.REFUSAL_CODE_ROOM_BROKEN)
        elif len(self._inbox) < _MOST_LETTERS:  # Every sender repeats what is not answered.
            self._inbox.append((sender, letter))
            self._start()

    def look_after(self) -> None:
        """Loads a room that is not loaded, and drops one that ended long enough ago."""
        if self.loaded is None or self._is_expired():
            self._start()

    def tell_clock(self) -> None:
        if self.loaded:
            self.alarm_at = self.loaded.alarm_at()
            self._host.means.herald.tell_clock(self.loaded.header())

    def abandon(self) -> None:
        """The room is another engine's now. A write in flight is as if it had timed out."""
        self._is_gone = True  # In case the store's client swallows the cancellation.
        if self.task:
            self.task.cancel()

    def _start(self) -> None:
        if self.task is None:
            self.task = asyncio.create_task(self._work())

    def _is_expired(self) -> bool:
        return self._drop_at is not None and self._host.means.now() >= self._drop_at

    async def _work(self) -> None:
        try:
            while await self._work_once():
                pass
        except NewerFormat as error:
            # Its players wait, as in any outage, for an engine that can read it.
            log.warning("a later release wrote this room", room=self.room_id, cause=str(error))
            self._doubt()
        except Exception:
            log.exception("a room is broken", room=self.room_id)
            self.loaded, self._is_broken = None, True
            self._turn_all_away(codes.REFUSAL_CODE_ROOM_BROKEN)
        finally:
            self.task = None

    async def _work_once(self) -> bool:
        """Returns whether there may be more to do."""
        try:
            if self.loaded is None:
                await self._load()
            elif self._inbox:
                # The letter stays in the inbox meanwhile, so that a doubt answers it too.
                await self._handle(self.loaded, *self._inbox[0])
                del self._inbox[:1]
            elif has_ended(self.loaded.room) and self._drop_at is None:
                await self.loaded.put_away()
                self._drop_at = self._host.means.now() + _KEPT_ENDED_S
            elif self._is_expired():
                await self._host.means.storage.purge(self.room_id)
                self._vanish()
            else:
                return False
        except (Conflict, StoreUnavailable) as error:
            (metrics.CONFLICTS if isinstance(error, Conflict) else metrics.STORE_FAILURES).inc()
            if self.loaded:
                log.warning("a room must be read again", room=self.room_id, cause=repr(error))
            self._doubt()
            async with self._host.loading:
                await asyncio.sleep(_RETRY_S)
        return not self._is_gone

    async def _load(self) -> LoadedRoom | None:
        means = self._host.means
        async with self._host.loading:
            found = await means.storage.last(self.room_id)
            if found is None:
                self._vanish()
                return None
            record = read_record(self.room_id, found[1])
            is_archived = await is_archived_to_the_end(means.storage, record.room)
            if is_archived and not has_ended(record.room):
                await self._lay_to_rest(found)
                return None
            game = await self._host.library.by_hash(record.room.setup.board_hash)
            loaded = LoadedRoom(means, game, record, found[0], self.watchers)
            loaded.is_archived = is_archived
            if _is_under_way(record.room):
                await loaded.recover()
            elif self.watchers:
                means.herald.deliver(self.watchers, loaded.snapshot())
        self.loaded, self._is_broken = loaded, False
        self.tell_clock()
        return loaded

    async def _lay_to_rest(self, found: tuple[int, bytes]) -> None:
        """After a crash, JetStream can bring back an old record of a room that has been dropped."""
        storage = self._host.means.storage
        if await storage.last(self.room_id) != found:
            raise Conflict  # Another engine has only just ended the game.
        await storage.purge(self.room_id)
        self._vanish()

    async def _handle(self, loaded: LoadedRoom, sender: str, letter: Letter) -> None:
        if isinstance(letter, Order):
            herald = self._host.means.herald
            herald.begin_order()
            try:
                await self._take(loaded, sender, letter)
            finally:
                herald.end_order()
        elif isinstance(letter, Tick):
            await loaded.tick(letter)
            self.tell_clock()
        elif isinstance(letter, Watch):
            await self._watch(loaded, sender, letter)
        else:
            await loaded.close()
            self.tell_clock()

    async def _take(self, loaded: LoadedRoom, sender: str, order: Order) -> None:
        answer: Answer | None
        epoch = loaded.room.epoch
        if order.bot_seat:
            answer = await loaded.take_from_bot(order.bot_seat, order.command)
        else:
            answer = await loaded.take_from_player(order.player_id, order.command)
        log.debug("command", room=self.room_id, command=order.command.id, sender=sender)
        self._host.means.herald.answer(sender, order, answer)
        if loaded.room.epoch == epoch:
            self.alarm_at = min(self.alarm_at, loaded.alarm_at())
            self._host.tell_clock_soon(self)
        else:
            self.tell_clock()

    async def _watch(self, loaded: LoadedRoom, gateway: str, watch: Watch) -> None:
        means = self._host.means
        self.watchers[gateway] = None
        if watch.seen > loaded.room.number:
            # Another engine has written, or the store has lost its last writes in a power cut.
            if not (reloaded := await self._load()):
                return
            loaded = reloaded
        is_recent = means.now() - loaded.recovered_at < _JUST_RECOVERED_S
        if watch.recover and not is_recent and _is_under_way(loaded.room):
            await loaded.recover()
            self.tell_clock()
        if watch.snapshot or watch.seen != loaded.room.number:
            delivery = loaded.snapshot()
            delivery.overrules = watch.seen if watch.seen > delivery.number else 0
        else:
            delivery = Delivery(room_id=self.room_id, number=watch.seen)
        means.herald.deliver([gateway], delivery)

    def _doubt(self) -> None:
        herald = self._host.means.herald
        if self.loaded:
            herald.deliver(self.watchers, Delivery(room_id=self.room_id, stalled=True))
        for sender, letter in self._inbox:
            if isinstance(letter, Order):
                herald.answer(sender, letter, None)
        self._inbox.clear()
        self.loaded = None

    def _vanish(self) -> None:
        self.loaded, self._is_gone = None, True
        self._turn_all_away(codes.REFUSAL_CODE_ROOM_GONE)
        self._host.forget(self)

    def _turn_all_away(self, code: codes.RefusalCode.ValueType) -> None:
        for sender, letter in [*self._inbox, *((each, Watch()) for each in self.watchers)]:
            self._turn_away(sender, letter, code)
        self._inbox.clear()
        self.watchers.clear()

    def _turn_away(self, sender: str, letter: Letter, code: codes.RefusalCode.ValueType) -> None:
        herald, refusal = self._host.means.herald, codes.Refusal(code=code)
        if isinstance(letter, Order):
            herald.answer(sender, letter, Answer(command_id=letter.command.id, refusal=refusal))
        elif isinstance(letter, Tick):
            herald.tell_clock(Header(room_id=self.room_id, phase=PHASE_CLOSED))
        elif isinstance(letter, Watch):
            herald.deliver([sender], Delivery(room_id=self.room_id, refusal=refusal))


def _is_under_way(room: Room) -> bool:
    """A game that nobody has joined yet has nothing to recover."""
    return room.number > 1 and not has_ended(room)
