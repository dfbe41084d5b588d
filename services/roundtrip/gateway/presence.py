"""Tells each clock who is connected, through this gateway, to the rooms that it owns."""

from collections.abc import Iterable

from roundtrip.mesh.membership import CLOCK, Peer
from roundtrip.mesh.node import Node
from roundtrip.v1.mesh_pb2 import RoomPresence


class PresenceReporter:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._reported_to: dict[int, str] = {}

    def report(self, room: RoomPresence.AtRoom) -> None:
        self._node.to_owner(CLOCK, room.room_id).presence.add().rooms.append(room)

    def report_partitions(
        self, clock: Peer, partitions: set[int], rooms: Iterable[RoomPresence.AtRoom]
    ) -> None:
        """A full report. `rooms` are all that are followed in these partitions."""
        membership, batcher = self._node.membership, self._node.batcher
        moved: dict[str, list[int]] = {}
        for partition in sorted(partitions):
            former = self._reported_to.get(partition, clock.name)
            if former != clock.name and former in membership.peers:
                moved.setdefault(former, []).append(partition)
            self._reported_to[partition] = clock.name
        for former, cleared in moved.items():
            batcher.to(former).presence.add(cleared=cleared)
        if not clock.protocol:
            batcher.to(clock.name).presence.add(rooms=rooms, full_among=membership.names(CLOCK))
            return
        batcher.to(clock.name).presence.add(cleared=sorted(partitions))
        for room in rooms:
            self.report(room)
        batcher.to(clock.name).presence.add(completed=sorted(partitions))
