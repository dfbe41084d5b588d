"""When a gateway should send clients away to another, and how fast.

A gateway that loses touch keeps its sessions: most outages hit every gateway alike, and a crowd
that reconnects only adds to them. But if the games may be going on somewhere that it cannot hear,
its players must get there before the clock's grace for missing players ends.
"""

import math

from roundtrip.mesh.membership import CLOCK, ENGINE, GATEWAY, MATCHMAKING, Peer
from roundtrip.mesh.node import Node

_CUT_OFF_WAIT_S = 4
"""Outlasts a restart of NATS, or a change of node."""
_ALONE_WAIT_S = 18
"""For a gateway that has never heard of another, though one may have started since."""
_SUSPECT_S = 60
"""How long after a clock or a gateway has gone silent NATS may be taken to have split."""
_SPREAD_S = 8
_LEAST_PER_S = 64


class Evacuation:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._knows_others = False
        self._peer_lost_at = self._service_lost_at = -math.inf
        self._stranded_since: float | None = None
        self._checked_at = self._per_s = 0.0

    def on_peer_down(self, peer: Peer) -> None:
        self._knows_others |= peer.service == GATEWAY
        if peer.service in (CLOCK, GATEWAY) and not peer.has_left:
            self._peer_lost_at = self._node.now()
        elif not peer.has_left:
            self._service_lost_at = self._node.now()

    def is_isolated(self) -> bool:
        """Whether it is unheard, or has just lost every service that could give a player a game."""
        node, names = self._node, self._node.membership.names
        is_recent = node.now() - self._service_lost_at < _SUSPECT_S
        has_lost_all = is_recent and not (names(ENGINE) or names(MATCHMAKING))
        return has_lost_all or not node.is_heard_by_all(CLOCK)

    def quota(self, stranded: int) -> int:
        """How many to send away now, of the clients that this gateway cannot serve."""
        node, now = self._node, self._node.now()
        elapsed_s, self._checked_at = min(now - self._checked_at, 1), now
        self._knows_others |= any(name != node.name for name in node.membership.names(GATEWAY))
        if not stranded or (node.serving and not self._may_be_split()):
            self._stranded_since, self._per_s = None, 0
            return 0
        if self._stranded_since is None:
            self._stranded_since = now
        wait_s = 0 if node.serving else _CUT_OFF_WAIT_S
        if now - self._stranded_since < (wait_s if self._knows_others else _ALONE_WAIT_S):
            return 0
        self._per_s = max(self._per_s, stranded / _SPREAD_S, _LEAST_PER_S)
        return math.ceil(self._per_s * elapsed_s)

    def _may_be_split(self) -> bool:
        node = self._node
        is_recent = node.now() - self._peer_lost_at < _SUSPECT_S
        return is_recent or self.is_isolated() or not node.membership.names(CLOCK)
