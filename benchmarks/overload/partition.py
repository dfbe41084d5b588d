"""Of three NATS nodes, the gateway's is cut from the clock's. The third hears both."""

import asyncio
import json

from benchmarks.overload.crowd import USUAL_PERIOD_S, Crowd

from roundtrip.clock.watched_room import GRACE_S
from roundtrip.plans import SHORTEST_HOLD_MS
from roundtrip.tools.chaos.network import Network
from roundtrip.tools.chaos.proxy import Condition
from roundtrip.tools.load.resource_usage import fetch
from roundtrip.tools.load.run import Figures
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.tools.stack.topology import NATS

CUT_S = GRACE_S + SHORTEST_HOLD_MS / 1000 + 10
"""Long enough for a seat to be lost, even if its hold began only when the clock's grace ended."""

_NODE_OF = {"gateway-1": "nats-1", "clock-1": "nats-2"}


class Partition:
    def __init__(self, network: Network, cut_s: float) -> None:
        self._network = network
        self._cut_s = cut_s

    def via(self, source: str, node: str, address: str) -> str | None:
        """For the stack. Each service can use one node only."""
        if source.startswith(NATS):
            return self._network.via(source, node, address)
        return address if node == _NODE_OF.get(source, "nats-3") else None

    async def run(self, stack: Stack, crowd: Crowd) -> Figures:
        crowd.set_period(USUAL_PERIOD_S / 2 / stack.settings.time_scale)
        moves = len(crowd.tally.latencies_s)
        with self._network.impaired("nats-1", ["nats-2"], Condition(is_refused=True)):
            await asyncio.sleep(self._cut_s)
            routes = [await asyncio.to_thread(_routes, stack, node) for node in range(3)]
            moves = len(crowd.tally.latencies_s) - moves
        audit = await crowd.audit()
        if routes != [{"nats-3"}, {"nats-3"}, {"nats-1", "nats-2"}]:
            audit["failures"].append(f"the nodes had other routes than intended: {routes}")
        figures = {"connections": len(crowd.players), "cut_s": self._cut_s, "moves_in_cut": moves}
        return figures | {"reconnections": crowd.reconnections()} | audit


def _routes(stack: Stack, node: int) -> set[str]:
    """The other nodes to which it says that it is connected."""
    page = fetch(stack.process(NATS, node).role.metrics.replace("/varz", "/routez"))
    return {route["remote_name"] for route in json.loads(page)["routes"]}
