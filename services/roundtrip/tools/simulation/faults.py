"""The faults that a seed picks. They overlap freely, and all end within `faults_s`."""

from collections import Counter
from collections.abc import Callable
from random import Random

from roundtrip.mesh.membership import ENGINE
from roundtrip.tools.simulation.client import SimulatedClient
from roundtrip.tools.simulation.cluster import SERVICES, Cluster, Replica
from roundtrip.tools.simulation.network import STORE, Network, NetworkFault, Paths
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.tools.simulation.store import SimulatedStore

_LENGTHS_S = ((0.05, 1), (1, 4), (1, 4), (4, 10), (10, 40))
"""Too short to be noticed; about as long as noticing takes; longer than a prompt or a hold."""


class FaultInjector:
    def __init__(
        self,
        scheduler: Scheduler,
        random: Random,
        network: Network,
        store: SimulatedStore,
        cluster: Cluster,
        clients: list[SimulatedClient],
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._scheduler = scheduler
        self._random = random
        self._network = network
        self._store = store
        self._cluster = cluster
        self._clients = clients

    def schedule(self, faults_s: float) -> None:
        random = self._random
        kinds: list[Callable[[float], str]] = [
            self._crash,
            self._crash_many,
            self._stop,
            self._freeze,
            self._cut_off,
            self._partition,
            self._two_owners,
            self._bad_network,
            self._bad_path,
            self._bad_store,
            self._store_outage,
            self._broken_connections,
        ]
        # A few kinds at a time go deeper than all of them thinly.
        kinds = random.sample(kinds, random.randint(2, 6))
        for _ in range(random.randint(3, 9)):
            begins_s = random.uniform(0, faults_s * 0.9)
            lasts_s = min(random.uniform(*random.choice(_LENGTHS_S)), faults_s - begins_s)
            self._scheduler.after(begins_s, self._inject, random.choice(kinds), lasts_s)

    def _inject(self, fault: Callable[[float], str], lasts_s: float) -> None:
        if self._cluster.replicas:
            kind = fault.__name__.strip("_").replace("_", " ")
            self.counts[kind] += 1
            self._scheduler.trace(f"FAULT {kind} for {lasts_s:.2f} s: {fault(lasts_s)}")

    def _crash(self, lasts_s: float) -> str:
        return self._replace([self._victim()], self._cluster.kill, lasts_s)

    def _crash_many(self, lasts_s: float) -> str:
        services = self._random.choice([SERVICES, *([each] for each in SERVICES)])
        victims = [each for each in self._cluster.replicas if each.service in services]
        return self._replace(victims, self._cluster.kill, lasts_s)

    def _stop(self, lasts_s: float) -> str:
        return self._replace([self._victim()], self._cluster.stop, lasts_s)

    def _freeze(self, lasts_s: float) -> str:
        machine = self._victim().machine
        machine.is_frozen = True
        self._scheduler.after(lasts_s, machine.thaw)
        return machine.name

    def _cut_off(self, lasts_s: float) -> str:
        """From NATS, so that it does not even hear itself. Sometimes NATS is away for all."""
        name = self._random.choice((self._victim().node.name,) * 3 + ("",))
        self._apply(NetworkFault(lambda *ends: not name or name in ends, lost=1), lasts_s)
        return name or "all"

    def _partition(self, lasts_s: float) -> str:
        """NATS splits in two. Each side hears itself, and one has the store."""
        side = [each.node.name for each in self._cluster.replicas if self._random.random() < 0.35]
        self._apply(NetworkFault(lambda a, b: (a in side) != (b in side), lost=1), lasts_s)
        return " ".join(side)

    def _two_owners(self, lasts_s: float) -> str:
        """A service's replicas cannot hear each other, so each takes every room for its own."""
        service = self._random.choice((ENGINE, *SERVICES[1:]))

        def paths(one: str, other: str) -> bool:
            return one != other and one.startswith(service) and other.startswith(service)

        self._apply(NetworkFault(paths, lost=1), lasts_s)
        return service

    def _bad_network(self, lasts_s: float) -> str:
        return self._degrade(lambda *_: True, (0, 0.05, 0.2), lasts_s)

    def _bad_path(self, lasts_s: float) -> str:
        name, end = self._victim().node.name, self._random.randrange(2)
        fault = self._degrade(lambda *ends: ends[end] == name, (0.1, 0.3, 0.6), lasts_s)
        return f"{('from', 'to')[end]} {name}, {fault}"

    def _bad_store(self, lasts_s: float) -> str:
        return self._degrade(lambda *ends: STORE in ends, (0.05, 0.2, 0.5), lasts_s)

    def _store_outage(self, lasts_s: float) -> str:
        if self._random.random() < 0.5:
            self._apply(NetworkFault(lambda *ends: STORE in ends, lost=1), lasts_s)
            return "silent"
        self._store.is_refusing = True
        self._scheduler.after(lasts_s, setattr, self._store, "is_refusing", False)
        return "refusing"

    def _broken_connections(self, lasts_s: float) -> str:
        for client in self._clients:
            self._scheduler.after(self._random.uniform(0, lasts_s), client.lose_connection)
        return "every client's, once"

    def _victim(self) -> Replica:
        return self._random.choice(self._cluster.replicas)

    def _replace(
        self, victims: list[Replica], end: Callable[[Replica], None], within_s: float
    ) -> str:
        for victim in victims:
            end(victim)
            away_s = within_s * self._random.uniform(0.7, 1)
            self._scheduler.after(away_s, self._cluster.start, victim.service)
        return " ".join(victim.node.name for victim in victims)

    def _degrade(self, paths: Paths, losses: tuple[float, ...], lasts_s: float) -> str:
        choice = self._random.choice
        lost, late, doubled = choice(losses), choice((0, 0.1, 0.5)), choice((0, 0.2))
        latest_s = choice((0.1, 1, 6))
        self._apply(NetworkFault(paths, lost, late, doubled, latest_s), lasts_s)
        return f"{lost:.0%} lost, {doubled:.0%} doubled, {late:.0%} up to {latest_s} s late"

    def _apply(self, fault: NetworkFault, lasts_s: float) -> None:
        self._network.faults.append(fault)
        self._scheduler.after(lasts_s, self._network.faults.remove, fault)
