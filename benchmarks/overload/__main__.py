"""Kills the only gateway under a crowd, and offers more moves than the services can carry.

python -m benchmarks.overload [PART ...]

Each part has a stack of its own, which reads the ROUNDTRIP_* variables, and ends with a JSON line
on standard error. Losses are counted from the stored games. They make the exit status 1 and keep
the stack's logs, as does a crowd that does not recover; a slow recovery does not.
"""

import argparse
import gc
import json
import secrets
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

import uvloop
from benchmarks.overload.crowd import Crowd, seated_crowd
from benchmarks.overload.gateway_kill import kill_gateway
from benchmarks.overload.saturation import Saturation

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.load.config import SEATS, LoadConfig
from roundtrip.tools.load.run import Figures, allow_open_files
from roundtrip.tools.stack.supervisor import Stack

PARTS = ("kill", "saturate")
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


def run_part(title: str, rooms: int, scenario: Scenario) -> None:
    """Raises PartFailed or CannotRun."""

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
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all")
    parser.add_argument("--connections", type=positive, help="in place of each part's own number")
    parser.add_argument("--small", action="store_true", help="few and brief, to try the benchmark")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"{unknown.pop()!r} is not one of {', '.join(PARTS)}")
    scale = 0.2 if asked.small else 1

    async def saturate(stack: Stack, crowd: Crowd) -> Figures:
        return await Saturation(stack, crowd, scale, say).run()

    parts: dict[str, tuple[str, list[int], Scenario]] = {
        "kill": ("The only gateway is killed", [2000, 6000], kill_gateway),
        "saturate": ("More load than the services carry", [8000], saturate),
    }
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(100_000)
    status = 0
    for title, sizes, scenario in (parts[name] for name in asked.parts or PARTS):
        if asked.connections or asked.small:
            sizes = [asked.connections or min(sizes[0], 200)]
        for connections in sizes:
            try:
                run_part(title, -(-connections // SEATS), scenario)
            except (PartFailed, CannotRun) as failure:
                say(failure)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
