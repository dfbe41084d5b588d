"""The clock: sends the engine a TimerEvent when a deadline passes or a player connects or drops.

It keeps the RoomTimers of the rooms that it owns, and repeats an event until they show its effect.
`watched_room` decides what the event is.
"""

import asyncio
from collections.abc import Iterable

from roundtrip.clock import metrics
from roundtrip.clock.presence import PresenceIndex
from roundtrip.clock.reconcile import next_due_ms
from roundtrip.clock.watched_room import WatchedRoom
from roundtrip.mesh.membership import ENGINE, GATEWAY, Peer
from roundtrip.mesh.node import GRACE_S, Listener, Node
from roundtrip.mesh.send_window import SendWindow
from roundtrip.v1.mesh_pb2 import Batch
from roundtrip.v1.room_pb2 import RoomTimers
from roundtrip.v1.table_pb2 import PHASE_PAUSED, PHASE_RUNNING

_REPEAT_S = 0.4
_LONGEST_REPEAT_S = 3.0
_TIMER_SLACK_S = 0.001
_EVENTS_IN_FLIGHT = 128
_CHECKS_AT_ONCE = 512


class Clock(Listener):
    def __init__(self, node: Node, time_scale: float) -> None:
        self.rooms: dict[str, WatchedRoom] = {}
        self._node = node
        self._ms_per_s = 1000 * time_scale
        self._presence = PresenceIndex(node.membership)
        self._window = SendWindow(node, _EVENTS_IN_FLIGHT, _write_event)
        self._to_check: dict[str, None] = {}
        self._unheard: list[str] = []
        self._grace_ends_at = float("-inf")
        """Until then, the clients of a gateway that has gone may be on their way to another."""
        self._has_silent_gateway = False
        """Whether one of those went without a word, so that it may still be taking clients."""

    def receive(self, batch: Batch) -> None:
        sender = batch.sender
        touched: list[str] = []
        for timers in batch.timers:
            if self._node.membership.owner(ENGINE, timers.room_id) == sender:
                self._update_timers(timers)
                touched.append(timers.room_id)
        completed: set[int] = set()
        for report in batch.presence:
            completed |= self._presence.apply(sender, report)
            for at in report.rooms:
                touched.append(at.room_id)
                if at.outage and (struck := self.rooms.get(at.room_id)):
                    struck.note_outage()
        for room_id, room in self.rooms.items() if completed else ():
            if room.partition in completed:
                room.missed_presence = True
                touched.append(room_id)
        for ack in batch.probe_acks:
            if acked := self.rooms.get(ack.room_id):
                acked.probe_acks[sender] = ack.asked_at
                touched.append(ack.room_id)
        self._check_all(touched)

    def resync(self, peer: Peer, partitions: set[int]) -> None:
        if peer.service == GATEWAY:
            self._node.batcher.to(peer.name)  # Keepalives follow, which show that it is heard.
        elif peer.service == ENGINE:
            self._window.resend(partitions)

    def on_gap(self, peer: Peer) -> None:
        self._presence.mark_stale(peer.name)

    def on_peer_down(self, peer: Peer) -> None:
        if peer.service == ENGINE and not self._node.membership.names(ENGINE):
            for room in self.rooms.values():
                room.has_lost_engines = True
        if peer.service != GATEWAY:
            return
        now = self._node.now()
        was_silent = self._has_silent_gateway and now < self._grace_ends_at
        self._has_silent_gateway = was_silent or not peer.has_left
        self._grace_ends_at = now + GRACE_S
        for room_id, room in self.rooms.items():
            room.probe_acks.pop(peer.name, None)
            if self._presence.may_have(peer.name, room_id, room.partition):
                room.note_outage()
                self._window.remove(room)
        self._presence.mark_stale(peer.name)
        self._unheard = self._node.membership.unheard_gateways()
        self._check_all(self.rooms)

    def on_rebalance(self) -> None:
        if not self._node.serving:
            self._presence = PresenceIndex(self._node.membership)
        for room_id in [each for each in self.rooms if not self._node.owns(each)]:
            self._forget(room_id)

    def on_heartbeat(self) -> None:
        self._window.on_heartbeat()
        self._unheard = self._node.membership.unheard_gateways()
        now, gateways = self._node.now(), self._node.membership.names(GATEWAY)
        if now < self._grace_ends_at and (self._unheard or not gateways):
            self._grace_ends_at = now + GRACE_S
        metrics.GATEWAYS_UNHEARD.set(len(self._unheard))

    def _update_timers(self, received: RoomTimers) -> None:
        room_id, now = received.room_id, self._node.now()
        if received.phase not in (PHASE_RUNNING, PHASE_PAUSED) or not self._node.owns(room_id):
            self._forget(room_id)
            return
        # A copy, or the timers would keep their whole batch in memory.
        timers = RoomTimers()
        timers.CopyFrom(received)
        if room := self.rooms.get(room_id):
            room.set_timers(timers, now)
            self._window.remove(room)
            return
        partition = self._node.membership.partition_of(room_id)
        room = self.rooms[room_id] = WatchedRoom(partition, self._ms_per_s, timers, now)
        room.awaited.update(
            each.player_id for each in timers.holders if each.awaited or timers.number == 1
        )
        # Unless the room is new, nobody has been watching it.
        if not room.is_new(now) or (next_due_ms(timers) or 0) <= 0:
            room.note_outage()
            room.awaits_until = now + GRACE_S

    def _check_all(self, room_ids: Iterable[str]) -> None:
        """Many rooms are checked a few at a time, so that the event loop keeps turning."""
        was_idle = not self._to_check
        self._to_check.update(dict.fromkeys(room_ids))
        if was_idle:
            self._check_some()

    def _check_some(self) -> None:
        for _ in range(min(len(self._to_check), _CHECKS_AT_ONCE)):
            if room := self.rooms.get(self._to_check.popitem()[0]):
                self._check(room)
        if self._to_check:
            asyncio.get_running_loop().call_soon(self._check_some)

    def _check(self, room: WatchedRoom) -> None:
        if room.timer:
            room.timer.cancel()
            room.timer = None
        node, room_id, now = self._node, room.timers.room_id, self._node.now()
        gateways = node.membership.names(GATEWAY)
        if not gateways:
            room.note_outage()
        present = self._presence.present(room_id, room.partition)
        # Whatever ends one of these waits leads back here.
        if present is None or not gateways or not node.membership.owner(ENGINE, room_id):
            self._window.remove(room)
            return

        def probe(gateway: str) -> None:
            if gateway in gateways:
                absent = (at.player_id for at in room.timers.holders if at.player_id not in present)
                node.batcher.to(gateway).probes.add(
                    room_id=room_id, asked_at=now, absent=absent, number=room.timers.number
                )

        if self._unheard:
            room.extend_grace(now)
        room.awaits_until = max(room.awaits_until, self._grace_ends_at)
        room.awaits_all = self._has_silent_gateway and now < self._grace_ends_at
        event = room.next_event(now, present, gateways + self._unheard, probe)
        if event is None:
            self._window.remove(room)
            wait_s = _until_due(room, now)
        else:
            # The engine has answered this very event, and has not acted on it.
            wait_s = room.event_at + _REPEAT_S - now if event == room.event else 0
            if wait_s <= 0:
                room.event, room.event_at = event, now
                self._window.add(room, room_id)
                return
        room.timer = asyncio.get_running_loop().call_later(
            wait_s + _TIMER_SLACK_S, self._check, room
        )

    def _forget(self, room_id: str) -> None:
        if room := self.rooms.pop(room_id, None):
            self._window.remove(room)
            if room.timer:
                room.timer.cancel()


def _until_due(room: WatchedRoom, now: float) -> float:
    """What is overdue is waiting for a probe's ack, and is probed less and less often."""
    due_at = room.due_at() or now
    wait_s = (
        due_at - now if due_at > now else min(max(_REPEAT_S, (now - due_at) / 4), _LONGEST_REPEAT_S)
    )
    grace_ends_at = room.grace_ends_at()
    return wait_s if grace_ends_at is None else min(wait_s, grace_ends_at - now)


def _write_event(room: WatchedRoom, batch: Batch) -> None:
    if room.event:
        metrics.TIMER_EVENTS.inc()
        batch.timer_events.append(room.event)
