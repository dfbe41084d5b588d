"""Kills the only gateway under a crowd, and offers more moves than the services can carry.

python -m benchmarks.overload [PART ...]

The part `partition`, which runs only if it is named, cuts the gateway's NATS node from the clock's.

Each part has a stack of its own, which reads the ROUNDTRIP_* variables, and ends with a JSON line
on standard error. Losses are counted from the stored games. They make the exit status 1 and keep
the stack's logs, as does a crowd that does not recover; a slow recovery does not.
"""

import argparse
import gc
import json
import math
import secrets
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

import uvloop
from benchmarks.overload.crowd import Crowd, seated_crowd
from benchmarks.overload.gateway_kill import kill_gateway
from benchmarks.overload.partition import CUT_S, Partition
from benchmarks.overload.saturation import Saturation

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.chaos.network import Network
from roundtrip.tools.load.config import SEATS, LoadConfig
from roundtrip.tools.load.run import Figures, allow_open_files
from roundtrip.tools.stack.supervisor import Stack

CONNECTIONS = {"kill": [2000, 6000], "saturate": [8000], "partition": [40]}
LABELS = {
    "back": "Players back, with their room's view",
    "first_back_s": "Seconds from the kill until the first was",
    "half_back_s": "... until half were",
    "all_back_s": "... until all were",
    "best_moves_per_s": "Best moves a second",
    "overloaded_pct_of_best": "At three times that load, % of the best",
    "starved_pct_of_best": "... and with half the CPU",
    "normal_p99_ms": "Normal p99 in ms (twice what it was before)",
    "normal_after_s": "Seconds from the load's drop until normal",
    "cut_s": "Seconds for which the route was cut",
    "moves_in_cut": "Moves meanwhile",
    "reconnections": "Reconnections",
    "moves": "Moves",
    "refused_moves": "Moves refused",
    "moves_lost_or_doubled": "Moves lost or doubled",
    "turns_lost": "Turns lost",
    "seats_lost": "Seats lost",
    "rooms_stuck": "Rooms stuck",
    "generator_lag_s": "The generator's longest lag in seconds",
}

Scenario = Callable[[Stack, Crowd], Awaitable[Figures]]
say = partial(print, flush=True)


class PartFailed(Exception):
    pass


def run_part(part: str, rooms: int, scale: float) -> None:
    """`scale` shortens its stages. Raises PartFailed or CannotRun."""

    async def saturate(stack: Stack, crowd: Crowd) -> Figures:
        return await Saturation(stack, crowd, scale, say).run()

    if part == "kill":
        run_scenario("The only gateway is killed", rooms, kill_gateway)
    elif part == "saturate":
        run_scenario("More load than the services carry", rooms, saturate)
    else:
        with Network() as network:
            cut = Partition(network, CUT_S * scale)
            run_scenario("One route is cut", rooms, cut.run, via=cut.via, nats_nodes=3)


def run_scenario(title: str, rooms: int, scenario: Scenario, **stack_options: Any) -> None:
    async def play(stack: Stack) -> Figures:
        async with seated_crowd(stack, rooms) as crowd:
            gc.freeze()  # A pause of the generator's would be counted against the services.
            return await scenario(stack, crowd)

    say(f"\n{title}: {rooms * SEATS:,} connections in {rooms:,} rooms")
    allow_open_files(LoadConfig(rooms, rate=0, seconds=0), with_stack=True)
    with temp_stack(
        "overload",
        keep_on_failure=True,
        load_key=secrets.token_urlsafe(24),
        max_connections=4 * rooms * SEATS + 100,
        **stack_options,
    ) as stack:
        figures = uvloop.run(play(stack))
        say(*describe(figures), sep="\n")
        say(json.dumps({"part": title} | figures), file=sys.stderr)
        if figures["failures"]:
            raise PartFailed(f"The stack's data and logs are in {stack.data_dir.path}")


def describe(figures: Figures) -> Iterator[str]:
    yield ""
    for key, label in LABELS.items():
        if key in figures:
            value = figures[key]
            yield f"{label:<46}{'never' if value is None else 0 if value == {} else value}"
    if not figures["generator_kept_up"]:
        yield "The generator lagged so far that a lost turn may be its own fault."
    yield from figures["failures"]


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(CONNECTIONS))
    parser.add_argument("--connections", type=positive, help="in place of each part's own number")
    parser.add_argument("--small", action="store_true", help="few and brief, to try the benchmark")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(CONNECTIONS):
        parser.error(f"{unknown.pop()!r} is not one of {', '.join(CONNECTIONS)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(100_000)
    status = 0
    for part in asked.parts or ("kill", "saturate"):
        sizes = CONNECTIONS[part]
        if asked.connections or asked.small:
            sizes = [asked.connections or min(sizes[0], 200)]
        for connections in sizes:
            try:
                run_part(part, math.ceil(connections / SEATS), 0.2 if asked.small else 1)
            except (PartFailed, CannotRun) as failure:
                say(failure)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
