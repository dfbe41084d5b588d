"""One replica's place among the others.

Every replica beats twice a second, and hears every beat, its own included. One that is silent for
LAPSE_S has gone. One that stops hearing itself, because NATS is away or because it was frozen, has
been cut off: it gives up all that it had, listens, and joins again.

Parcels arrive at most once, and nothing is acknowledged. In place of that there is one remedy for
every loss. A replica that may have missed something raises the `asks` in its beat, and each of the
others *restates* all that it has to say to that service: its headers, its watches, who is
connected. They do the same whenever the service's replicas change.
"""

import asyncio
from collections.abc import Callable
from typing import Protocol

import structlog
from prometheus_client import Counter, Gauge, Histogram

from roundtrip.mesh.post import Arrival, Post
from roundtrip.mesh.roster import SERVICES, Peer, Roster
from roundtrip.runtime.buckets import LATENCY_BUCKETS
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.v1.mesh_pb2 import Beat, Parcel

log = structlog.get_logger()

BEAT_S = 0.5
LAPSE_S = 3.0
_CUT_OFF_S = 2.0
"""Shorter than a lapse, so that a replica gives up its rooms before another takes them."""
_EARLY_S = 0.01
"""A timer may ring this much before its time."""
_LISTEN_S = 0.6
"""Long enough to have heard every other replica before taking a share."""

PARTITIONS_OWNED = Gauge("roundtrip_partitions_owned", "Partitions that this replica owns.")
PARTITIONS = Gauge("roundtrip_partitions", "Partitions that each service shares out.")
GAPS = Counter("roundtrip_parcel_gaps", "Times that a parcel from another replica went missing.")
LOOP_LAG = Histogram(
    "roundtrip_loop_lag_seconds",
    "How late this replica woke for a beat. All its other work waits as long.",
    buckets=LATENCY_BUCKETS,
)


class Wire(Protocol):
    """Carries bytes between replicas, if it can."""

    def broadcast(self, beat: bytes) -> None: ...

    def send(self, receiver: str, parcel: bytes) -> None: ...


class Listener:
    """A service's logic, as its node sees it."""

    def receive(self, parcel: Parcel) -> None:
        """A parcel has come from a serving replica."""

    def restate(self, service: str) -> None:
        """That service's replicas have changed, or have forgotten: tell them everything."""

    def missed(self, peer: Peer) -> None:
        """Something from that replica went missing. It is being asked to restate."""

    def lapsed(self, peer: Peer) -> None:
        """That replica has stopped serving."""

    def reshare(self) -> None:
        """What this replica owns may have changed. While it is not serving it owns nothing."""

    def beat(self) -> None:
        """Called twice a second while serving."""


