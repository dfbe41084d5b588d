"""Who is connected to which room, as the gateways have reported it."""

from dataclasses import dataclass, field

from roundtrip.mesh.membership import CLOCK, GATEWAY, Membership
from roundtrip.v1.mesh_pb2 import RoomPresence


@dataclass(slots=True)
class _Report:
    """One gateway's."""

    players: dict[int, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    """By partition and room."""
    begun: set[int] = field(default_factory=set)
    complete: set[int] = field(default_factory=set)
    full_among: list[str] = field(default_factory=list)
    """A gateway of protocol 0 has reported everything, if these are still the clocks."""


class PresenceIndex:
    def __init__(self, membership: Membership) -> None:
        self._membership = membership
        self._reports: dict[str, _Report] = {}

    def apply(self, gateway: str, message: RoomPresence) -> set[int]:
        """Returns the partitions whose full report this completes."""
        membership = self._membership
        if message.full_among or gateway not in self._reports:
            self._reports[gateway] = _Report(full_among=list(message.full_among))
        report = self._reports[gateway]
        for partition in message.cleared:
            report.players.pop(partition, None)
            report.complete.discard(partition)
            report.begun.add(partition)
        for room in message.rooms:
            rooms = report.players.setdefault(membership.partition_of(room.room_id), {})
            if room.player_ids:
                rooms[room.room_id] = tuple(room.player_ids)
            else:
                rooms.pop(room.room_id, None)
        if message.full_among:
            return set(range(membership.partitions))
        completed = {partition for partition in message.completed if partition in report.begun}
        report.complete |= completed
        return completed

    def mark_stale(self, gateway: str) -> None:
        """Part of what it reported was lost."""
        self._reports.pop(gateway, None)

    def may_have(self, gateway: str, room_id: str, partition: int) -> bool:
        """Whether anybody may be connected to the room through this gateway."""
        if not self._is_complete(gateway, partition):
            return True
        return room_id in self._reports[gateway].players.get(partition, ())

    def present(self, room_id: str, partition: int) -> dict[str, list[str]] | None:
        """The gateways of each of a room's players. None unless every gateway has reported."""
        present: dict[str, list[str]] = {}
        for gateway in self._membership.names(GATEWAY):
            if not self._is_complete(gateway, partition):
                return None
            for player_id in self._reports[gateway].players.get(partition, {}).get(room_id, ()):
                present.setdefault(player_id, []).append(gateway)
        return present

    def _is_complete(self, gateway: str, partition: int) -> bool:
        report = self._reports.get(gateway)
        if report and report.full_among:
            return report.full_among == self._membership.names(CLOCK)
        return report is not None and partition in report.complete
