"""Which players are online, as the gateways have reported it."""

from collections.abc import Callable, Sequence

from roundtrip.v1.mesh_pb2 import OnlinePlayers


class PlayerPresence:
    def __init__(self, gateways: Callable[[], Sequence[str]]) -> None:
        self._gateways = gateways
        self._online: dict[str, set[str]] = {}
        self._synced: set[str] = set()
        self._incoming: dict[str, set[str]] = {}
        """Full reports whose last part has yet to come."""

    def is_connected(self, player_id: str) -> bool:
        return any(player_id in players for players in self._online.values())

    def is_complete(self) -> bool:
        """Whether somebody who is not listed is really away, and not cut off by our own outage."""
        gateways = self._gateways()
        return bool(gateways) and self._synced.issuperset(gateways)

    def apply(self, gateway: str, report: OnlinePlayers) -> set[str]:
        """Returns the players who have connected to that gateway or disconnected from it."""
        online = self._online.setdefault(gateway, set())
        if report.full:
            self._synced.discard(gateway)
            self._incoming[gateway] = set()
        if gateway in self._incoming:
            self._incoming[gateway].update(report.connected)
            if report.more:
                return set()
            self._synced.add(gateway)
            self._online[gateway] = self._incoming.pop(gateway)
            return online ^ self._online[gateway]
        online.difference_update(report.disconnected)
        online.update(report.connected)
        return {*report.disconnected, *report.connected}

    def mark_stale(self, gateway: str) -> None:
        self._incoming.pop(gateway, None)
        self._synced.discard(gateway)

    def remove(self, gateway: str) -> set[str]:
        """Returns the players who were there."""
        self.mark_stale(gateway)
        return self._online.pop(gateway, set())

    def clear(self) -> None:
        self._online.clear()
        self._synced.clear()
        self._incoming.clear()
