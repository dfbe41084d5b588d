"""Which replicas are serving, and which of them owns a room.

A room hashes to a partition, and a partition belongs to the replica that scores highest for it
(rendezvous hashing). So replicas that receive the same heartbeats agree on every owner, and one
that joins or leaves moves only its own share. Replicas that disagree can both take a room for
theirs. That costs only time, because the store's fence admits one writer.
"""

import hashlib
import zlib
from dataclasses import dataclass

GATEWAY = "gateway"
MATCHMAKING = "matchmaking"
ENGINE = "engine"
CLOCK = "clock"
BOTS = "bots"
SERVICES = (GATEWAY, MATCHMAKING, ENGINE, CLOCK, BOTS)


@dataclass(slots=True)
class Peer:
    name: str
    service: str
    address: str
    incarnation: int = 0
    resync_generation: int = 0
    heartbeat: int = 0
    heard_at: float = 0


class Membership:
    def __init__(self, partitions: int) -> None:
        self.partitions = partitions
        self.peers: dict[str, Peer] = {}
        self._owners: dict[str, list[str]] = {}

    def add(self, peer: Peer) -> None:
        self.peers[peer.name] = peer
        self._assign_partitions(peer.service)

    def remove(self, peer: Peer) -> None:
        del self.peers[peer.name]
        self._assign_partitions(peer.service)

    def names(self, service: str) -> list[str]:
        return sorted(peer.name for peer in self.peers.values() if peer.service == service)

    def owner(self, service: str, key: str) -> str | None:
        """The replica of a service that owns a room, or any other key."""
        owners = self._owners.get(service)
        return owners[zlib.crc32(key.encode()) % self.partitions] if owners else None

    def partitions_of(self, name: str, service: str) -> int:
        """How many partitions a replica owns."""
        return self._owners.get(service, []).count(name)

    def _assign_partitions(self, service: str) -> None:
        names = self.names(service)
        partitions = range(self.partitions) if names else ()
        self._owners[service] = [_highest(names, partition) for partition in partitions]


def _highest(names: list[str], partition: int) -> str:
    return max(names, key=lambda name: hashlib.blake2s(f"{partition}/{name}".encode()).digest())
