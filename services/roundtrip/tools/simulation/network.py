"""What NATS does for the replicas, and what it may do to them."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from roundtrip.mesh.node import Node
from roundtrip.tools.simulation.scheduler import Machine, Scheduler

STORE = "store"
"""The store's name, as an end of a path."""

NATS_NODES = range(3)
CLIENT_LATENCY_S = 0.015

Paths = Callable[[str, str], bool]
"""Whether a fault lies between this sender and this receiver."""


@dataclass(frozen=True, eq=False)
class NetworkFault:
    """The chances that a message on some paths is lost, late or doubled."""

    paths: Paths
    lost: float = 0
    late: float = 0
    doubled: float = 0
    latest_s: float = 0


class Network:
    def __init__(
        self, scheduler: Scheduler, random: Random, inspect: Callable[[str, str, bytes], None]
    ) -> None:
        """`inspect` sees each batch as it leaves, with its sender and its receiver."""
        self.faults: list[NetworkFault] = []
        self.latency_s = random.choice((0.0005, 0.002, 0.01))
        self.nats_node_of = {STORE: random.choice(NATS_NODES)}
        """Where each replica is connected, and where the store's leader is."""
        self._scheduler = scheduler
        self._random = random
        self._inspect = inspect
        self._nodes: dict[str, tuple[Machine, Node]] = {}

    def attach(self, machine: Machine, node: Node) -> None:
        self._nodes[machine.name] = machine, node
        self.nats_node_of[machine.name] = self._random.choice(NATS_NODES)

    def detach(self, name: str) -> None:
        self._nodes.pop(name, None)

    def apply(self, fault: NetworkFault, lasts_s: float) -> None:
        self.faults.append(fault)
        self._scheduler.after(lasts_s, self.faults.remove, fault)

    def cut(self, paths: Paths, lasts_s: float) -> None:
        self.apply(NetworkFault(paths, lost=1), lasts_s)

    def route(self, one: int, other: int) -> Paths:
        """Both ways between two NATS nodes. A node forwards nothing for another."""
        ends, node_of = {(one, other), (other, one)}, self.nats_node_of
        return lambda sender, receiver: (node_of[sender], node_of[receiver]) in ends

    def delays(self, sender: str, receiver: str) -> list[float]:
        """One for each copy of a message that will arrive. Late ones are overtaken."""
        delays, random = [self.latency_s], self._random.random
        for fault in self.faults:
            if fault.paths(sender, receiver):
                if fault.lost == 1 or random() < fault.lost:
                    return []
                if random() < fault.late:
                    delays[0] += fault.latest_s * random() ** 2
                if random() < fault.doubled:
                    delays.append(self.latency_s + fault.latest_s * random() ** 2)
        return delays

    def broadcast(self, sender: str, heartbeat: bytes) -> None:
        # Heartbeats are most of a run's cost, so those that are on time share one queue entry.
        on_time = [] if self.faults else list(self._nodes.values())
        for name, (machine, node) in self._nodes.items() if self.faults else ():
            for delay_s in self.delays(sender, name):
                if delay_s == self.latency_s:
                    on_time.append((machine, node))
                else:
                    self._scheduler.after(delay_s, node.on_heartbeat_message, heartbeat, on=machine)
        self._scheduler.after(self.latency_s, _deliver_heartbeat, on_time, heartbeat)

    def send(self, sender: str, receiver: str, batch: bytes) -> None:
        self._inspect(sender, receiver, batch)
        if receiver in self._nodes:
            machine, node = self._nodes[receiver]
            for delay_s in self.delays(sender, receiver):
                self._scheduler.after(delay_s, node.on_batch_message, batch, on=machine)


@dataclass(frozen=True)
class Socket:
    """One replica's MeshTransport."""

    network: Network
    name: str

    def broadcast(self, heartbeat: bytes) -> None:
        self.network.broadcast(self.name, heartbeat)

    def send(self, receiver: str, batch: bytes) -> None:
        self.network.send(self.name, receiver, batch)


def _deliver_heartbeat(receivers: list[tuple[Machine, Node]], heartbeat: bytes) -> None:
    for machine, node in receivers:
        machine.perform(node.on_heartbeat_message, heartbeat)
