"""Notifies the gateways that a player's place has changed, so that they fetch it again."""

from collections import deque
from collections.abc import Iterable
from itertools import chain

from roundtrip.matchmaking.backlog import Backlog
from roundtrip.mesh.membership import GATEWAY
from roundtrip.mesh.node import PEER_TIMEOUT_S, Node

_HANDOVER_S = 2 * PEER_TIMEOUT_S
_MOST_REMEMBERED = 16384
_PLAYERS_A_MESSAGE = 64


class PlaceNotifier:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._skipped: deque[tuple[float, str, list[str]]] = deque(maxlen=_MOST_REMEMBERED)
        self._backlog = Backlog(self._send_now)

    def send(self, player_ids: Iterable[str]) -> None:
        """For state held in memory. Every replica notifies, so the slowest one is covered."""
        self._backlog.add(player_ids)

    def send_if_owner(self, key: str, player_ids: Iterable[str]) -> None:
        """For a stored change. Every replica sees it, and the key's owner notifies."""
        if self._node.owns(key):
            self.send(player_ids)
        else:
            self._expire_skipped()
            self._skipped.append((self._node.now(), key, list(player_ids)))

    def on_rebalance(self) -> None:
        """Sends recently skipped notifications, whose owner may already have been down."""
        self._expire_skipped()
        owned = (player_ids for _, key, player_ids in self._skipped if self._node.owns(key))
        self.send(chain.from_iterable(owned))

    def _send_now(self, player_ids: list[str]) -> None:
        for gateway in self._node.membership.names(GATEWAY) if self._node.serving else ():
            for start in range(0, len(player_ids), _PLAYERS_A_MESSAGE):
                some = player_ids[start : start + _PLAYERS_A_MESSAGE]
                self._node.batcher.to(gateway).place_changes.extend(some)

    def _expire_skipped(self) -> None:
        while self._skipped and self._node.now() - self._skipped[0][0] > _HANDOVER_S:
            self._skipped.popleft()
