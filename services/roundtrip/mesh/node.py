"""One replica's membership of the cluster: heartbeats and failure detection.

Every replica sends a heartbeat twice a second, and receives all of them, its own included. A peer
that is silent for PEER_TIMEOUT_S is down. A replica that stops receiving its own heartbeats is cut
off from NATS: it gives up its rooms, listens, and rejoins. So does one that learns that a peer took
its rooms while it was silent.

Being slow is not being dead. Silence is measured in uptime, which leaves out the time for which
this replica's own event loop was blocked: it could not have heard anybody then.
"""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from typing import Protocol

import structlog
from prometheus_client import Counter, Gauge, Histogram

from roundtrip.mesh.batcher import Arrival, Batcher
from roundtrip.mesh.membership import GATEWAY, Membership, Moves, Peer
from roundtrip.mesh.resync import Resync
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.metrics import LATENCY_BUCKETS
from roundtrip.runtime.outbox import Outbox
from roundtrip.runtime.settings import Settings
from roundtrip.v1.mesh_pb2 import Batch, Heartbeat

log = structlog.get_logger()

HEARTBEAT_S = 0.5
PEER_TIMEOUT_S = 3.0
GRACE_S = 30.0
"""How long a lost gateway's clients have to find another, or a crowd to get back in."""
_CUT_OFF_S = 2.0
"""Shorter than the peer timeout, so that a replica gives up its rooms before another takes them."""
_PROTOCOL = 1
_TIMEOUTS_REMEMBERED = 8
_EARLY_S = 0.01
"""A timer may fire this much before its time."""
_LISTEN_S = 0.6
"""Long enough to have heard every other replica before taking a share."""

PARTITIONS_OWNED = Gauge("roundtrip_partitions_owned", "Partitions that this replica owns.")
PARTITIONS = Gauge("roundtrip_partitions", "Partitions that each service shares out.")
GAPS = Counter("roundtrip_parcel_gaps", "Times that a batch from another replica went missing.")
LOOP_LAG = Histogram(
    "roundtrip_loop_lag_seconds",
    "How late this replica woke for a heartbeat. All its other work waits as long.",
    buckets=LATENCY_BUCKETS,
)


class MeshTransport(Protocol):
    """Carries bytes between replicas, if it can."""

    def broadcast(self, heartbeat: bytes) -> None: ...

    def send(self, receiver: str, batch: bytes) -> None: ...


class Listener:
    """A service's logic, as its node sees it."""

    def receive(self, batch: Batch) -> None:
        """A batch has come from a serving replica."""

    def resync(self, peer: Peer, partitions: set[int]) -> None:
        """Sends the peer this replica's state for the rooms in these of the peer's partitions."""

    def on_gap(self, peer: Peer) -> None:
        """A batch from that replica was lost. It is being asked for a resync."""

    def on_peer_down(self, peer: Peer) -> None:
        """That replica has stopped serving."""

    def on_rebalance(self) -> None:
        """What this replica owns may have changed. While it is not serving it owns nothing."""

    def on_heartbeat(self) -> None:
        """Called twice a second while serving."""

    def on_cut_off(self) -> None:
        """Called several times a second while not serving."""


