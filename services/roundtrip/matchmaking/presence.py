"""Which players are online, as the gateways have reported it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, filterfalse

from roundtrip.v1.mesh_pb2 import OnlinePlayers


class PlayerPresence:
    def __init__(self, gateways: Callable[[], Sequence[str]]) -> None:
        self._gateways = gateways
        self._online: dict[str, dict[str, None]] = {}
        self._synced: set[str] = set()
        self._incoming: dict[str, dict[str, None]] = {}
        """Full reports whose last part has yet to come."""

    def is_connected(self, player_id: str) -> bool:
        return any(player_id in players for players in self._online.values())

    def is_complete(self) -> bool:
        """Whether somebody who is not listed is really away, and not cut off by our own outage."""
        gateways = self._gateways()
        return bool(gateways) and self._synced.issuperset(gateways)

    def apply(self, gateway: str, report: OnlinePlayers) -> list[str]:
        """Returns the players who have connected to that gateway or disconnected from it."""
        online, connected = self._online.setdefault(gateway, {}), dict.fromkeys(report.connected)
        if report.full:
            self._synced.discard(gateway)
            self._incoming[gateway] = {}
        if gateway not in self._incoming:
            for player_id in report.disconnected:
                online.pop(player_id, None)
            online.update(connected)
            return [*report.disconnected, *connected]
        self._incoming[gateway].update(connected)
        changed = [player_id for player_id in connected if player_id not in online]
        online.update(connected)
        if not report.more:
            self._synced.add(gateway)
            reported = self._online[gateway] = self._incoming.pop(gateway)
            if len(reported) < len(online):
                changed += filterfalse(reported.__contains__, online)
        return changed

    def mark_stale(self, gateway: str) -> None:
        self._incoming.pop(gateway, None)
        self._synced.discard(gateway)

    def remove(self, gateway: str) -> Iterable[str]:
        """Returns the players who were there."""
        self.mark_stale(gateway)
        return self._online.pop(gateway, ())

    def clear(self) -> Iterable[str]:
        """Returns the players who were online."""
        return chain.from_iterable([self.remove(gateway) for gateway in list(self._online)])
