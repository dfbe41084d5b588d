"""Quick match under a rush of tickets: `python -m benchmarks.queue`.

Each size gets a stack of its own, with two gateways, two matchmakers, two engines and NATS. Every
player has a stream open and a rating drawn from a normal distribution. No clock or bots run, so a
room costs nothing once it is made. It exits 1 unless every ticket is seated exactly once.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import nats
import psutil
import uvloop
from rich.console import Console
from rich.table import Table

from roundtrip.bus.kv import NatsBucket
from roundtrip.bus.store import Store
from roundtrip.cli.temp_stack import temp_stack
from roundtrip.client import Client
from roundtrip.client.grpc_link import GrpcLink
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.matchmaking.ratings import POINTS_PER_MU
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill

GAME, SEATS = "travel", 4
MEAN_POINTS, POINTS_DEVIATION = 1000, 200
PATIENCE_S = 120
_CONNECTING_AT_ONCE = 50


@dataclass(frozen=True)
class Seat:
    asked_at: float
    waited_s: float
    points: int
    player_id: str
    room_id: str
    occupants: tuple[str, ...]


async def rush(stack: Stack, tickets: int, seconds: float) -> dict[str, str]:
    chance = random.Random(tickets)
    points = [round(chance.gauss(MEAN_POINTS, POINTS_DEVIATION)) for _ in range(tickets)]
    links = [GrpcLink(gateway) for gateway in stack.gateways]
    orders = itertools.cycle([links, links[::-1]])
    clients = [Client(next(orders), patience_s=PATIENCE_S) for _ in points]
    try:
        await _connect(stack, clients, points)
        before = {service: _cpu_s(stack, service) for service in ("matchmaking", "nats")}
        delays = (seconds * number / tickets for number in range(tickets))
        async with asyncio.timeout(seconds + PATIENCE_S):
            seats = await asyncio.gather(*map(_queue, clients, points, delays))
        cpu_ms = {
            f"{service} CPU a ticket, ms": f"{(_cpu_s(stack, service) - cpu) * 1000 / tickets:.2f}"
            for service, cpu in before.items()
        }
    finally:
        await asyncio.gather(*(client.disconnect() for client in clients))
        await asyncio.gather(*(client.close() for client in clients))
    _check_seated_once(stack, seats)
    return _figures(seats) | cpu_ms


async def _connect(stack: Stack, clients: Sequence[Client], points: Sequence[int]) -> None:
    slots = asyncio.Semaphore(_CONNECTING_AT_ONCE)
    async with await nats.connect(stack.nats_url) as connection:
        profiles = TypedBucket(NatsBucket(Store(connection, 1), "profiles"), Profile)

        async def connect(client: Client, points: int) -> None:
            async with slots:
                await client.connect()
                await client.wait_for_place()
                skills = {GAME: Skill(mu=points / POINTS_PER_MU, sigma=2, games=30)}
                await profiles.put(Entry(client.player.id), Profile(skills=skills))

        await asyncio.gather(*map(connect, clients, points))


async def _queue(client: Client, points: int, delay_s: float) -> Seat:
    await asyncio.sleep(delay_s)
    asked_at = time.monotonic()
    await client.join_queue(GAME, SEATS)
    update = await client.wait_for_update(lambda update: update.own.seat)
    occupants = tuple(each.player.id for each in update.table.setup.plan.occupants)
    waited_s = time.monotonic() - asked_at
    return Seat(asked_at, waited_s, points, client.player.id, update.room_id, occupants)


def _check_seated_once(stack: Stack, seats: Sequence[Seat]) -> None:
    rooms = {seat.room_id: seat.occupants for seat in seats}
    seated = Counter(player_id for room in rooms.values() for player_id in room if player_id)
    made = sum(each.log.read_text().count('"room created"') for each in stack.replicas("engine"))
    if seated != Counter(seat.player_id for seat in seats) or made != len(rooms):
        sys.exit(
            f"{len(seats)} tickets took {seated.total()} seats in {len(rooms)} of {made} rooms"
        )


def _figures(seats: Sequence[Seat]) -> dict[str, str]:
    tables: dict[str, list[int]] = {}
    for seat in seats:
        tables.setdefault(seat.room_id, []).append(seat.points)
    arrivals = sorted(seats, key=lambda seat: seat.asked_at)
    in_order = [seat.points for seat in arrivals]
    first_come = [in_order[start : start + SEATS] for start in range(0, len(seats), SEATS)]
    return {
        "arrived in, s": f"{arrivals[-1].asked_at - arrivals[0].asked_at:.1f}",
        "seated exactly once": str(len(seats)),
        "rooms": str(len(tables)),
        "rooms with bots": str(sum(len(table) < SEATS for table in tables.values())),
        "wait, s: median / p95 / most": _spread((seat.waited_s for seat in seats), ".1f"),
        "rating gap: median / p95 / most": _spread(map(_gap, tables.values()), ".0f"),
        "the same, first come": _spread(map(_gap, first_come), ".0f"),
    }


def _gap(points: Sequence[int]) -> int:
    return max(points) - min(points)


def _spread(values: Iterable[float], style: str) -> str:
    ordered = sorted(values)
    figures = statistics.median(ordered), ordered[int(0.95 * len(ordered))], ordered[-1]
    return " / ".join(format(figure, style) for figure in figures)


def _cpu_s(stack: Stack, service: str) -> float:
    return sum(sum(psutil.Process(each.pid).cpu_times()[:2]) for each in stack.replicas(service))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    if not all(SEATS <= tickets <= 20_000 for tickets in arguments.tickets):
        parser.error(f"--tickets must be from {SEATS} to 20000")
    columns = []
    for tickets in arguments.tickets:
        print(f"Seating {tickets} tickets", file=sys.stderr)
        with temp_stack("queue", ("gateway", "matchmaking", "engine"), replicas=2) as stack:
            columns.append(uvloop.run(rush(stack, tickets, arguments.seconds)))
    table = Table("tickets", *map(str, arguments.tickets))
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    Console().print(table)


if __name__ == "__main__":
    main()
