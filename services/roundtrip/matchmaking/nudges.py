"""Telling the gateways whose place has changed."""

from collections import deque
from collections.abc import Iterable

from roundtrip.mesh.membership import GATEWAY
from roundtrip.mesh.node import PEER_TIMEOUT_S, Node

_HANDOVER_S = 2 * PEER_TIMEOUT_S
_MOST_REMEMBERED = 16384


class Nudges:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._left_to_others: deque[tuple[float, str, list[str]]] = deque(maxlen=_MOST_REMEMBERED)

    def send(self, player_ids: Iterable[str]) -> None:
        """For what a replica answers from its own memory: the last to learn of it tells last."""
        if (players := list(player_ids)) and self._node.serving:
            for gateway in self._node.membership.names(GATEWAY):
                self._node.batcher.to(gateway).place_changes.extend(players)

    def send_if_owner(self, key: str, player_ids: Iterable[str]) -> None:
        """For a stored change. Every replica sees it, and one of them tells."""
        if self._node.owns(key):
            self.send(player_ids)
        else:
            self._forget_old()
            self._left_to_others.append((self._node.now(), key, list(player_ids)))

    def on_rebalance(self) -> None:
        """Sends what was lately left to an owner that may already have been dead."""
        self._forget_old()
        for _, key, player_ids in self._left_to_others:
            if self._node.owns(key):
                self.send(player_ids)

    def _forget_old(self) -> None:
        left = self._left_to_others
        while left and self._node.now() - left[0][0] > _HANDOVER_S:
            left.popleft()
