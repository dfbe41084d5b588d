"""Who is connected to which room, as the gateways have reported it."""

from roundtrip.mesh.roster import CLOCK, GATEWAY, Roster
from roundtrip.v1.mesh_pb2 import Presence


class Reports:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._by_gateway: dict[str, dict[str, tuple[str, ...]]] = {}
        self._whole: set[str] = set()
        self.gateways: list[str] = []
        self.is_complete = False
        """Whether every gateway has said all that it knows, with nothing missed since."""

    def take(self, gateway: str, report: Presence) -> None:
        if report.whole_among:
            self._by_gateway[gateway] = {}
            # A gateway that counts other clocks than this one does has left out the wrong rooms.
            if list(report.whole_among) == self._roster.names(CLOCK):
                self._whole.add(gateway)
            else:
                self._whole.discard(gateway)
            self.review()
        rooms = self._by_gateway.setdefault(gateway, {})
        for room in report.rooms:
            if room.player_ids:
                rooms[room.room_id] = tuple(room.player_ids)
            else:
                rooms.pop(room.room_id, None)

    def doubt(self, *gateways: str) -> None:
        self._whole.difference_update(gateways)
        self.review()

    def forget(self, gateway: str) -> dict[str, tuple[str, ...]] | None:
        """Returns the players whom it had, by room; None if that is not known for sure."""
        rooms = self._by_gateway.pop(gateway, {})
        was_whole = gateway in self._whole
        self.doubt(gateway)
        return rooms if was_whole else None

    def review(self) -> None:
        """To be called when the gateways have changed."""
        self.gateways = self._roster.names(GATEWAY)
        self.is_complete = self._whole.issuperset(self.gateways)

    def present(self, room_id: str) -> dict[str, list[str]]:
        """The gateways through which each of a room's players is connected."""
        present: dict[str, list[str]] = {}
        for gateway in self.gateways:
            for player_id in self._by_gateway.get(gateway, {}).get(room_id, ()):
                present.setdefault(player_id, []).append(gateway)
        return present
