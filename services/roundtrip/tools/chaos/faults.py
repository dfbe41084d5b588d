"""The faults that are injected into a stack's processes, a round at a time."""

import random
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from roundtrip.mesh.membership import SERVICES
from roundtrip.tools.stack.process import ManagedProcess
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.tools.stack.topology import NATS

_KILL_EVERYTHING = "kill everything"
_STALL_BOUNDS_S = {"kill replicas": 5, _KILL_EVERYTHING: None}
_OTHER_STALL_BOUND_S = 15


@dataclass(frozen=True)
class Round:
    kind: str
    victims: Sequence[ManagedProcess]
    """Each counts as one fault."""
    inject: Callable[[], None]
    """Returns when every process is ready again."""


def stall_bound_s(kind: str) -> int | None:
    """How soon rooms should move again. None where that is up to how fast processes start."""
    return _STALL_BOUNDS_S.get(kind, _OTHER_STALL_BOUND_S)


def rounds(stack: Stack, rng: random.Random) -> Iterator[Round]:
    """Every kind once, then the common kinds for ever, each cycle in a new order."""
    injectors: dict[str, Callable[[Sequence[ManagedProcess], float], None]] = {
        "kill": partial(_end, signal.SIGKILL),
        "stop": partial(_end, signal.SIGTERM),
        "freeze": _freeze,
    }
    replicas = [process for process in stack.processes if process.role.service != NATS]
    once = [
        Round("roll all replicas", replicas, partial(_roll, stack)),
        Round(_KILL_EVERYTHING, stack.processes, partial(_kill_everything, stack)),
    ]
    while True:
        cycle, once = once, []
        for name, injector in injectors.items():
            services = rng.sample(SERVICES, len(SERVICES))
            for kind, group in (
                ("replicas", services[:2]),
                ("replicas", services[2:]),
                ("a NATS node", [NATS]),
            ):
                victims = [rng.choice(stack.replicas(service)) for service in group]
                # From too short to be noticed, to long enough for every handover.
                inject = partial(injector, victims, rng.uniform(0.5, 7))
                cycle.append(Round(f"{name} {kind}", victims, inject))
        yield from rng.sample(cycle, len(cycle))


def _end(number: int, victims: Sequence[ManagedProcess], down_s: float) -> None:
    for process in victims:
        process.stop(number, wait=False)
    time.sleep(down_s / 2)
    for process in victims:
        process.start()
    for process in victims:
        process.await_ready()


def _freeze(victims: Sequence[ManagedProcess], frozen_s: float) -> None:
    try:
        for process in victims:
            process.freeze()
        time.sleep(frozen_s)
    finally:
        for process in victims:
            process.thaw()
    for process in victims:
        process.await_ready()


def _roll(stack: Stack) -> None:
    for replica in range(stack.settings.replicas):
        _end(signal.SIGTERM, [stack.process(service, replica) for service in SERVICES], 0)


def _kill_everything(stack: Stack) -> None:
    for process in stack.processes:
        process.stop(signal.SIGKILL, wait=False)
    stack.start_all()
