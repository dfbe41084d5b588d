"""The faults that a seed picks. They overlap freely, and all end within `faults_s`."""

from collections import Counter
from collections.abc import Callable, Iterator
from random import Random

from roundtrip.mesh.membership import BOTS, CLOCK, ENGINE, MATCHMAKING, SERVICES
from roundtrip.tools.simulation.client import SimulatedClient
from roundtrip.tools.simulation.cluster import Cluster, Replica
from roundtrip.tools.simulation.network import NATS_NODES, STORE, Network, NetworkFault, Paths
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.tools.simulation.store import SimulatedStore

_LENGTHS_S = ((0.05, 1), (1, 4), (1, 4), (4, 10), (10, 60))
"""Too short to be noticed; about as long as noticing takes; longer than a prompt or a hold."""
_LONGEST_TURN_S = 1.4
"""With the short turns around it, a replica's heartbeat is still in time."""
_NOTICED_WITHIN_S = 12
"""After a fault, until the last late message has come and every silence has been noticed."""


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
        self.membership_changes_until = 0.0
        """After this time, no replica has a reason to leave or to take another for down."""
        self._scheduler = scheduler
        self._random = random
        self._network = network
        self._store = store
        self._cluster = cluster
        self._clients = clients
        self._ends_at = self._paused_until = 0.0
        self._at_next_room: Callable[[float], str] | None = None

    def schedule(self, faults_s: float) -> None:
        random = self._random
        kinds = self._gentle_kinds()
        if random.random() < 0.92:
            kinds += [
                self._crash,
                self._crash_many,
                self._stop,
                self._freeze,
                self._cut_off,
                self._partition,
                self._one_way_partition,
                self._cut_route,
                self._two_owners,
                self._bad_network,
                self._bad_path,
            ]
        # A few kinds at a time go deeper than all of them thinly.
        kinds = random.sample(kinds, random.randint(2, 5))
        for number in range(random.randint(3, 9)):
            # The earlier ones meet more lobbies and tickets, and have time to be long.
            begins_s = min(faults_s * 0.9, 2 + 4 * number) * random.random()
            lasts_s = min(random.uniform(*random.choice(_LENGTHS_S)), faults_s - begins_s)
            self._scheduler.after(begins_s, self._inject, random.choice(kinds), lasts_s)
        self._ends_at = self._scheduler.now + faults_s
        self._at_next_room = random.choice(kinds) if random.random() < 0.5 else None

    def on_room_created(self) -> None:
        """A game's start takes milliseconds, so a fault seldom meets it by chance."""
        fault, self._at_next_room = self._at_next_room, None
        if fault and (left_s := self._ends_at - self._scheduler.now) > 0:
            lasts_s = min(self._random.uniform(*self._random.choice(_LENGTHS_S)), left_s)
            self._scheduler.after(self._random.uniform(0, 0.05), self._inject, fault, lasts_s)

    def expect_membership_changes(self, for_s: float) -> None:
        until = max(self._scheduler.now, self._paused_until) + for_s + _NOTICED_WITHIN_S
        self.membership_changes_until = max(self.membership_changes_until, until)

    def turns_s(self, lasts_s: float) -> Iterator[float]:
        """A starved loop's turns: all are late, and every few seconds one is long."""
        random, scheduler = self._random, self._scheduler
        ends_at, next_long_at = scheduler.now + lasts_s, scheduler.now
        usual_s = random.choice((0.05, 0.25))
        while scheduler.now < ends_at:
            turn_s = random.uniform(0, usual_s)
            if scheduler.now >= next_long_at and random.random() < 0.2:
                turn_s, next_long_at = random.uniform(0.5, _LONGEST_TURN_S), scheduler.now + 4
            yield turn_s

    def _gentle_kinds(self) -> list[Callable[[float], str]]:
        """Those that must cost no replica its membership."""
        return [
            self._starve,
            self._pause_host,
            self._bad_store,
            self._store_outage,
            self._broken_connections,
        ]

    def _inject(self, fault: Callable[[float], str], lasts_s: float) -> None:
        if self._cluster.replicas:
            kind = fault.__name__.strip("_").replace("_", " ")
            self.counts[kind] += 1
            if fault not in self._gentle_kinds():
                self.expect_membership_changes(lasts_s)
            self._scheduler.trace(f"FAULT {kind} for {lasts_s:.2f} s: {fault(lasts_s)}")

    def _starve(self, lasts_s: float) -> str:
        victims = self._random.choice(([self._victim()], self._cluster.replicas))
        for victim in victims:
            victim.machine.starve(self.turns_s(lasts_s))
        return " ".join(victim.node.name for victim in victims)

    def _pause_host(self, lasts_s: float) -> str:
        """Every replica stands still at once, so none has missed anything of another's."""
        lasts_s = min(lasts_s, 10)
        self._paused_until = max(self._paused_until, self._scheduler.now + lasts_s)
        for replica in self._cluster.replicas:
            self._cluster.freeze(replica, lasts_s)
        if self.membership_changes_until > self._scheduler.now:
            self.membership_changes_until += lasts_s
        return f"all, for {lasts_s:.2f} s"

    def _crash(self, lasts_s: float) -> str:
        return self._replace([self._victim()], self._cluster.kill, lasts_s)

    def _crash_many(self, lasts_s: float) -> str:
        services = self._random.choice([SERVICES, *([each] for each in SERVICES)])
        victims = [each for each in self._cluster.replicas if each.service in services]
        return self._replace(victims, self._cluster.kill, lasts_s)

    def _stop(self, lasts_s: float) -> str:
        return self._replace([self._victim()], self._cluster.stop, lasts_s)

    def _freeze(self, lasts_s: float) -> str:
        victim = self._victim()
        self._cluster.freeze(victim, lasts_s)
        return victim.node.name

    def _cut_off(self, lasts_s: float) -> str:
        """From NATS, so that it does not even hear itself. Sometimes NATS is away for all."""
        name = self._random.choice((self._victim().node.name,) * 3 + ("",))
        self._network.cut(lambda *ends: not name or name in ends, lasts_s)
        return name or "all"

    def _partition(self, lasts_s: float) -> str:
        """NATS splits in two. Each side hears itself, and one has the store."""
        side = self._some_names()
        self._network.cut(lambda a, b: (a in side) != (b in side), lasts_s)
        return " ".join(side)

    def _one_way_partition(self, lasts_s: float) -> str:
        """One side is not heard by the other, or does not hear it."""
        side, end = self._some_names(), self._random.randrange(2)
        self._network.cut(lambda *ends: ends[end] in side and ends[1 - end] not in side, lasts_s)
        return f"{('from', 'to')[end]} {' '.join(side)}"

    def _cut_route(self, lasts_s: float) -> str:
        """Two of three NATS nodes lose each other, and both still reach the third."""
        network, ends = self._network, self._random.sample(NATS_NODES, 2)
        network.cut(network.route(*ends), lasts_s)
        names = [STORE, *(each.node.name for each in self._cluster.replicas)]
        sides = ([name for name in names if network.nats_node_of[name] == end] for end in ends)
        return " | ".join(map(" ".join, sides))

    def _two_owners(self, lasts_s: float) -> str:
        """A service's replicas cannot hear each other, so each takes every room for its own."""
        service = self._random.choice((ENGINE, ENGINE, MATCHMAKING, CLOCK, BOTS))

        def paths(one: str, other: str) -> bool:
            return one != other and one.startswith(service) and other.startswith(service)

        self._network.cut(paths, lasts_s)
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
            self._network.cut(lambda *ends: STORE in ends, lasts_s)
            return "silent"
        self._store.is_refusing = True
        self._scheduler.after(lasts_s, setattr, self._store, "is_refusing", False)
        return "refusing"

    def _broken_connections(self, lasts_s: float) -> str:
        for client in self._clients:
            self._scheduler.after(self._random.uniform(0, lasts_s), client.break_connection)
        return "every client's, once"

    def _victim(self) -> Replica:
        """Each service is as likely as another, however many replicas it has."""
        replicas = self._cluster.replicas
        sizes = Counter(each.service for each in replicas)
        return self._random.choices(replicas, [1 / sizes[each.service] for each in replicas])[0]

    def _some_names(self) -> list[str]:
        return [each.node.name for each in self._cluster.replicas if self._random.random() < 0.35]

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
        self._network.apply(NetworkFault(paths, lost, late, doubled, latest_s), lasts_s)
        return f"{lost:.0%} lost, {doubled:.0%} doubled, {late:.0%} up to {latest_s} s late"
