"""Times the console's queries, over HTTP, with a million games and 100,000 players.

python -m benchmarks.admin
"""

import argparse
import asyncio
import contextlib
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable

from benchmarks.admin.fill import DAYS, REGULAR, fill
from google.protobuf.message import Message
from tests.admin.browser import open_browser
from tests.fixtures.postgres import Postgres

from roundtrip.admin.database import Database
from roundtrip.admin.fields import DAY_MS, day_text
from roundtrip.admin.key_file import read_key_file
from roundtrip.admin.migrations import migrate
from roundtrip.cli.temp_stack import temp_stack
from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.runtime.events import now_ms
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1 import moderation_pb2 as moderation

MOST_MS = 200
REPEATS = 9
DATABASES = ("sqlite", "postgresql")
Times = dict[str, list[float]]


async def queries(ask: Callable[[Message], Awaitable[dict]]) -> dict[str, Message]:
    today = now_ms() // DAY_MS
    year, long_ago = day_text(today - DAYS + 1), day_text(today - DAYS + 5)
    old = await ask(api.FindGamesRequest(to_day=long_ago))
    recent = (await ask(api.FindGamesRequest(limit=3)))["games"]
    old_game, traded = old["games"][0], max(recent, key=lambda each: len(each["seats"]) == 2)
    [report] = (await ask(moderation.ListReportsRequest(limit=1)))["reports"]
    return {
        "players: the latest": api.FindPlayersRequest(),
        "players: in every name": api.FindPlayersRequest(text="guest"),
        "players: in many names": api.FindPlayersRequest(text="민아"),
        "players: in no name": api.FindPlayersRequest(text="nobody"),
        "players: by id": api.FindPlayersRequest(text=REGULAR),
        "one player": api.GetPlayerRecordRequest(player_id=REGULAR),
        "games: the latest 200": api.FindGamesRequest(limit=200),
        "games: a late page": api.FindGamesRequest(after=old["next"]),
        "games: a regular's": api.FindGamesRequest(player_id=REGULAR),
        "games: a regular's, none": api.FindGamesRequest(player_id=REGULAR, game="highway"),
        "games: another's": api.FindGamesRequest(player_id="player-1000042"),
        "games: by code": api.FindGamesRequest(code=old_game["code"]),
        "games: by code and game": api.FindGamesRequest(code=old_game["code"], game="travel"),
        "games: by code in a year": api.FindGamesRequest(code=old_game["code"], from_day=year),
        "games: by day": api.FindGamesRequest(from_day=long_ago, to_day=long_ago),
        "games: of an unplayed game": api.FindGamesRequest(game="chess"),
        "one game": api.GetGameRecordRequest(room_id=traded["roomId"]),
        "its chat": api.GetGameChatRequest(room_id=traded["roomId"]),
        "its trades": api.GetGameTradesRequest(room_id=traded["roomId"]),
        "statistics: today": api.GetStatsRequest(from_day=day_text(today)),
        "statistics: 30 days": api.GetStatsRequest(),
        "statistics: a year": api.GetStatsRequest(from_day=year),
        "CSV: a year's days": api.ExportCsvRequest(table="days", from_day=year),
        "CSV: players": api.ExportCsvRequest(table="players", from_day=year),
        "audit log": api.ListAuditEntriesRequest(),
        "audit log: one operator": api.ListAuditEntriesRequest(operator="operator-3"),
        "audit log: no match": api.ListAuditEntriesRequest(operator="operator-3", method="SignIn"),
        "audit log: one room": api.ListAuditEntriesRequest(room_id=old_game["roomId"]),
        "reports: the queue": moderation.ListReportsRequest(state="open", limit=200),
        "reports: a regular's": moderation.ListReportsRequest(player_id=REGULAR),
        "one report": moderation.GetReportRequest(report_id=report["id"]),
        "sanctions: the latest": moderation.ListSanctionsRequest(),
        "sanctions: a regular's": moderation.ListSanctionsRequest(player_id=REGULAR),
        "farm flags": moderation.ListFarmFlagsRequest(),
        "credentials": api.ListCredentialsRequest(),
    }


async def measure(console: str, key: str) -> Times:
    async with open_browser(console) as browser:

        async def ask(request: Message) -> dict:
            response = await browser.call(request, Authorization=f"Bearer {key}")
            assert response.ok, await response.text()
            return await response.json()

        asked = await queries(ask)
        times: Times = {name: [] for name in asked}
        for _ in range(REPEATS):
            for name, request in asked.items():
                began = time.perf_counter()
                await ask(request)
                times[name].append(1000 * (time.perf_counter() - began))
    return times


def run(database: str, games: int, players: int) -> Times:
    with contextlib.ExitStack() as started:
        if database == "sqlite":
            address = f"sqlite:///{started.enter_context(tempfile.TemporaryDirectory())}/admin.db"
        else:
            address = started.enter_context(Postgres()).new_database()
        url, began = Database(address).url, time.monotonic()
        asyncio.run(migrate(url))
        asyncio.run(fill(url, games, players, now_ms()))
        print(f"Filled {database} in {time.monotonic() - began:.0f} s.", flush=True)
        with temp_stack("admin", (*SERVICES, ADMIN), admin_database=address) as stack:
            return asyncio.run(measure(stack.admin.console, read_key_file(stack.admin_key_file)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--players", type=int, default=100_000)
    parser.add_argument("--database", choices=DATABASES, help="Only this one.")
    asked = parser.parse_args()
    databases = [asked.database] if asked.database else DATABASES
    results = [run(database, asked.games, asked.players) for database in databases]
    print(f"\n{f'ms, median and most of {REPEATS}':<30}", *(f"{x:>14}" for x in databases), sep="")
    for name in results[0]:
        cells = (
            f"{statistics.median(each[name]):>8.0f}{max(each[name]):>6.0f}" for each in results
        )
        print(f"{name:<30}", *cells, sep="")
    slowest = max(statistics.median(times) for each in results for times in each.values())
    print(f"\nThe slowest median is {slowest:.0f} ms, and must be under {MOST_MS}.")
    return int(slowest >= MOST_MS)


if __name__ == "__main__":
    sys.exit(main())
