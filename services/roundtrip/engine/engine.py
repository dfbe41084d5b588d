"""The engine's share of the rooms: which it keeps, and which keeper gets which letter."""

import asyncio
import contextlib

import structlog

from roundtrip.engine.herald import Herald
from roundtrip.engine.keeper import Keeper, Letter
from roundtrip.engine.library import Library
from roundtrip.engine.loaded import Means
from roundtrip.engine.storage import Storage
from roundtrip.mesh.node import Listener, Node
from roundtrip.mesh.roster import BOTS, CLOCK, Peer
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.table.timing import has_ended
from roundtrip.v1.mesh_pb2 import Parcel
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, PHASE_RUNNING

log = structlog.get_logger()

_HEADER_WINDOW_S = 0.25
"""A move sets its deadline seconds ahead, so the clock can hear of many moves at once."""
_NOTICE_S = 2.0
"""Most moves only put the alarm off. The clock hears of those this long before it would ring."""
_LOADS_AT_ONCE = 64
_SWEEP_S = 30
_SWEEP_RETRY_S = 0.5
_HAND_OVER_S = 2


class Engine(Listener):
    def __init__(self, node: Node, storage: Storage, library: Library, time_scale: float) -> None:
        self.means = Means(storage, Herald(node), node.now, time_scale)
        self.library = library
        self.loading = asyncio.Semaphore(_LOADS_AT_ONCE)
        self.keepers: dict[str, Keeper] = {}
        self._node = node
        self._moved: dict[str, Keeper] = {}
        self._put_off: dict[str, Keeper] = {}
        self._share_changed = asyncio.Event()
        self._is_stopping = False

    async def sweep(self) -> None:
        """Runs for ever, finding the stored rooms that are this replica's to keep."""
        while True:
            self._share_changed.clear()
            pause_s: float = _SWEEP_S
            try:
                for room_id in await self.means.storage.room_ids():
                    if keeper := self.keeper(room_id):
                        keeper.look_after()
            except StoreUnavailable as error:
                log.warning("the rooms cannot be listed", cause=str(error))
                pause_s = _SWEEP_RETRY_S
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause_s):
                    await self._share_changed.wait()

    async def finish(self) -> None:
        """Takes no more letters and sees those in hand through, before the rooms are handed on."""
        self._is_stopping = True
        if busy := [keeper.task for keeper in self.keepers.values() if keeper.task]:
            await asyncio.wait(busy, timeout=_HAND_OVER_S)

    def has_rooms(self, count: int) -> bool:
        """Whether this many of its rooms are unfinished. Shares are even, so it speaks for all."""
        if len(self.keepers) < count:
            return False
        rooms = (keeper.loaded.room for keeper in self.keepers.values() if keeper.loaded)
        return sum(not has_ended(room) for room in rooms) >= count

    def keeper(self, room_id: str) -> Keeper | None:
        """None unless the room is this replica's to keep."""
        if self._is_stopping:
            return None
        keeper = self.keepers.get(room_id)
        if keeper is None and self._node.owns(room_id):
            keeper = self.keepers[room_id] = Keeper(self, room_id)
        return keeper

    def receive(self, parcel: Parcel) -> None:
        sender = parcel.sender
        for room_id in parcel.new_rooms:
            if keeper := self.keeper(room_id):
                keeper.look_after()
        for room_id in parcel.unwatches:
            if keeper := self.keepers.get(room_id):
                keeper.watchers.pop(sender, None)
        for watch in parcel.watches:
            self._put(watch.room_id, sender, watch)
        for order in parcel.orders:
            self._put(order.command.room_id, sender, order)
        for tick in parcel.ticks:
            self._put(tick.room_id, sender, tick)

    def restate(self, service: str) -> None:
        # Gateways ask for themselves, room by room.
        for keeper in self.keepers.values():
            if service == CLOCK:
                keeper.tell_clock()
            elif service == BOTS and (loaded := keeper.loaded):
                has_bots = any(seat.control != CONTROL_HUMAN for seat in loaded.room.seats)
                if has_bots and loaded.room.phase == PHASE_RUNNING:
                    loaded.tell_bots()

    def lapsed(self, peer: Peer) -> None:
        for keeper in self.keepers.values():
            keeper.watchers.pop(peer.name, None)

    def reshare(self) -> None:
        for keeper in list(self.keepers.values()):
            if not self._node.owns(keeper.room_id):
                self.forget(keeper)
                keeper.abandon()
        self._share_changed.set()

    def beat(self) -> None:
        soon = self._node.now() + _NOTICE_S
        for keeper in [each for each in self._put_off.values() if each.alarm_at <= soon]:
            del self._put_off[keeper.room_id]
            keeper.tell_clock()

    def tell_clock_soon(self, keeper: Keeper) -> None:
        if keeper.alarm_at > self._node.now() + _NOTICE_S:
            self._put_off[keeper.room_id] = keeper
            return
        if not self._moved:
            window_s = _HEADER_WINDOW_S / self.means.time_scale
            asyncio.get_running_loop().call_later(window_s, self._tell_clock)
        self._moved[keeper.room_id] = keeper

    def forget(self, keeper: Keeper) -> None:
        if self.keepers.get(keeper.room_id) is keeper:
            del self.keepers[keeper.room_id]
            self._moved.pop(keeper.room_id, None)
        self._put_off.pop(keeper.room_id, None)

    def _tell_clock(self) -> None:
        moved, self._moved = self._moved, {}
        for keeper in moved.values():
            keeper.tell_clock()

    def _put(self, room_id: str, sender: str, letter: Letter) -> None:
        if keeper := self.keeper(room_id):
            keeper.put(sender, letter)
