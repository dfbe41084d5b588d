"""How long each player who holds a ticket or a lobby's seat has been offline.

Only a player's own absence counts. An outage of ours restarts them all, and none ends a place
until a lost gateway's clients have had time to find another.
"""

from collections.abc import Callable, Iterable

from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.mesh.membership import Peer
from roundtrip.mesh.node import GRACE_S

SILENT_GATEWAY_GRACE_S = 120
"""A gateway that went silent may still have its clients, on the other side of a partition."""


class Absences:
    def __init__(self, presence: PlayerPresence, now: Callable[[], float]) -> None:
        self._presence = presence
        self._now = now
        self._since: dict[str, dict[str, float]] = {}
        """By the key of the place, and then by player."""
        self._restarted_at = self._grace_until = float("-inf")
        self._silent_until: dict[str, float] = {}

    def restart_all(self) -> None:
        self._restarted_at = self._now()

    def start_grace(self) -> None:
        self._grace_until = self._now() + GRACE_S

    def on_gateway_down(self, gateway: Peer) -> None:
        self.start_grace()
        now = self._now()
        self._silent_until = {name: at for name, at in self._silent_until.items() if at > now}
        if not gateway.has_left:
            self._silent_until[gateway.name] = now + SILENT_GATEWAY_GRACE_S

    def on_full_report(self, gateway: str) -> None:
        self._silent_until.pop(gateway, None)

    def end(self, key: str, player_id: str) -> None:
        self._since.get(key, {}).pop(player_id, None)

    def forget(self, key: str) -> None:
        self._since.pop(key, None)

    def expiries(self, key: str, player_ids: Iterable[str], keep_s: float) -> dict[str, float]:
        """When each of a place's absent players is to lose it, unless they come back."""
        now, before = self._now(), self._since.pop(key, {})
        absent = (each for each in player_ids if not self._presence.is_connected(each))
        if since := {player_id: before.get(player_id, now) for player_id in absent}:
            self._since[key] = since
        return {
            player_id: max(
                max(at, self._restarted_at) + keep_s,
                self._grace_until,
                *self._silent_until.values(),
            )
            for player_id, at in since.items()
        }
