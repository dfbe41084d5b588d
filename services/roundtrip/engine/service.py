"""The engine: finds the rooms that this replica owns, and routes messages to their actors."""

import asyncio
import contextlib

import structlog

from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.live_room import EngineContext
from roundtrip.engine.pipeline import Pipeline
from roundtrip.engine.publisher import Publisher
from roundtrip.engine.room_actor import RoomActor, RoomMessage
from roundtrip.engine.split_check import SplitCheck
from roundtrip.engine.storage import Storage
from roundtrip.mesh.membership import BOTS, CLOCK, GATEWAY, Peer
from roundtrip.mesh.node import Listener, Node
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.tracing import Tracer
from roundtrip.table.timing import has_ended
from roundtrip.v1.mesh_pb2 import Batch
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, PHASE_RUNNING

log = structlog.get_logger()

_TIMERS_WINDOW_S = 0.25
"""A move sets its deadline seconds ahead, so the clock can hear of many moves at once."""
_NOTICE_S = 2.0
"""Most moves only postpone the alarm. The clock is told of those this long before it is due."""
_LOADS_AT_ONCE = 64
_DISCOVER_S = 30
_DISCOVERED_AT_ONCE = 1000
_DISCOVER_RETRY_S = 0.5
_DRAIN_S = 2


class Engine(Listener):
    def __init__(
        self,
        node: Node,
        storage: Storage,
        game_cache: GameCache,
        time_scale: float,
        tracer: Tracer | None = None,
    ) -> None:
        loading = asyncio.Semaphore(_LOADS_AT_ONCE)
        self._context = EngineContext(
            storage, Publisher(node, tracer), Pipeline(), node.now, time_scale, game_cache, loading
        )
        self.actors: dict[str, RoomActor] = {}
        self.split_check = SplitCheck(storage, node.now, self._reload_all)
        self._node = node
        self._moved: dict[str, RoomActor] = {}
        self._postponed: dict[str, RoomActor] = {}
        self._rebalanced = asyncio.Event()
        self._is_stopping = False

    async def discover_rooms(self) -> None:
        """Runs for ever, finding the stored rooms that this replica owns."""
        while True:
            self._rebalanced.clear()
            pause_s: float = _DISCOVER_S
            try:
                for index, room_id in enumerate(await self._context.storage.room_ids(), 1):
                    if actor := self.actor(room_id):
                        actor.ensure_loaded()
                    if index % _DISCOVERED_AT_ONCE == 0:
                        await asyncio.sleep(0)
            except StoreUnavailable as error:
                log.warning("the rooms cannot be listed", cause=str(error))
                pause_s = _DISCOVER_RETRY_S
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause_s):
                    await self._rebalanced.wait()

    async def drain(self) -> None:
        """Takes no more messages and finishes those in progress, before the rooms move."""
        self._is_stopping = True
        if busy := [actor.when_idle() for actor in self.actors.values() if actor.is_busy]:
            await asyncio.wait(busy, timeout=_DRAIN_S)

    def has_rooms(self, count: int) -> bool:
        """Whether this many of its rooms are unfinished. Shares are even, so it speaks for all."""
        if len(self.actors) < count:
            return False
        rooms = (actor.live.room for actor in self.actors.values() if actor.live)
        return sum(not has_ended(room) for room in rooms) >= count

    def actor(self, room_id: str) -> RoomActor | None:
        """None unless this replica owns the room."""
        if self._is_stopping:
            return None
        actor = self.actors.get(room_id)
        if actor is None and self._node.owns(room_id):
            actor = self.actors[room_id] = RoomActor(self, self._context, room_id)
        return actor

    def receive(self, batch: Batch) -> None:
        sender = batch.sender
        for room_id in batch.new_rooms:
            if actor := self.actor(room_id):
                actor.ensure_loaded()
        for room_id in batch.unsubscribes:
            if actor := self.actors.get(room_id):
                actor.subscribers.pop(sender, None)
        for subscribe in batch.subscribes:
            self._put(subscribe.room_id, sender, subscribe)
        for routed in batch.commands:
            self._put(routed.command.room_id, sender, routed)
        for timer_event in batch.timer_events:
            self._put(timer_event.room_id, sender, timer_event)

    def resync(self, peer: Peer, partitions: set[int]) -> None:
        # Gateways ask for themselves, room by room.
        for actor in self.actors.values() if peer.service in (CLOCK, BOTS) else ():
            if self._node.membership.partition_of(actor.room_id) not in partitions:
                continue
            if peer.service == CLOCK:
                actor.send_timers()
            elif live := actor.live:
                has_bots = any(seat.control != CONTROL_HUMAN for seat in live.room.seats)
                if has_bots and live.room.phase == PHASE_RUNNING:
                    live.send_bot_turns()

    def on_peer_down(self, peer: Peer) -> None:
        for actor in self.actors.values():
            actor.subscribers.pop(peer.name, None)
        if peer.service == GATEWAY and not peer.has_left:
            self.split_check.suspect()

    def on_rebalance(self) -> None:
        for actor in list(self.actors.values()):
            if not self._node.owns(actor.room_id):
                self.forget(actor)
                actor.abandon()
        self._rebalanced.set()

    def on_heartbeat(self) -> None:
        soon = self._node.now() + _NOTICE_S
        for actor in [each for each in self._postponed.values() if each.alarm_at <= soon]:
            del self._postponed[actor.room_id]
            actor.send_new_timers()

    def send_timers_soon(self, actor: RoomActor) -> None:
        if actor.alarm_at > self._node.now() + _NOTICE_S:
            self._postponed[actor.room_id] = actor
            return
        if not self._moved:
            window_s = _TIMERS_WINDOW_S / self._context.time_scale
            asyncio.get_running_loop().call_later(window_s, self._send_timers)
        self._moved[actor.room_id] = actor

    def forget(self, actor: RoomActor) -> None:
        if self.actors.get(actor.room_id) is actor:
            del self.actors[actor.room_id]
            self._moved.pop(actor.room_id, None)
        self._postponed.pop(actor.room_id, None)

    def _send_timers(self) -> None:
        moved, self._moved = self._moved, {}
        for actor in moved.values():
            actor.send_new_timers()

    def _reload_all(self) -> None:
        for actor in self.actors.values():
            actor.reload()

    def _put(self, room_id: str, sender: str, message: RoomMessage) -> None:
        if actor := self.actor(room_id):
            actor.put(sender, message)
