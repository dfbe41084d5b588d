"""Runs the load test beside Colyseus and boardgame.io, and prints the medians and their ratios.

python -m benchmarks.load [--peers FOLDER] [--sync-server NATS_SERVER]

Each run's own JSON line goes to standard error. Only errors make the exit status 1.
"""

import argparse
import json
import platform
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from roundtrip.tools.stack.nats_server import find_nats_server, version_of

COLUMNS = {
    "moves/s": "moves_per_s",
    "µs/move": "server_cpu_us_per_move",
    "% core": "server_cpu_pct",
    "p50 ms": "p50_ms",
    "p99 ms": "p99_ms",
    "due p99": "due_p99_ms",
    "gate p99": "gateway_p99_ms",
    "KB/room": "rss_kb_per_room",
    "other %": "other_cpu_pct",
}
RATIOS = (
    # The row, its column, and the row that it is divided by.
    ("ws", "µs/move", "boardgame.io"),
    ("ws", "µs/move", "colyseus"),
    ("ws synced", "µs/move", "boardgame.io"),
    ("grpc", "µs/move", "boardgame.io"),
    ("ws flat out", "µs/move", "boardgame.io flat out"),
    ("many rooms", "µs/move", "few rooms"),
    ("ws", "KB/room", "boardgame.io"),
    ("ws", "KB/room", "colyseus"),
    ("many rooms", "KB/room", "few rooms"),
)
RUN_S = 900

Rows = dict[str, list[str]]
Runs = dict[str, list[dict[str, Any]]]


def groups(asked: argparse.Namespace) -> Iterator[Rows]:
    """Rows that are compared take turns, so that a slow minute falls on all of them alike."""

    def size(rooms: int, rate: float, warmup: int = 5, seconds: int = 10) -> list[str]:
        if asked.small:
            rooms, warmup, seconds = rooms // 100, 1, 4
        return f"--rooms {rooms} --rate {rate} --warmup {warmup} --seconds {seconds}".split()

    def peer(name: str, flags: list[str]) -> list[str]:
        return ["node", str(asked.peers / "run.mjs"), "--peer", name, *flags]

    ours = [sys.executable, "-m", "roundtrip", "load", "--json"]
    paced, flat_out = size(500, 1), size(500, 0)
    synced = [*ours, *paced, "--sync-writes", "--nats-server", str(asked.sync_server)]
    yield {
        "colyseus": peer("colyseus", paced),
        "ws": [*ours, *paced],
        "boardgame.io": peer("boardgameio", paced),
        "ws synced": synced if version_of(asked.sync_server) >= (2, 10) else [],
        "grpc": [*ours, *paced, "--transport", "grpc"],
        "boardgame.io flat out": peer("boardgameio", flat_out),
        "ws flat out": [*ours, *flat_out],
    }
    # Two rounds of pings, between the rooms' one move and their prompts' deadlines.
    yield {"idle": [*ours, *size(1000, 0.5, warmup=7, seconds=12), "--idle"]}
    yield {"few rooms": [*ours, *size(400, 0.33)], "many rooms": [*ours, *size(4000, 0.33)]}


def run(name: str, command: list[str]) -> dict[str, Any]:
    done = subprocess.run(command, capture_output=True, text=True, timeout=RUN_S)
    if not done.stdout:
        cause = done.stderr.strip().rpartition("\n")[2]
        print(f"{name} failed: {cause}", file=sys.stderr)
        return {"errors": 1}
    print(f"{name}: {done.stdout.strip()}", file=sys.stderr, flush=True)
    return dict(json.loads(done.stdout))


def median(runs: list[dict[str, Any]], key: str) -> float | None:
    values = [each[key] for each in runs if each.get(key) is not None]
    return statistics.median(values) if values else None


def cell(value: float | None) -> str:
    return f"{'-' if value is None else format(value, ',.1f'):>10}"


def report(results: Runs) -> Iterator[str]:
    yield f"{'':<22}" + "".join(f"{title:>10}" for title in [*COLUMNS, "errors"])
    for name, runs in results.items():
        cells = "".join(cell(median(runs, key)) for key in COLUMNS.values())
        yield f"{name:<22}{cells}{sum(each.get('errors', 0) for each in runs):>10}"
    by_service = {
        name: [
            {at: used["cpu_us_per_move"] for at, used in run["services"].items()} for run in runs
        ]
        for name, runs in results.items()
        if all(run.get("services") and run["moves"] for run in runs)
    }
    for index, (name, runs) in enumerate(by_service.items()):
        if not index:
            yield f"\n{'µs/move':<22}" + "".join(f"{service:>12}" for service in runs[0])
        yield f"{name:<22}" + "".join(f"  {cell(median(runs, service))}" for service in runs[0])
    yield ""
    for name, runs in results.items():
        if counted := [run for run in runs if run.get("gateway_p99_ms") is not None]:
            agree = sum(
                run["gateway_commands"] == run["commands"]
                and run["gateway_p99_ms"] <= run["p99_ms"]
                for run in counted
            )
            what = f"{name}: the gateway's count is the same, its p99 no higher"
            yield f"{what:<66} in {agree} of {len(counted)} runs"
    yield "\nRatios"
    for name, column, other in RATIOS:
        figure, base = (median(results.get(each, []), COLUMNS[column]) for each in (name, other))
        ratio = f"{figure / base:.2f}" if figure is not None and base else "not measured"
        yield f"{column:<9}{f'{name} / {other}':<40}{ratio:>12}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path(__file__).with_name("peers"),
        help="a folder like benchmarks/peers, with its packages installed",
    )
    parser.add_argument("--sync-server", type=Path, help="nats-server 2.10 or later, to sync with")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--small", action="store_true", help="a few rooms, to try the benchmark")
    asked = parser.parse_args()
    if not (asked.peers / "node_modules").is_dir():
        parser.error(f"{asked.peers} has no packages installed: run npm ci there, or make bench")
    server = find_nats_server(print)
    asked.sync_server = asked.sync_server or server
    print(
        f"{psutil.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()},",
        "nats-server {}.{}, and {}.{} to sync (which needs 2.10).".format(
            *version_of(server), *version_of(asked.sync_server)
        ),
        f"Medians of {asked.rounds}.\n",
        flush=True,
    )
    results: Runs = defaultdict(list)
    for rows in groups(asked):
        for _ in range(asked.rounds):
            for name, command in rows.items():
                if command:
                    results[name].append(run(name, command))
    print(*report(results), sep="\n")
    return int(any(each.get("errors") for runs in results.values() for each in runs))


if __name__ == "__main__":
    sys.exit(main())
