"""Which replicas are serving, and which of them owns a room.

A room hashes to a partition, and a partition belongs to the replica that scores highest for it
(rendezvous hashing). So replicas that receive the same heartbeats agree on every owner, and one
that joins or leaves moves only its own share. Replicas that disagree can both take a room for
theirs. That costs only time, because the store's fence admits one writer.
"""

import functools
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

GATEWAY = "gateway"
MATCHMAKING = "matchmaking"
ENGINE = "engine"
CLOCK = "clock"
BOTS = "bots"
SERVICES = (GATEWAY, MATCHMAKING, ENGINE, CLOCK, BOTS)
"""Those that play needs."""
ADMIN = "admin"
"""It sends no heartbeats, so it is nobody's peer."""


Moves = dict[str, set[int]]
"""The partitions that a change of membership has moved, by their new owner."""


@dataclass(slots=True)
class Peer:
    name: str
    service: str
    address: str
    protocol: int = 0
    incarnation: int = 0
    resync_generation: int = 0
    heartbeat: int = 0
    heard_at: float = 0
    batch_at: float = 0
    """When its latest batch came, or else its first heartbeat."""
    gateways: Sequence[str] = ()
    """Those that it hears."""
    has_left: bool = False
    """It said that it was stopping, as opposed to going silent."""


class Membership:
    def __init__(self, partitions: int) -> None:
        self.partitions = partitions
        self.peers: dict[str, Peer] = {}
        self._names: dict[str, list[str]] = {}
        self._owners: dict[str, list[str]] = {}

    def add(self, peer: Peer) -> Moves:
        self.peers[peer.name] = peer
        return self._assign_partitions(peer.service)

    def remove(self, peer: Peer) -> Moves:
        del self.peers[peer.name]
        return self._assign_partitions(peer.service)

    def names(self, service: str) -> list[str]:
        """Sorted. The caller must not change the list."""
        return self._names.get(service, [])

    def unheard_gateways(self) -> list[str]:
        """Those that some peer hears and this replica does not."""
        heard = {name for peer in self.peers.values() for name in peer.gateways}
        return sorted(heard.difference(self.peers))

    def partition_of(self, key: str) -> int:
        return zlib.crc32(key.encode()) % self.partitions

    def owner(self, service: str, key: str) -> str | None:
        """The replica of a service that owns a room, or any other key."""
        owners = self._owners.get(service)
        return owners[zlib.crc32(key.encode()) % self.partitions] if owners else None

    def owned_by(self, peer: Peer) -> set[int]:
        owners = self._owners.get(peer.service, ())
        return {partition for partition, owner in enumerate(owners) if owner == peer.name}

    def _assign_partitions(self, service: str) -> Moves:
        names = sorted(peer.name for peer in self.peers.values() if peer.service == service)
        before = self._owners.get(service)
        self._names[service] = names
        self._owners[service] = owners = _owners(tuple(names), self.partitions)
        moves: Moves = {}
        for partition, owner in enumerate(owners):
            if not before or before[partition] != owner:
                moves.setdefault(owner, set()).add(partition)
        return moves


@functools.lru_cache(maxsize=64)
def _owners(names: tuple[str, ...], partitions: int) -> list[str]:
    scores = (_scores(name, partitions) for name in names)
    return [names[row.index(max(row))] for row in zip(*scores, strict=True)]


@functools.lru_cache(maxsize=256)
def _scores(name: str, partitions: int) -> list[bytes]:
    return [hashlib.blake2s(f"{each}/{name}".encode()).digest() for each in range(partitions)]
