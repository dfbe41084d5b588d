"""Flow control for requests to the engines: only so many are unanswered at each at a time.

The rest wait here, where waiting costs nothing. So an engine's backlog stays short however much is
offered, its writes do not time out behind each other, and a slow answer is not mistaken for a lost
one. A request that does go unanswered is sent again, less and less often.
"""

import math
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from roundtrip.mesh.membership import ENGINE
from roundtrip.mesh.node import Node
from roundtrip.v1.mesh_pb2 import Batch

Item = TypeVar("Item", bound=Hashable)

_FIRST_TIMEOUT_S = 0.75
_LONGEST_TIMEOUT_S = 3.0
_SILENT_S = 2.0


@dataclass(slots=True, eq=False)
class _Request:
    room_id: str
    engine: str = ""
    since: float = 0
    """When it was queued, or sent, in the node's uptime."""
    timeout_s: float = _FIRST_TIMEOUT_S
    was_sent: bool = False


@dataclass(slots=True)
class _Lane(Generic[Item]):
    queued: OrderedDict[Item, _Request] = field(default_factory=OrderedDict)
    sent: dict[Item, _Request] = field(default_factory=dict)
    silent_since: float = math.inf
    """When a request first timed out after the last answer."""


class SendWindow(Generic[Item]):
    def __init__(self, node: Node, size: int, write: Callable[[Item, Batch], None]) -> None:
        """`write` adds an item's request to a batch, each time that it is sent."""
        self._node = node
        self._size = size
        self._write = write
        self._requests: dict[Item, _Request] = {}
        self._lanes: dict[str, _Lane[Item]] = {}
        """By engine. Requests for which there is none wait under the empty name."""

    def is_unanswered(self, item: Item) -> bool:
        """Whether its engine is absent or not answering, as opposed to busy."""
        if not (request := self._requests.get(item)):
            return False
        is_silent = self._node.uptime() - self._lanes[request.engine].silent_since > _SILENT_S
        return not request.engine or is_silent or request.timeout_s == _LONGEST_TIMEOUT_S

    def is_queued(self, item: Item) -> bool:
        request = self._requests.get(item)
        return request is not None and item in self._lanes[request.engine].queued

    def is_unsent(self, item: Item) -> bool:
        """Whether nothing can be its answer yet."""
        return item in self._requests and not self._requests[item].was_sent

    def queue_delay_s(self) -> float:
        """How long the oldest request has waited for a place at a live engine."""
        lanes = (lane for engine, lane in self._lanes.items() if engine and lane.queued)
        now = self._node.uptime()
        return max((now - next(iter(lane.queued.values())).since for lane in lanes), default=0)

    def add(self, item: Item, room_id: str) -> None:
        """Does nothing if the item is already queued or unanswered."""
        if item not in self._requests:
            self._queue(item, _Request(room_id))

    def on_answer(self, item: Item) -> None:
        if request := self._requests.get(item):
            self._lanes[request.engine].silent_since = math.inf
            self.remove(item)

    def remove(self, item: Item) -> None:
        if request := self._requests.pop(item, None):
            lane = self._lanes[request.engine]
            if lane.sent.pop(item, None):
                self._fill(request.engine, lane)
            else:
                del lane.queued[item]

    def resend(self, partitions: set[int]) -> None:
        """Requests for these partitions may have been lost, or belong to another engine now."""
        partition_of = self._node.membership.partition_of
        requests = self._requests.items()
        again = [
            (item, each) for item, each in requests if partition_of(each.room_id) in partitions
        ]
        self._queue_again([(item, _Request(each.room_id)) for item, each in again])

    def on_heartbeat(self) -> None:
        now, overdue = self._node.uptime(), []
        for engine, lane in list(self._lanes.items()):
            for item, request in lane.sent.items():
                if now - request.since > request.timeout_s:
                    request.timeout_s = min(2 * request.timeout_s, _LONGEST_TIMEOUT_S)
                    overdue.append((item, request))
                    lane.silent_since = min(lane.silent_since, now)
            if not (lane.sent or lane.queued):
                del self._lanes[engine]
        self._queue_again(overdue)

    def _queue_again(self, requests: list[tuple[Item, _Request]]) -> None:
        for item, _ in requests:
            lane = self._lanes[self._requests[item].engine]
            lane.sent.pop(item, None)
            lane.queued.pop(item, None)
        for item, request in requests:
            self._queue(item, request)
        for engine, lane in self._lanes.items():
            self._fill(engine, lane)

    def _queue(self, item: Item, request: _Request) -> None:
        node = self._node
        request.engine = engine = node.membership.owner(ENGINE, request.room_id) or ""
        request.since = node.uptime()
        lane = self._lanes.get(engine) or self._lanes.setdefault(engine, _Lane())
        self._requests[item] = lane.queued[item] = request
        self._fill(engine, lane)

    def _fill(self, engine: str, lane: _Lane[Item]) -> None:
        node = self._node
        while lane.queued and len(lane.sent) < self._size:
            if not node.serving or engine not in node.membership.peers:
                return
            item, request = lane.queued.popitem(last=False)
            request.since, lane.sent[item] = node.uptime(), request
            request.was_sent = True
            self._write(item, node.batcher.to(engine))
