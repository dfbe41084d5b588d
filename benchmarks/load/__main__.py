"""Runs the load test beside Colyseus, boardgame.io and the release, and prints medians and ratios.

Each row is printed as it ends, and each window's own JSON line goes to standard error. Only errors
make the exit status 1, and the release's do not.
"""

import argparse
import json
import platform
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from benchmarks.load.report import HEADING, Result, line_of, summary
from benchmarks.load.rows import IN_TURNS, PEERS, RELEASE, SET_UP_ONCE, Row
from benchmarks.load.servers import Servers

from roundtrip.bus.versions import dotted
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.stack.nats_server import find_nats_server, version_of

ROWS = {row.name: row for row in (*IN_TURNS, *SET_UP_ONCE)}


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    names = ", ".join(ROWS)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=names)
    parser.add_argument("--rounds", type=int, default=3, help="how many figures a median is of")
    parser.add_argument("--small", action="store_true", help="a few rooms, to try the benchmark")
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path(__file__).parents[1] / "peers",
        help="a folder like benchmarks/peers, with its packages installed",
    )
    parser.add_argument("--release", type=Path, help="a folder in which the release is installed")
    parser.add_argument(
        "--nats-server", "--sync-server", type=Path, help="2.10 or later, if not the newest found"
    )
    asked = parser.parse_args()
    servers = {ROWS[name].server for name in asked.only}
    if asked.rounds < 1:
        parser.error("--rounds must be at least 1")
    if servers.intersection(PEERS) and not (asked.peers / "node_modules").is_dir():
        parser.error(f"{asked.peers} has no packages installed: run npm ci there, or make bench")
    if RELEASE in servers and not (asked.release and (asked.release / ".venv").is_dir()):
        parser.error("--release must name an installed release, as make bench does")
    return asked


def runs(rounds: int) -> Iterator[tuple[Row, int, bool]]:
    """Each run's row, how many windows it has, and whether it is the row's last."""
    for number in range(1, rounds + 1):
        yield from ((row, 1, number == rounds) for row in IN_TURNS)
    yield from ((row, rounds, True) for row in SET_UP_ONCE)


def run(servers: Servers, row: Row, windows: int, result: Result) -> None:
    began = time.monotonic()
    try:
        measured = servers.measure(row, windows)
    except CannotRun as failure:
        print(f"{row.name} failed: {failure}", file=sys.stderr)
        result.errors += 1
        return
    result.windows += measured
    result.errors += measured[-1].get("errors", 0)
    for figures in measured:
        print(f"{row.name}: {json.dumps(figures)}", file=sys.stderr)
    print(f"{row.name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


def main() -> int:
    asked = read_flags()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    servers = Servers(asked.peers, asked.release, asked.nats_server or find_nats_server(print))
    print(
        f"{psutil.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()},",
        f"nats-server {dotted(version_of(servers.nats_server))}. Medians of {asked.rounds}.\n",
    )
    print(HEADING, flush=True)
    results: dict[str, Result] = {}
    try:
        for row, windows, is_last in runs(asked.rounds):
            if row.name in asked.only:
                result = results.setdefault(row.name, Result())
                run(servers, row.small() if asked.small else row, windows, result)
                if is_last:
                    print(line_of(row.name, result), flush=True)
    finally:
        print(*summary(results), sep="\n")
    return int(any(each.errors for name, each in results.items() if ROWS[name].server != RELEASE))


if __name__ == "__main__":
    sys.exit(main())
