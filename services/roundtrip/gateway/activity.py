"""Tells the events stream who has come, and how many are online, at a pace that no move feels."""

import math
from collections import OrderedDict

from roundtrip.ids import is_load_test
from roundtrip.mesh.node import Node
from roundtrip.runtime import events
from roundtrip.v1.table_pb2 import Player

_TOLD_A_HEARTBEAT = 25
_MOST_KEPT = 100_000
"""Of players who wait to be told of, and of those who have been."""
_CHANGE_AFTER_S = 2
_DAY_MS = 86_400_000


class ActivityReporter:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._waiting: OrderedDict[str, tuple[str, int]] = OrderedDict()
        """By player, the nickname and when they came."""
        self._told_on: OrderedDict[str, tuple[str, int]] = OrderedDict()
        """By player, the nickname and the day."""
        self._online = 0
        self._counted_at = -math.inf

    def on_hello(self, player_id: str, nickname: str) -> None:
        if is_load_test(player_id):  # No chart counts them, and their games name them.
            return
        at_ms = events.now_ms()
        is_told = self._told_on.get(player_id) == (nickname, at_ms // _DAY_MS)
        if not is_told and len(self._waiting) < _MOST_KEPT:
            self._waiting[player_id] = nickname, at_ms

    def forget(self, player_id: str) -> None:
        """Nothing more is told of a player who is being deleted."""
        self._waiting.pop(player_id, None)
        self._told_on.pop(player_id, None)
        self._node.outbox.withdraw(player_id)

    def on_heartbeat(self, online: int, *, is_busy: bool) -> None:
        now, outbox = self._node.now(), self._node.outbox
        pause_s = _CHANGE_AFTER_S if online != self._online else events.ONLINE_EVERY_S
        if (online or self._online) and now - self._counted_at >= pause_s:
            self._online, self._counted_at = online, now
            outbox.add(events.players_online(self._node.name, online, events.now_ms()))
        for _ in range(0 if is_busy else min(len(self._waiting), _TOLD_A_HEARTBEAT)):
            player_id, (nickname, at_ms) = self._waiting.popitem(last=False)
            outbox.add(events.player_seen(Player(id=player_id, nickname=nickname), at_ms))
            self._told_on[player_id] = nickname, at_ms // _DAY_MS
            if len(self._told_on) > _MOST_KEPT:
                self._told_on.popitem(last=False)
