"""The faults that can be injected into a stack. Each harms one process, link or disk."""

import random
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from roundtrip.tools.chaos.disk import Disk
from roundtrip.tools.chaos.network import Network
from roundtrip.tools.chaos.proxy import Condition
from roundtrip.tools.chaos.throttle import throttled
from roundtrip.tools.stack.process import ManagedProcess
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.tools.stack.topology import NATS

ACTIONS = ("kill", "stop", "freeze", "starve", "cut off", "delay")
"""What can be done to a process. The last two are done to its links to the NATS nodes."""


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str
    inject: Callable[[], None]
    """Returns once the fault is over, which may be before its victim is ready again."""


class Faults:
    def __init__(self, stack: Stack, network: Network, disk: Disk, rng: random.Random) -> None:
        self._network = network
        self._disk = disk
        self._rng = rng
        self._nodes = [process.role.name for process in stack.replicas(NATS)]

    def on_process(self, action: str, process: ManagedProcess, seconds: float) -> Fault:
        name = process.role.name
        kind = f"{action} {'a NATS node' if process.role.service == NATS else 'a replica'}"
        if action in ("kill", "stop"):
            number = signal.SIGKILL if action == "kill" else signal.SIGTERM
            return Fault(kind, f"{action} {name}", partial(end, process, number, seconds / 2))
        if action == "freeze":
            return Fault(kind, f"freeze {name}", partial(_freeze, process, seconds))
        if action == "starve":
            share = self._rng.uniform(0.05, 0.3)
            detail = f"starve {name} to {share:.0%}"
            return Fault(kind, detail, partial(_starve, process, share, seconds))
        return self._on_links(kind, name, self._nodes, seconds, is_cut=action == "cut off")

    def on_route(self, one: str, other: str, seconds: float, *, is_cut: bool) -> Fault:
        kind = "cut a route" if is_cut else "delay a route"
        return self._on_links(kind, one, [other], seconds, is_cut=is_cut)

    def on_disk(self, seconds: float) -> Fault:
        return Fault("fill the disk", "fill the disk", partial(self._disk.fill, seconds))

    def _on_links(
        self, kind: str, name: str, peers: list[str], seconds: float, *, is_cut: bool
    ) -> Fault:
        link = f"{name} to {peers[0] if len(peers) == 1 else 'NATS'}"
        if not is_cut:
            # From a distant data centre, to a round trip that is longer than most timeouts.
            condition = Condition(delay_s=0.02 * 50 ** self._rng.random())
            detail = f"delay {link} by {condition.delay_s * 1000:.0f} ms"
        elif self._rng.random() < 0.5:
            condition, detail = Condition(is_silent=True), f"cut {link} silently"
        else:
            condition, detail = Condition(is_refused=True), f"cut {link} with a reset"

        def inject() -> None:
            with self._network.impaired(name, peers, condition):
                time.sleep(seconds)

        return Fault(kind, detail, inject)


def end(process: ManagedProcess, number: int, down_s: float) -> None:
    process.stop(number, wait=False)
    time.sleep(down_s)
    process.start()


def _freeze(process: ManagedProcess, seconds: float) -> None:
    process.freeze()
    try:
        time.sleep(seconds)
    finally:
        process.thaw()


def _starve(process: ManagedProcess, share: float, seconds: float) -> None:
    with throttled([process], share):
        time.sleep(seconds)