class Node:
    def __init__(self, me: Peer, wire: Wire, now: Callable[[], float], settings: Settings) -> None:
        self.name = me.name
        self.now = now
        self.roster = Roster(settings.partitions)
        self.post = Post(me.name, wire.send, now, settings.batch_window_ms / 1000)
        self.listener = Listener()
        self.serving = False
        self._me = me
        self._wire = wire
        self._listening_since: float | None = None
        self._left = False
        self._has_served = False
        self._mismatch: Beat | None = None
        PARTITIONS.set(settings.partitions)

    def owns(self, key: str) -> bool:
        return self.serving and self.roster.owner(self._me.service, key) == self.name

    def to_owner(self, service: str, key: str) -> Parcel:
        """The parcel for a room's owner in a service; with no owner, one that goes nowhere."""
        owner = self.roster.owner(service, key)
        return self.post.to(owner) if owner and self.serving else Parcel()

    async def run(self) -> None:
        """Beats until cancelled. Raises CannotRun if this replica does not fit with the others."""
        while True:
            self._pulse()
            pause_s = self._until_next_beat() if self.serving else _LISTEN_S / 4
            due = self.now() + pause_s
            await asyncio.sleep(pause_s)
            LOOP_LAG.observe(max(0, self.now() - due))

    def leave(self) -> None:
        """Sends what is gathered and hands this replica's share to the others, for good."""
        self.post.flush()
        self._left = True
        self._stop_serving()
        self._announce()

    def hear_beat(self, data: bytes) -> None:
        self._check_cut_off()
        beat = Beat.FromString(data)
        if beat.replica == self.name:
            self._me.heard_at = self.now()
            if self._listening_since is None:
                self._listening_since = self.now()
        elif beat.partitions == self.roster.partitions:
            self._hear_peer(beat)
        else:
            self._mismatch = beat

    def hear_parcel(self, data: bytes) -> None:
        self._check_cut_off()
        parcel = Parcel.FromString(data)
        peer = self.roster.peers.get(parcel.sender)
        if peer is None or not self.serving:
            return
        arrival = self.post.check_in(parcel)
        if arrival is Arrival.AFTER_GAP:
            GAPS.inc()
            self.listener.missed(peer)
            self._ask()
        if arrival is not Arrival.OVERTAKEN:
            self.listener.receive(parcel)

    def _pulse(self) -> None:
        self._check_cut_off()
        now = self.now()
        for peer in list(self.roster.peers.values()):
            if peer is not self._me and now - peer.heard_at > LAPSE_S:
                self._drop(peer)
        self.post.keep_only(self.roster.peers.__contains__)
        if self.serving:
            self.post.confirm()
            self.listener.beat()
        elif not self._left and self._listened_enough(now):
            self._start_serving()
        self._announce()

    def _until_next_beat(self) -> float:
        """Replicas on one machine beat together, so each wakes once for all the beats."""
        return BEAT_S + _EARLY_S - (self.now() + _EARLY_S) % BEAT_S

    def _listened_enough(self, now: float) -> bool:
        return self._listening_since is not None and now - self._listening_since >= _LISTEN_S

    def _hear_peer(self, beat: Beat) -> None:
        peer = self.roster.peers.get(beat.replica)
        if peer and beat.number <= peer.beat:
            return
        if peer and (beat.life != peer.life or not beat.serving):
            self._drop(peer)
            peer = None
        if not beat.serving:
            return
        is_new = peer is None
        peer = peer or Peer(beat.replica, beat.service, beat.address, beat.life, beat.asks)
        asked = beat.asks != peer.asks
        peer.asks, peer.beat, peer.heard_at = beat.asks, beat.number, self.now()
        if is_new:
            self.roster.add(peer)
            self._changed(peer.service)
        elif asked and self.serving:
            self.listener.restate(peer.service)

    def _drop(self, peer: Peer) -> None:
        self.roster.remove(peer)
        if self.serving:
            log.info("replica has gone", replica=peer.name)
            self.listener.lapsed(peer)
        self._changed(peer.service)

    def _changed(self, service: str) -> None:
        if not self.serving:
            return
        if service == self._me.service:
            self._reshare()
        # Parcels from a replica that was not on the roster, or for rooms that were not yet this
        # replica's, have been thrown away.
        self._ask()
        self.listener.restate(service)

    def _start_serving(self) -> None:
        # One that has served, or that agrees with a serving replica, is not the one at fault.
        if self._mismatch and not self._has_served and not self.roster.peers:
            raise CannotRun(
                f"This replica has {self.roster.partitions} partitions, but "
                f"{self._mismatch.replica} has {self._mismatch.partitions}."
            )
        self.serving = self._has_served = True
        self.roster.add(self._me)
        self._announce()
        self._reshare()
        for service in SERVICES:
            self.listener.restate(service)

    def _stop_serving(self) -> None:
        if self.serving:
            self.serving = False
            self.roster.remove(self._me)
            self._reshare()

    def _check_cut_off(self) -> None:
        if self._listening_since is not None and self.now() - self._me.heard_at > _CUT_OFF_S:
            log.warning("cut off from the other replicas")
            self._listening_since = None
            self._me.life += 1
            self._stop_serving()

    def _reshare(self) -> None:
        PARTITIONS_OWNED.set(self.roster.share(self.name, self._me.service))
        self.listener.reshare()

    def _ask(self) -> None:
        self._me.asks += 1
        self._announce()

    def _announce(self) -> None:
        me = self._me
        me.beat += 1
        beat = Beat(
            replica=me.name,
            service=me.service,
            address=me.address,
            number=me.beat,
            serving=self.serving,
            life=me.life,
            asks=me.asks,
            partitions=self.roster.partitions,
        )
        self._wire.broadcast(beat.SerializeToString())
