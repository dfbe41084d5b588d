"""Who has a stream open, as the gateways have reported it."""

from collections.abc import Callable, Sequence

from roundtrip.v1.mesh_pb2 import OnlinePlayers


class Register:
    def __init__(self, gateways: Callable[[], Sequence[str]]) -> None:
        self._gateways = gateways
        self._present: dict[str, set[str]] = {}
        self._whole: set[str] = set()

    def is_connected(self, player_id: str) -> bool:
        return any(player_id in players for players in self._present.values())

    def is_complete(self) -> bool:
        """Whether somebody who is not listed is really away, and not cut off by our own outage."""
        gateways = self._gateways()
        return bool(gateways) and self._whole.issuperset(gateways)

    def hear(self, gateway: str, report: OnlinePlayers) -> set[str]:
        """Returns the players who have come to that gateway or gone from it."""
        present = self._present.setdefault(gateway, set())
        if report.full:
            self._whole.add(gateway)
            self._present[gateway] = set(report.connected)
            return present ^ self._present[gateway]
        present.difference_update(report.disconnected)
        present.update(report.connected)
        return {*report.disconnected, *report.connected}

    def doubt(self, gateway: str) -> None:
        self._whole.discard(gateway)

    def forget(self, gateway: str) -> set[str]:
        """Returns the players who were there."""
        self.doubt(gateway)
        return self._present.pop(gateway, set())

    def forget_all(self) -> None:
        self._present.clear()
        self._whole.clear()
