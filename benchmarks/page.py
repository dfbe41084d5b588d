"""Moves are timed with and without a flood of page loads on their gateway, in alternating runs.

python -m benchmarks.page
"""

import argparse
import asyncio
import multiprocessing
import re
import secrets
import statistics
import sys
import time
from multiprocessing.sharedctypes import Synchronized

import uvloop

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.tools.load import resource_usage
from roundtrip.tools.load.config import LoadConfig
from roundtrip.tools.load.run import Figures, allow_open_files, run_load, targets_of
from roundtrip.tools.stack.supervisor import Stack

CONNECTIONS = 200
LONGEST_FLOOD_S = 300
FLOODS = {"none": 0, "keep-alive": sys.maxsize, "new connections": 1}
"""Requests on each connection."""


def flood(web: str, paths: list[str], per_connection: int, answered: "Synchronized[int]") -> None:
    """Each connection asks again as soon as it is answered."""
    host, _, port = web.removeprefix("http://").rpartition(":")

    async def load_pages(asked: int) -> None:
        while True:
            reader, writer = await asyncio.open_connection(host, int(port))
            for _ in range(per_connection):
                asked += 1
                line = f"GET {paths[asked % len(paths)]} HTTP/1.1"
                writer.write(f"{line}\r\nHost: {host}\r\nAccept-Encoding: gzip\r\n\r\n".encode())
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                assert head.startswith("HTTP/1.1 200"), head
                await reader.readexactly(int(re.findall(r"Content-Length: (\d+)", head)[0]))
                answered.value += 1
            writer.close()

    async def main() -> None:
        await asyncio.wait_for(
            asyncio.gather(*map(load_pages, range(CONNECTIONS))), LONGEST_FLOOD_S
        )

    if per_connection:
        uvloop.run(main())


def measure(stack: Stack, load: LoadConfig, per_connection: int) -> Figures:
    document = resource_usage.fetch(stack.web)
    paths = ["/", *re.findall(r'(?:src|href)="(/[^"]+)"', document)]
    spawn = multiprocessing.get_context("spawn")
    answered = spawn.Value("q", 0)
    flooder = spawn.Process(target=flood, args=(stack.web, paths, per_connection, answered))
    began = 0.0

    def flood_once_rooms_are_filled(stage: str, *_: object) -> None:
        nonlocal began
        if not began and stage == "Warming up":
            began = time.monotonic()
            flooder.start()

    try:
        figures = run_load(
            load, targets_of(stack, load.transport), stack, flood_once_rooms_are_filled
        )
        figures["errors"] += bool(per_connection) and not flooder.is_alive()
    finally:
        if began:
            flooder.kill()
            flooder.join()
    return figures | {
        "responses_per_s": answered.value / (time.monotonic() - began),
        "gateway_pct": figures["services"]["gateway"]["cpu_pct"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--runs", type=int, default=3)
    asked = parser.parse_args()
    load = LoadConfig(asked.rooms, rate=1, seconds=asked.seconds, warmup_s=3)
    allow_open_files(load, with_stack=True)
    runs: dict[str, list[Figures]] = {name: [] for name in FLOODS}
    with temp_stack("page", load_key=secrets.token_urlsafe(24)) as stack:
        for _ in range(asked.runs):
            for name, per_connection in FLOODS.items():
                runs[name].append(measure(stack, load, per_connection))

    def median(name: str, key: str) -> float:
        return float(statistics.median(each[key] for each in runs[name]))

    print(f"{'Flood':<16}responses/s  gateway %   p50 ms   ratio   p99 ms   ratio")
    for name in FLOODS:
        cells = f"{median(name, 'responses_per_s'):>11,.0f}{median(name, 'gateway_pct'):>11.0f}"
        for key in ("p50_ms", "p99_ms"):
            cells += f"{median(name, key):>9.1f}{median(name, key) / median('none', key):>8.2f}"
        print(f"{name:<16}{cells}")
    return int(any(each["errors"] for figures in runs.values() for each in figures))


if __name__ == "__main__":
    sys.exit(main())
