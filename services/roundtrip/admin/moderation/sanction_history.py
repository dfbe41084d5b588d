"""Writes the history of sanctions, which follows the restrictions."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Context
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation.tables import sanctions as history
from roundtrip.ids import ACCOUNT
from roundtrip.runtime import sanctions
from roundtrip.v1.conduct_pb2 import Sanction
from roundtrip.v1.restriction_pb2 import Restriction

_CHUNK = 5000


def history_row(
    player_id: str, sanction: Sanction, restriction: Restriction, at_ms: int
) -> dict[str, Any]:
    """With no operator and no report."""
    until_ms = sanction.until * 1000 or None
    address_until_s = restriction.address_ban.until if sanction.kind == sanctions.BAN else 0
    return {
        "sanction_id": sanction.id,
        "player_id": player_id,
        "kind": sanction.kind,
        "reason": sanction.reason,
        "at_ms": at_ms,
        "until_ms": until_ms,
        "address_until_ms": int(address_until_s * 1000) or None,
        "operator": "",
        "report_id": "",
        "lifted_by": "",
        "ends_ms": at_ms if sanction.kind == sanctions.WARNING else until_ms,
    }


async def record_missing(context: Context, player_ids: Iterable[str]) -> None:
    """Gives a row to each of their sanctions in force that a crash or a restore left without."""
    async with context.database.read() as connection:
        missing = await _missing_rows(context, connection, player_ids)
    if missing:
        # Again under the lock, so that two replicas add one row.
        async with writing_index(context.database) as connection:
            if rows := await _missing_rows(context, connection, {x["player_id"] for x in missing}):
                await connection.execute(insert(history), rows)


async def _missing_rows(
    context: Context, connection: AsyncConnection, player_ids: Iterable[str]
) -> list[dict[str, Any]]:
    rows, now_s = dict[str, dict[str, Any]](), context.now_ms() / 1000
    for player_id in player_ids:
        restriction = context.restrictions.get(player_id)
        for each in sanctions.in_force(restriction, now_s):
            # A linked guest keeps a copy of what the account has taken over.
            if each.id not in rows or player_id.startswith(ACCOUNT):
                rows[each.id] = history_row(player_id, each, restriction, each.at * 1000)
    ids, column = list(rows), history.c.sanction_id
    for start in range(0, len(ids), _CHUNK):
        query = select(column).where(column.in_(ids[start : start + _CHUNK]))
        for recorded in await connection.scalars(query):
            rows.pop(recorded, None)
    return sorted(rows.values(), key=lambda row: row["at_ms"])
