"""Who is connected to which room, as the gateways have reported it."""

from roundtrip.mesh.membership import CLOCK, GATEWAY, Membership
from roundtrip.v1.mesh_pb2 import RoomPresence


class PresenceIndex:
    def __init__(self, membership: Membership) -> None:
        self._membership = membership
        self._by_gateway: dict[str, dict[str, tuple[str, ...]]] = {}
        self._synced: set[str] = set()
        self.gateways: list[str] = []
        self.is_complete = False
        """Whether every gateway has sent a full report, with no batch lost since."""

    def update(self, gateway: str, report: RoomPresence) -> None:
        if report.full_among:
            self._by_gateway[gateway] = {}
            # A gateway that counts other clocks than this one does has left out the wrong rooms.
            if list(report.full_among) == self._membership.names(CLOCK):
                self._synced.add(gateway)
            else:
                self._synced.discard(gateway)
            self.refresh()
        rooms = self._by_gateway.setdefault(gateway, {})
        for room in report.rooms:
            if room.player_ids:
                rooms[room.room_id] = tuple(room.player_ids)
            else:
                rooms.pop(room.room_id, None)

    def invalidate(self, *gateways: str) -> None:
        self._synced.difference_update(gateways)
        self.refresh()

    def forget(self, gateway: str) -> dict[str, tuple[str, ...]] | None:
        """Returns the players whom it had, by room; None if that is not known for sure."""
        rooms = self._by_gateway.pop(gateway, {})
        was_synced = gateway in self._synced
        self.invalidate(gateway)
        return rooms if was_synced else None

    def refresh(self) -> None:
        """To be called when the gateways have changed."""
        self.gateways = self._membership.names(GATEWAY)
        self.is_complete = self._synced.issuperset(self.gateways)

    def present(self, room_id: str) -> dict[str, list[str]]:
        """The gateways through which each of a room's players is connected."""
        present: dict[str, list[str]] = {}
        for gateway in self.gateways:
            for player_id in self._by_gateway.get(gateway, {}).get(room_id, ()):
                present.setdefault(player_id, []).append(gateway)
        return present
