"""Indexes how many players are online, and how long they wait in the queue."""

import bisect

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.database import add_to, insert
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.tables import gateway_counts, online_peaks, wait_totals
from roundtrip.runtime.events import ONLINE_EVERY_S
from roundtrip.v1.events_pb2 import ServiceEvent

PEAK_STEPS_MS = (300_000, 3_600_000, DAY_MS)
WAIT_BARS_S = (0, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300)

_COUNT_LASTS_MS = ONLINE_EVERY_S * 1500
"""A gateway that has said nothing for this long has gone."""


async def online_counted(connection: AsyncConnection, event: ServiceEvent) -> None:
    count = {"at_ms": event.at_ms, "players": event.players_online.players}
    await connection.execute(
        insert(connection, gateway_counts)
        .values(gateway=event.players_online.gateway, **count)
        .on_conflict_do_update(
            index_elements=["gateway"], set_=count, where=gateway_counts.c.at_ms <= event.at_ms
        )
    )
    online = await players_online(connection, event.at_ms)
    statement = insert(connection, online_peaks)
    await connection.execute(
        statement.on_conflict_do_update(
            index_elements=["step_ms", "at_ms"],
            set_={"players": statement.excluded.players},
            where=online_peaks.c.players < statement.excluded.players,
        ),
        [
            {"step_ms": step_ms, "at_ms": event.at_ms // step_ms * step_ms, "players": online}
            for step_ms in PEAK_STEPS_MS
        ],
    )


async def queue_waited(connection: AsyncConnection, event: ServiceEvent) -> None:
    key = {"day": event.at_ms // DAY_MS, "game": event.queue_waited.game}
    for waited_ms in event.queue_waited.waits_ms:
        bar = {"from_seconds": WAIT_BARS_S[bisect.bisect(WAIT_BARS_S, waited_ms / 1000) - 1]}
        await add_to(connection, wait_totals, key | bar, tickets=1, waited_ms=waited_ms)


async def players_online(connection: AsyncConnection, at_ms: int) -> int:
    is_fresh = gateway_counts.c.at_ms.between(at_ms - _COUNT_LASTS_MS, at_ms + _COUNT_LASTS_MS)
    query = select(func.sum(gateway_counts.c.players)).where(is_fresh)
    return int(await connection.scalar(query) or 0)
