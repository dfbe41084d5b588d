"""Watches the headers of its share of the rooms, and ticks until each is as it should be.

Nobody may lose a turn or a seat to our own outage. So before the clock lets a deadline or a hold
end, it probes the player's gateway (every gateway, for a player who is not connected) and waits
for the echo. A gateway that has died never echoes; when it lapses, its rooms are recovered.
"""

import asyncio
from dataclasses import dataclass, field

from prometheus_client import Counter

from roundtrip.clock.judgement import judge, next_due_ms
from roundtrip.clock.presence import Reports
from roundtrip.mesh.node import Listener, Node
from roundtrip.mesh.roster import ENGINE, GATEWAY, Peer
from roundtrip.v1.mesh_pb2 import Parcel
from roundtrip.v1.room_pb2 import Header, Tick
from roundtrip.v1.table_pb2 import PHASE_PAUSED, PHASE_RUNNING

TICKS = Counter("roundtrip_ticks", "Ticks sent to the engine, repeats included.")

_REPEAT_S = 0.4
_TIMER_SLACK_S = 0.001


@dataclass(slots=True)
class _Watched:
    header: Header
    received_at: float
    timer: asyncio.TimerHandle | None = None
    outage_epoch: int | None = None
    """Set while the room needs a recovery later than this epoch."""
    was_blind: bool = False
    """Since it was last judged, word of a player's return may have gone missing."""
    echoes: dict[str, float] = field(default_factory=dict)
    """For each gateway, when the latest probe that it echoed was sent."""


class Clock(Listener):
    def __init__(self, node: Node, time_scale: float) -> None:
        self.rooms: dict[str, _Watched] = {}
        self._node = node
        self._ms_per_s = 1000 * time_scale
        self._reports = Reports(node.roster)
        self._had_gateways = False

    def receive(self, parcel: Parcel) -> None:
        sender = parcel.sender
        touched: dict[str, None] = {}
        for header in parcel.headers:
            if self._node.roster.owner(ENGINE, header.room_id) == sender:
                self._take_header(header)
                touched[header.room_id] = None
        for report in parcel.presence:
            self._reports.take(sender, report)
            room_ids = self.rooms if report.whole_among else (at.room_id for at in report.rooms)
            touched |= dict.fromkeys(room_ids)
        for echo in parcel.echoes:
            if room := self.rooms.get(echo.room_id):
                room.echoes[sender] = echo.asked_at
                touched[echo.room_id] = None
        for room_id in touched:
            if room := self.rooms.get(room_id):
                self._examine(room)

    def restate(self, service: str) -> None:
        if service != GATEWAY:
            return
        self._reports.review()
        has_gateways = bool(self._reports.gateways)
        for room in list(self.rooms.values()):
            room.was_blind = True
            if has_gateways and not self._had_gateways:
                room.outage_epoch = room.header.epoch
            self._examine(room)
        self._had_gateways = has_gateways

    def missed(self, peer: Peer) -> None:
        self._reports.doubt(peer.name)
        for room in self.rooms.values() if peer.service == GATEWAY else ():
            room.was_blind = True

    def lapsed(self, peer: Peer) -> None:
        if peer.service != GATEWAY:
            return
        players = self._reports.forget(peer.name)
        for room_id, room in self.rooms.items():
            room.echoes.pop(peer.name, None)
            seated = (holder.player_id for holder in room.header.holders)
            if players is None or any(each in players.get(room_id, ()) for each in seated):
                room.outage_epoch = room.header.epoch

    def reshare(self) -> None:
        if not self._node.serving:
            self._reports = Reports(self._node.roster)
        self._reports.doubt(*self._reports.gateways)
        for room_id in [each for each in self.rooms if not self._node.owns(each)]:
            self._forget(room_id)

    def _take_header(self, received: Header) -> None:
        room_id = received.room_id
        if received.phase not in (PHASE_RUNNING, PHASE_PAUSED) or not self._node.owns(room_id):
            self._forget(room_id)
            return
        # A copy, or the header would keep its whole parcel in memory.
        header = Header()
        header.CopyFrom(received)
        if room := self.rooms.get(room_id):
            room.header, room.received_at = header, self._node.now()
        else:
            room = self.rooms[room_id] = _Watched(header, self._node.now())
            # Unless the room is new, nobody has been watching it.
            if header.number > 1 or (next_due_ms(header) or 0) <= 0:
                room.outage_epoch = header.epoch
        if room.outage_epoch is not None and header.recovered_epoch > room.outage_epoch:
            room.outage_epoch = None

    def _examine(self, room: _Watched) -> None:
        if room.timer:
            room.timer.cancel()
            room.timer = None
        header = room.header
        # Whatever ends either wait leads back here.
        if not self._reports.is_complete or not self._node.roster.owner(ENGINE, header.room_id):
            return
        age_ms = (self._node.now() - room.received_at) * self._ms_per_s
        tick = self._judge(room, age_ms)
        if tick:
            TICKS.inc()
            self._node.to_owner(ENGINE, header.room_id).ticks.append(tick)
        due_ms = next_due_ms(header)
        if due_ms is None or due_ms <= age_ms:
            wait_s = _REPEAT_S
        else:
            wait_s = (due_ms - age_ms) / self._ms_per_s + _TIMER_SLACK_S
        wait_s = min(wait_s, _REPEAT_S) if tick else wait_s
        room.timer = asyncio.get_running_loop().call_later(wait_s, self._examine, room)

    def _judge(self, room: _Watched, age_ms: float) -> Tick | None:
        header = room.header
        present = self._reports.present(header.room_id)
        if room.was_blind:
            room.was_blind = False
            # Nobody knows how long such a player has been waiting. Before the first has come,
            # though, no time has passed.
            has_returned = (not at.connected and at.player_id in present for at in header.holders)
            if header.number > 1 and any(has_returned):
                room.outage_epoch = header.epoch
        if room.outage_epoch is not None:
            connected = [each.seat for each in header.holders if each.player_id in present]
            return Tick(
                room_id=header.room_id, epoch=header.epoch, connected=connected, recover=True
            )

        def vouch(player_id: str | None, due_ms: float) -> bool:
            if player_id is None:
                return True
            due_at = room.received_at + due_ms / self._ms_per_s
            gateways = present.get(player_id) or self._reports.gateways
            silent = [each for each in gateways if room.echoes.get(each, due_at - 1) < due_at]
            if gateways and not silent:
                return True
            for gateway in silent:
                probes = self._node.post.to(gateway).probes
                probes.add(room_id=header.room_id, asked_at=self._node.now())
            return False

        return judge(header, age_ms, present, vouch)

    def _forget(self, room_id: str) -> None:
        room = self.rooms.pop(room_id, None)
        if room and room.timer:
            room.timer.cancel()
