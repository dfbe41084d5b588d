"""Which faults are injected together. The stack recovers between one round and the next."""

import random
import signal
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from roundtrip.mesh.membership import SERVICES
from roundtrip.tools.chaos.faults import ACTIONS, Fault, Faults, end
from roundtrip.tools.stack.process import ManagedProcess
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.tools.stack.topology import NATS

FILL_THE_DISK = "fill the disk"
_ROLL = "roll all replicas"
_KILL_EVERYTHING = "kill everything"
_MIXED = "mixed"
KINDS = (
    *(f"{action} {whom}" for action in ACTIONS for whom in ("replicas", "a NATS node")),
    "cut a route",
    "delay a route",
    FILL_THE_DISK,
    _MIXED,
    _ROLL,
    _KILL_EVERYTHING,
)

_MIXED_IN_A_CYCLE = 24
_STALL_BOUNDS_S = {"kill replicas": 5, _KILL_EVERYTHING: None, FILL_THE_DISK: None}
_OTHER_STALL_BOUND_S = 15


@dataclass(frozen=True)
class Round:
    kind: str
    faults: Sequence[str]
    """The kind of each."""
    detail: str
    inject: Callable[[], None]


def stall_bound_s(kind: str) -> int | None:
    """How soon rooms should move again. None where that is up to how fast processes start."""
    return _STALL_BOUNDS_S.get(kind, _OTHER_STALL_BOUND_S)


class Rounds:
    def __init__(self, stack: Stack, faults: Faults, rng: random.Random) -> None:
        self._stack = stack
        self._faults = faults
        self._rng = rng

    def of_kinds(self, kinds: Collection[str]) -> Iterator[Round]:
        """Cycles of every kind, each in a new order. After the first, most rounds are mixed."""
        rounds = [each for each in self._cycle(mixed=1) if each.kind in kinds]
        while True:
            yield from self._rng.sample(rounds, len(rounds))
            rounds = [each for each in self._cycle(_MIXED_IN_A_CYCLE) if each.kind in kinds]

    def _cycle(self, mixed: int) -> Iterator[Round]:
        stack, faults = self._stack, self._faults
        for action in ACTIONS:
            services = self._rng.sample(SERVICES, len(SERVICES))
            # Processes that start together slow each other, which a stall would then measure.
            for group in (services[:2], services[2:]) if action in ("kill", "stop") else [services]:
                seconds = self._seconds()
                harms = [faults.on_process(action, self._one_of(at), seconds) for at in group]
                yield _together(f"{action} replicas", harms)
            harm = faults.on_process(action, self._one_of(NATS), self._seconds())
            yield _together(harm.kind, [harm])
        for is_cut in (True, False):
            one, other = (node.role.name for node in self._rng.sample(stack.replicas(NATS), 2))
            harm = faults.on_route(one, other, self._seconds(), is_cut=is_cut)
            yield _together(harm.kind, [harm])
        yield _together(FILL_THE_DISK, [faults.on_disk(self._seconds())])
        yield from (self._mixed() for _ in range(mixed))
        replicas, nodes = len(SERVICES) * stack.settings.replicas, stack.settings.nats_nodes
        yield Round(_ROLL, ["stop a replica"] * replicas, "in turn", partial(_roll, stack))
        killed = ["kill a replica"] * replicas + ["kill a NATS node"] * nodes
        yield Round(_KILL_EVERYTHING, killed, "at once", partial(_kill_everything, stack))

    def _mixed(self) -> Round:
        """Harms a replica of each service and a NATS node, and delays the other nodes' route."""
        rng, faults = self._rng, self._faults
        harms = [
            faults.on_process(rng.choice(ACTIONS), self._one_of(service), self._seconds())
            for service in SERVICES
        ]
        node, *others = rng.sample(self._stack.replicas(NATS), 3)
        one, other = (each.role.name for each in others)
        if action := rng.choice((*ACTIONS, None, None)):
            harms.append(faults.on_process(action, node, self._seconds()))
        else:
            harms.append(faults.on_route(node.role.name, one, self._seconds(), is_cut=True))
        harms.append(faults.on_route(one, other, self._seconds(), is_cut=False))
        return _together(_MIXED, harms)

    def _one_of(self, service: str) -> ManagedProcess:
        return self._rng.choice(self._stack.replicas(service))

    def _seconds(self) -> float:
        """From too short to be noticed, to long enough for every handover."""
        return self._rng.uniform(0.5, 7)


def _together(kind: str, faults: Sequence[Fault]) -> Round:
    detail = ", ".join(fault.detail for fault in faults)
    inject = partial(_run_at_once, [fault.inject for fault in faults])
    return Round(kind, [fault.kind for fault in faults], detail, inject)


def _run_at_once(calls: Sequence[Callable[[], None]]) -> None:
    with ThreadPoolExecutor(len(calls)) as threads:
        for future in [threads.submit(call) for call in calls]:
            future.result()


def _roll(stack: Stack) -> None:
    for replica in range(stack.settings.replicas):
        processes = [stack.process(service, replica) for service in SERVICES]
        _run_at_once([partial(end, process, signal.SIGTERM, 0) for process in processes])
        stack.await_ready()


def _kill_everything(stack: Stack) -> None:
    for process in stack.processes:
        process.stop(signal.SIGKILL, wait=False)
    stack.start_all()
