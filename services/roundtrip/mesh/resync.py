"""Resync: sending state again to a peer that may lack it, for no more rooms than that.

Batches arrive at most once, and nothing is acknowledged. State is sent again in two cases:

- A batch was lost. The two replicas resend what they have for each other. Both do, because the
  lost batch may itself have been a request.
- A partition has moved. Its state goes to the new owner, who also asks for it. Replicas learn of a
  change at slightly different times, so whichever learns last makes the exchange that counts.

A peer of protocol 0 can only be asked in the heartbeat, which asks all such peers for everything.
"""

import asyncio
from collections.abc import Callable, Iterable

from prometheus_client import Counter

from roundtrip.mesh.batcher import Batcher
from roundtrip.mesh.membership import BOTS, CLOCK, ENGINE, GATEWAY, Membership, Moves, Peer

RESYNCS = Counter("roundtrip_resyncs", "Times that state was sent again to another replica.")

_SOURCES = {ENGINE: GATEWAY, CLOCK: ENGINE, BOTS: ENGINE}
"""The services that keep state only for the rooms they own, and whom they get it from."""
_COALESCE_S = 0.25


class Resync:
    def __init__(
        self,
        me: Peer,
        membership: Membership,
        batcher: Batcher,
        resend: Callable[[Peer, set[int]], None],
        ask_in_heartbeat: Callable[[], None],
    ) -> None:
        self._me = me
        self._membership = membership
        self._batcher = batcher
        self._resend = resend
        self._ask_in_heartbeat = ask_in_heartbeat
        self._all = range(membership.partitions)
        self._to_send: dict[str, set[int]] = {}
        self._to_ask: dict[str, set[int]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def on_start(self) -> None:
        """This replica has begun to serve. Its peers send their state when they hear of it."""
        for peer in list(self._membership.peers.values()):
            self._send(peer, self._all)

    def on_stop(self) -> None:
        self._to_send.clear()
        self._to_ask.clear()

    def on_gap(self, peer: Peer) -> None:
        self._to_ask[peer.name] = set(self._all)
        self.on_request(peer, self._all)

    def on_request(self, peer: Peer, partitions: Iterable[int]) -> None:
        """Requests that come close together are answered once."""
        self._to_send.setdefault(peer.name, set()).update(partitions)
        if self._timer is None:
            self._flush()

    def on_membership_change(self, peer: Peer, moves: Moves) -> None:
        """The peer has joined or left."""
        peers, me = self._membership.peers, self._me
        for each in [each for each in peers.values() if each.service == peer.service]:
            if each is peer or not each.protocol:
                self._send(each, self._all)
            elif each.name in moves and each.service in _SOURCES:
                self._send(each, moves[each.name])
        source = _SOURCES.get(me.service, "")
        if peer.service == me.service and me.name in moves:
            for name in self._membership.names(source):
                self._ask(peers[name], moves[me.name])
        elif peer.service == source == ENGINE:
            for name, partitions in moves.items():
                self._ask(peers[name], partitions & self._membership.owned_by(me))
        if not all(each.protocol for each in peers.values()):
            self._ask_in_heartbeat()

    def _flush(self) -> None:
        peers, self._timer = self._membership.peers, None
        to_send, to_ask, self._to_send, self._to_ask = self._to_send, self._to_ask, {}, {}
        for exchange, wanted in ((self._send, to_send), (self._ask, to_ask)):
            for name in filter(peers.__contains__, wanted):
                exchange(peers[name], wanted[name])
        if to_send:
            self._timer = asyncio.get_running_loop().call_later(_COALESCE_S, self._flush)

    def _send(self, peer: Peer, partitions: Iterable[int]) -> None:
        if peer.service != self._me.service:
            RESYNCS.inc()
            self._resend(peer, self._membership.owned_by(peer).intersection(partitions))

    def _ask(self, peer: Peer, partitions: set[int]) -> None:
        if not peer.protocol:
            self._ask_in_heartbeat()
        elif partitions:
            self._batcher.to(peer.name).resync_partitions.extend(sorted(partitions))
