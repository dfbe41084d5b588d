"""The admin service, or its database, is killed for a minute while games begin and end."""

import asyncio
import contextlib

import pytest
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.postgres import Postgres
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal, sit_down
from tests.stored.snapshots import finish

from roundtrip.client import Client
from roundtrip.refusal import Refused
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE

OUTAGE_S = 60
TABLES = 10
BETWEEN_GAMES_S = 2
UNLIMITED = dict.fromkeys(("calls_per_minute", "guests_per_hour", "rooms_per_hour"), 1_000_000)
SIGNS_OF_TROUBLE = (
    ("gateway", "stalls"),
    ("gateway", "refusals"),
    ("gateway", "resyncs"),
    ("engine", "resyncs"),
    ("engine", "recoveries"),
    ("engine", "defaults"),
    ("engine", "takeovers"),
    ("engine", "events_dropped"),
    ("admin", "internal_errors"),
)

pytestmark = pytest.mark.timeout(600)


@contextlib.asynccontextmanager
async def under_load(stack):
    """Gives the ids of the games that have been played, each by two new guests."""
    played, stopping = [], asyncio.Event()

    async def keep_playing(table):
        await asyncio.sleep(table * BETWEEN_GAMES_S / TABLES)
        while not stopping.is_set():
            async with Client(stack.gateways) as host, Client(stack.gateways) as guest:
                room_id = await sit_down([host, guest])
                await host.say(room_id)
                await finish([host, guest])
            played.append(room_id)
            await asyncio.sleep(BETWEEN_GAMES_S)

    async with asyncio.TaskGroup() as tables:
        for table in range(TABLES):
            tables.create_task(keep_playing(table))
        await eventually(lambda: len(played) >= TABLES, 120)
        yield played
        stopping.set()


@contextlib.asynccontextmanager
async def database_down(server, stack):
    await asyncio.to_thread(server.kill)
    await eventually(lambda: not stack.metric("admin", "roundtrip_ready"))
    refused = await refusal(Operator(stack).call(api.GetStatsRequest()))
    assert refused.code == REFUSAL_CODE_UNAVAILABLE
    yield
    await asyncio.to_thread(server.start)


def troubles(stack):
    return {each: stack.metric(each[0], f"roundtrip_{each[1]}_total") for each in SIGNS_OF_TROUBLE}


@pytest.mark.parametrize("victim", ["admin", "postgresql"])
async def test_no_game_notices_and_each_is_indexed_once(victim, stack_factory):
    with contextlib.ExitStack() as started:
        server = started.enter_context(Postgres()) if victim == "postgresql" else None
        address = server.new_database() if server else ""
        stack = started.enter_context(
            stack_factory(services=WITH_ADMIN, admin_database=address, **UNLIMITED)
        )
        async with under_load(stack) as played:
            before, played_before = troubles(stack), len(played)
            async with database_down(server, stack) if server else stack.down("admin"):
                await asyncio.sleep(OUTAGE_S)
                meanwhile = len(played) - played_before
            if not server:
                await stack.kill("admin")  # Again, in the middle of catching up.
        assert troubles(stack) == before
        assert meanwhile > 3 * TABLES
        await assert_indexed_once(Operator(stack), played)
    print(f"\n{victim}: {len(played)} games, {meanwhile} of them during the outage")


async def assert_indexed_once(owner, played):
    async def settled_stats():
        with contextlib.suppress(Refused):
            stats = await owner.call(api.GetStatsRequest())
            return sum(day.games for day in stats.days) >= len(played) and stats

    stats = await eventually(settled_stats, 120)
    assert (sum(day.games for day in stats.days), stats.games_running) == (len(played), 0)
    assert sum(each.games for each in stats.seat_wins) == 2 * len(played)
    assert stats.players_total == sum(day.new_players for day in stats.days) == 2 * len(played)

    listed, request = [], api.FindGamesRequest(limit=200)
    while not listed or request.after:
        page = await owner.call(request)
        listed += [game.room_id for game in page.games]
        request.after = page.next
    assert sorted(listed) == sorted(played)
    for room_id in played:
        record = await owner.call(api.GetGameRecordRequest(room_id=room_id))
        assert (record.chat_lines, record.trades > 0) == (1, True), room_id