class Node:
    def __init__(
        self, me: Peer, transport: MeshTransport, now: Callable[[], float], settings: Settings
    ) -> None:
        self.name = me.name
        self.now = now
        self.membership = Membership(settings.partitions)
        self.batcher = Batcher(me.name, transport.send, now, settings.batch_window_ms / 1000)
        self.outbox = Outbox()
        self.listener = Listener()
        self.serving = False
        self.has_left = False
        self.lag_s = 0.0
        """How late the event loop ran the last heartbeat."""
        self._me = me
        me.protocol = _PROTOCOL
        self._resync = Resync(me, self.membership, self.batcher, self._resend, self._ask_everybody)
        self._timer_due_at = math.inf
        self._blocked_s = 0.0
        self._timed_out: deque[str] = deque(maxlen=_TIMEOUTS_REMEMBERED)
        self._transport = transport
        self._listening_since: float | None = None
        self._has_served = False
        self._mismatch: Heartbeat | None = None
        PARTITIONS.set(settings.partitions)

    def uptime(self) -> float:
        """A clock that stands still while the event loop is blocked."""
        return min(self.now(), self._timer_due_at) - self._blocked_s

    def owns(self, key: str) -> bool:
        return self.serving and self.membership.owner(self._me.service, key) == self.name

    def is_heard_by_all(self, service: str) -> bool:
        """For a service whose replicas send a batch at every heartbeat to each that they hear."""
        peers = (self.membership.peers[name] for name in self.membership.names(service))
        return all(at.heard_at - at.batch_at <= PEER_TIMEOUT_S for at in peers if at.protocol)

    def to_owner(self, service: str, key: str) -> Batch:
        """The batch for a room's owner in a service; with no owner, one that goes nowhere."""
        owner = self.membership.owner(service, key)
        return self.batcher.to(owner) if owner and self.serving else Batch()

    async def run(self) -> None:
        """Runs until cancelled. Raises CannotRun if its partition count differs from the peers'."""
        while True:
            self._on_timer()
            pause_s = self._until_next_heartbeat() if self.serving else _LISTEN_S / 4
            self._timer_due_at = self.now() + pause_s
            await asyncio.sleep(pause_s)
            self.lag_s = max(0, self.now() - self._timer_due_at)
            self._blocked_s, self._timer_due_at = self._blocked_s + self.lag_s, math.inf
            LOOP_LAG.observe(self.lag_s)

    def leave(self) -> None:
        """Sends what is pending and hands this replica's share to the others, for good."""
        self.batcher.flush()
        self.has_left = True
        if not self.serving:
            self.listener.on_rebalance()
        self._stop_serving()
        self._send_heartbeat()

    def on_heartbeat_message(self, data: bytes) -> None:
        heartbeat = Heartbeat.FromString(data)
        if heartbeat.replica == self.name:
            self._me.heard_at = self.uptime()
            if self._listening_since is None:
                self._listening_since = self.uptime()
        elif heartbeat.partitions == self.membership.partitions:
            self._on_peer_heartbeat(heartbeat)
        else:
            self._mismatch = heartbeat

    def on_batch_message(self, data: bytes) -> None:
        batch = Batch.FromString(data)
        peer = self.membership.peers.get(batch.sender)
        if peer is None or not self.serving:
            return
        peer.batch_at = self.uptime()
        arrival = self.batcher.check_sequence(batch)
        if arrival is Arrival.OVERTAKEN:
            return
        if arrival is Arrival.AFTER_GAP:
            GAPS.inc()
            self.listener.on_gap(peer)
            self._resync.on_gap(peer)
        elif batch.resync_partitions:
            self._resync.on_request(peer, batch.resync_partitions)
        self.listener.receive(batch)

    def _on_timer(self) -> None:
        now = self.uptime()
        if self._listening_since is not None and now - self._me.heard_at > _CUT_OFF_S:
            self._rejoin()
        for peer in list(self.membership.peers.values()):
            if peer is not self._me and now - peer.heard_at > PEER_TIMEOUT_S:
                if self.serving and peer.service == self._me.service != GATEWAY:
                    self._timed_out.append(_identity(peer))
                self._drop(peer)
        if self.serving:
            self.batcher.send_keepalives(self.membership.peers)
            self.listener.on_heartbeat()
        elif not self.has_left and self._listened_enough(now):
            self._start_serving()
        else:
            self.listener.on_cut_off()
        self._send_heartbeat()

    def _until_next_heartbeat(self) -> float:
        """Replicas on one machine send heartbeats together, so each wakes once for all of them."""
        return HEARTBEAT_S + _EARLY_S - (self.now() + _EARLY_S) % HEARTBEAT_S

    def _listened_enough(self, now: float) -> bool:
        return self._listening_since is not None and now - self._listening_since >= _LISTEN_S

    def _on_peer_heartbeat(self, heartbeat: Heartbeat) -> None:
        peer = self.membership.peers.get(heartbeat.replica)
        if peer and heartbeat.number <= peer.heartbeat:
            return
        if peer and (heartbeat.incarnation != peer.incarnation or not heartbeat.serving):
            peer.has_left = heartbeat.incarnation == peer.incarnation
            self._drop(peer)
            peer = None
        if not heartbeat.serving:
            return
        if heartbeat.timed_out and self.serving and _identity(self._me) in heartbeat.timed_out:
            self._rejoin()  # What it has in memory may be out of date.
        is_new = peer is None
        if peer is None:
            peer = Peer(heartbeat.replica, heartbeat.service, heartbeat.address, heartbeat.protocol)
            peer.incarnation, peer.batch_at = heartbeat.incarnation, self.uptime()
        wants_resync = not peer.protocol and heartbeat.resync_generation != peer.resync_generation
        peer.resync_generation, peer.gateways = heartbeat.resync_generation, heartbeat.gateways
        peer.heartbeat, peer.heard_at = heartbeat.number, self.uptime()
        if is_new:
            self._on_membership_change(peer, self.membership.add(peer))
        elif wants_resync and self.serving:
            self._resync.on_request(peer, range(self.membership.partitions))

    def _drop(self, peer: Peer) -> None:
        moves = self.membership.remove(peer)
        self.batcher.forget(peer.name)
        if self.serving:
            log.info("replica has gone", replica=peer.name)
            self.listener.on_peer_down(peer)
        self._on_membership_change(peer, moves)

    def _on_membership_change(self, peer: Peer, moves: Moves) -> None:
        if self.serving:
            if peer.service == self._me.service:
                self._rebalance()
            self._resync.on_membership_change(peer, moves)

    def _start_serving(self) -> None:
        # One that has served, or that agrees with a serving replica, is not the one at fault.
        if self._mismatch and not self._has_served and not self.membership.peers:
            raise CannotRun(
                f"This replica has {self.membership.partitions} partitions, but "
                f"{self._mismatch.replica} has {self._mismatch.partitions}."
            )
        self.serving = self._has_served = True
        self.membership.add(self._me)
        for peer in self.membership.peers.values():
            peer.batch_at = self.uptime()
        self._send_heartbeat()
        self._rebalance()
        self._resync.on_start()

    def _stop_serving(self) -> None:
        if self.serving:
            self.serving = False
            self.membership.remove(self._me)
            self._resync.on_stop()
            self._rebalance()
            for name in self.membership.peers:
                self.batcher.forget(name)

    def _rejoin(self) -> None:
        log.warning("cut off from the other replicas")
        self._listening_since = None
        self._me.incarnation += 1
        self._stop_serving()

    def _rebalance(self) -> None:
        PARTITIONS_OWNED.set(len(self.membership.owned_by(self._me)))
        self.listener.on_rebalance()

    def _resend(self, peer: Peer, partitions: set[int]) -> None:
        self.listener.resync(peer, partitions)

    def _ask_everybody(self) -> None:
        self._me.resync_generation += 1
        self._send_heartbeat()

    def _send_heartbeat(self) -> None:
        me = self._me
        me.heartbeat += 1
        heartbeat = Heartbeat(
            replica=me.name,
            service=me.service,
            address=me.address,
            number=me.heartbeat,
            serving=self.serving,
            incarnation=me.incarnation,
            resync_generation=me.resync_generation,
            partitions=self.membership.partitions,
            protocol=me.protocol,
            timed_out=self._timed_out,
            gateways=self.membership.names(GATEWAY),
        )
        self._transport.broadcast(heartbeat.SerializeToString())


def _identity(peer: Peer) -> str:
    return f"{peer.name}/{peer.incarnation}"
