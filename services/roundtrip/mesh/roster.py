"""Which replicas are serving, and which of them owns a room.

A room hashes to a partition, and a partition belongs to the replica that scores highest for it
(rendezvous hashing). So replicas that hear the same beats agree on every owner without a word, and
one that comes or goes moves only its own share. Replicas that hear different beats can both take a
room for theirs. That costs time and nothing else, because the store's fence admits one writer.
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
    life: int = 0
    asks: int = 0
    beat: int = 0
    heard_at: float = 0


class Roster:
    def __init__(self, partitions: int) -> None:
        self.partitions = partitions
        self.peers: dict[str, Peer] = {}
        self._owners: dict[str, list[str]] = {}

    def add(self, peer: Peer) -> None:
        self.peers[peer.name] = peer
        self._share_out(peer.service)

    def remove(self, peer: Peer) -> None:
        del self.peers[peer.name]
        self._share_out(peer.service)

    def names(self, service: str) -> list[str]:
        return sorted(peer.name for peer in self.peers.values() if peer.service == service)

    def owner(self, service: str, key: str) -> str | None:
        """The replica of a service that looks after a room, or after any other key."""
        owners = self._owners.get(service)
        return owners[zlib.crc32(key.encode()) % self.partitions] if owners else None

    def share(self, name: str, service: str) -> int:
        """How many partitions a replica owns."""
        return self._owners.get(service, []).count(name)

    def _share_out(self, service: str) -> None:
        names = self.names(service)
        partitions = range(self.partitions) if names else ()
        self._owners[service] = [_highest(names, partition) for partition in partitions]


def _highest(names: list[str], partition: int) -> str:
    return max(names, key=lambda name: hashlib.blake2s(f"{partition}/{name}".encode()).digest())
