"""The clock: sends the engine a TimerEvent when a deadline passes or a player connects or drops.

It keeps the RoomTimers of the rooms that it owns, and repeats an event until they show its effect.

Nobody may lose a turn or a seat to our own outage. So before the clock lets a deadline or a hold
end, it probes the player's gateway (every gateway, for a player who is not connected) and waits
for the ack. A dead gateway never acknowledges, and once it is found down its rooms are recovered.
"""

import asyncio
from dataclasses import dataclass, field

from prometheus_client import Counter

from roundtrip.clock.presence import PresenceIndex
from roundtrip.clock.reconcile import next_due_ms, reconcile
from roundtrip.mesh.membership import ENGINE, GATEWAY, Peer
from roundtrip.mesh.node import Listener, Node
from roundtrip.v1.mesh_pb2 import Batch
from roundtrip.v1.room_pb2 import RoomTimers, TimerEvent
from roundtrip.v1.table_pb2 import PHASE_PAUSED, PHASE_RUNNING

TIMER_EVENTS = Counter("roundtrip_ticks", "Timer events sent to the engine, repeats included.")

_REPEAT_S = 0.4
_TIMER_SLACK_S = 0.001


@dataclass(slots=True)
class _WatchedRoom:
    timers: RoomTimers
    received_at: float
    timer: asyncio.TimerHandle | None = None
    outage_epoch: int | None = None
    """Set while the room needs a recovery later than this epoch."""
    missed_presence: bool = False
    """Since its last check, the report of a player's return may have been lost."""
    probe_acks: dict[str, float] = field(default_factory=dict)
    """For each gateway, when the latest probe that it acknowledged was sent."""


class Clock(Listener):
    def __init__(self, node: Node, time_scale: float) -> None:
        self.rooms: dict[str, _WatchedRoom] = {}
        self._node = node
        self._ms_per_s = 1000 * time_scale
        self._presence = PresenceIndex(node.membership)
        self._had_gateways = False

    def receive(self, batch: Batch) -> None:
        sender = batch.sender
        touched: dict[str, None] = {}
        for timers in batch.timers:
            if self._node.membership.owner(ENGINE, timers.room_id) == sender:
                self._update_timers(timers)
                touched[timers.room_id] = None
        for report in batch.presence:
            self._presence.update(sender, report)
            room_ids = self.rooms if report.full_among else (at.room_id for at in report.rooms)
            touched |= dict.fromkeys(room_ids)
        for ack in batch.probe_acks:
            if room := self.rooms.get(ack.room_id):
                room.probe_acks[sender] = ack.asked_at
                touched[ack.room_id] = None
        for room_id in touched:
            if room := self.rooms.get(room_id):
                self._check(room)

    def resync(self, service: str) -> None:
        if service != GATEWAY:
            return
        self._presence.refresh()
        has_gateways = bool(self._presence.gateways)
        for room in list(self.rooms.values()):
            room.missed_presence = True
            if has_gateways and not self._had_gateways:
                room.outage_epoch = room.timers.epoch
            self._check(room)
        self._had_gateways = has_gateways

    def on_gap(self, peer: Peer) -> None:
        self._presence.invalidate(peer.name)
        for room in self.rooms.values() if peer.service == GATEWAY else ():
            room.missed_presence = True

    def on_peer_down(self, peer: Peer) -> None:
        if peer.service != GATEWAY:
            return
        players = self._presence.forget(peer.name)
        for room_id, room in self.rooms.items():
            room.probe_acks.pop(peer.name, None)
            seated = (holder.player_id for holder in room.timers.holders)
            if players is None or any(each in players.get(room_id, ()) for each in seated):
                room.outage_epoch = room.timers.epoch

    def on_rebalance(self) -> None:
        if not self._node.serving:
            self._presence = PresenceIndex(self._node.membership)
        self._presence.invalidate(*self._presence.gateways)
        for room_id in [each for each in self.rooms if not self._node.owns(each)]:
            self._forget(room_id)

    def _update_timers(self, received: RoomTimers) -> None:
        room_id = received.room_id
        if received.phase not in (PHASE_RUNNING, PHASE_PAUSED) or not self._node.owns(room_id):
            self._forget(room_id)
            return
        # A copy, or the timers would keep their whole batch in memory.
        timers = RoomTimers()
        timers.CopyFrom(received)
        if room := self.rooms.get(room_id):
            room.timers, room.received_at = timers, self._node.now()
        else:
            room = self.rooms[room_id] = _WatchedRoom(timers, self._node.now())
            # Unless the room is new, nobody has been watching it.
            if timers.number > 1 or (next_due_ms(timers) or 0) <= 0:
                room.outage_epoch = timers.epoch
        if room.outage_epoch is not None and timers.recovered_epoch > room.outage_epoch:
            room.outage_epoch = None

    def _check(self, room: _WatchedRoom) -> None:
        if room.timer:
            room.timer.cancel()
            room.timer = None
        timers = room.timers
        # Whatever ends either wait leads back here.
        has_engine = self._node.membership.owner(ENGINE, timers.room_id)
        if not (self._presence.is_complete and has_engine):
            return
        age_ms = (self._node.now() - room.received_at) * self._ms_per_s
        event = self._reconcile(room, age_ms)
        if event:
            TIMER_EVENTS.inc()
            self._node.to_owner(ENGINE, timers.room_id).timer_events.append(event)
        due_ms = next_due_ms(timers)
        if due_ms is None or due_ms <= age_ms:
            wait_s = _REPEAT_S
        else:
            wait_s = (due_ms - age_ms) / self._ms_per_s + _TIMER_SLACK_S
        wait_s = min(wait_s, _REPEAT_S) if event else wait_s
        room.timer = asyncio.get_running_loop().call_later(wait_s, self._check, room)

    def _reconcile(self, room: _WatchedRoom, age_ms: float) -> TimerEvent | None:
        timers = room.timers
        present = self._presence.present(timers.room_id)
        if room.missed_presence:
            room.missed_presence = False
            # Nobody knows how long such a player has been waiting. Before the first has come,
            # though, no time has passed.
            has_returned = (not at.connected and at.player_id in present for at in timers.holders)
            if timers.number > 1 and any(has_returned):
                room.outage_epoch = timers.epoch
        if room.outage_epoch is not None:
            connected = [each.seat for each in timers.holders if each.player_id in present]
            return TimerEvent(
                room_id=timers.room_id, epoch=timers.epoch, connected=connected, recover=True
            )

        def is_reachable(player_id: str | None, due_ms: float) -> bool:
            if player_id is None:
                return True
            due_at = room.received_at + due_ms / self._ms_per_s
            gateways = present.get(player_id) or self._presence.gateways
            silent = [each for each in gateways if room.probe_acks.get(each, due_at - 1) < due_at]
            if gateways and not silent:
                return True
            for gateway in silent:
                probes = self._node.batcher.to(gateway).probes
                probes.add(room_id=timers.room_id, asked_at=self._node.now())
            return False

        return reconcile(timers, age_ms, present, is_reachable)

    def _forget(self, room_id: str) -> None:
        room = self.rooms.pop(room_id, None)
        if room and room.timer:
            room.timer.cancel()
