"""Removes a deleted player's names and lines from the database, and from what operators wrote."""

import json
import re
from collections.abc import Callable
from functools import partial

from sqlalchemy import ColumnElement, FromClause, delete, or_, select, union, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Context
from roundtrip.admin.database import insert_new
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation.tables import (
    farm_flags,
    rated_wins,
    report_lines,
    reports,
    sanctions,
    voided_games,
)
from roundtrip.admin.tables import audit_entries, chat_lines, players, seats
from roundtrip.nicknames import without_number
from roundtrip.v1.restriction_pb2 import Restriction

Mask = Callable[[str], str]

_MASK = "***"
_FREE_TEXT = ("reason", "nickname")
"""The fields of audited requests in which an operator writes about a player."""


async def remove_player(context: Context, player_id: str, deleted_ms: int) -> None:
    """What an account has done since it started afresh stays. It can be repeated."""
    async with context.database.read() as connection:
        mask = await _mask_of(connection, player_id)
        sanctioned = select(sanctions.c.player_id).where(_is_acquainted(sanctions, player_id))
        others = set(await connection.scalars(sanctioned)) - {player_id}
    # First, since the names go with the transaction.
    for other_id in others:
        await context.restrictions.change(other_id, partial(_mask_reasons, mask))
    async with writing_index(context.database) as connection:
        await _redact_audit_log(connection, player_id, deleted_ms, mask)
        await _redact_reasons(connection, player_id, deleted_ms, mask)
        await _delete_own(connection, player_id, deleted_ms)


async def _delete_own(connection: AsyncConnection, player_id: str, deleted_ms: int) -> None:
    for owner, at_ms in (
        (chat_lines.c.player_id, chat_lines.c.at_ms),
        (report_lines.c.player_id, report_lines.c.reported_ms),
        (rated_wins.c.winner_id, rated_wins.c.at_ms),
        (farm_flags.c.player_id, farm_flags.c.at_ms),
    ):
        await connection.execute(delete(owner.table).where(owner == player_id, at_ms <= deleted_ms))
    earlier = update(reports).where(reports.c.at_ms <= deleted_ms).values(comment="")
    await connection.execute(earlier.where(reports.c.reporter_id == player_id))
    await connection.execute(earlier.where(reports.c.player_id == player_id).values(nickname=""))

    times = {"first_seen_ms": deleted_ms, "last_seen_ms": deleted_ms}
    await insert_new(connection, players, id=player_id, nicknames=[], search="", **times)
    is_theirs = players.c.id == player_id
    row = (await connection.execute(select(players).where(is_theirs))).one()
    kept = int(row.named_ms > deleted_ms)
    search = "".join(row.search.splitlines(keepends=True)[:kept])
    statement = update(players).where(is_theirs)
    await connection.execute(
        statement.values(nicknames=row.nicknames[:kept], search=search, deleted_ms=deleted_ms)
    )


async def _redact_reasons(
    connection: AsyncConnection, player_id: str, deleted_ms: int, mask: Mask
) -> None:
    own = sanctions.c.player_id == player_id, sanctions.c.at_ms <= deleted_ms
    await connection.execute(update(sanctions).where(*own).values(reason=""))
    for table, key, is_related in (
        (sanctions, sanctions.c.id, _is_acquainted(sanctions, player_id)),
        (voided_games, voided_games.c.room_id, _is_their_room(voided_games, player_id)),
    ):
        for row_id, reason in (
            await connection.execute(select(key, table.c.reason).where(is_related))
        ).all():
            if mask(reason) != reason:
                statement = update(table).where(key == row_id)
                await connection.execute(statement.values(reason=mask(reason)))


async def _redact_audit_log(
    connection: AsyncConnection, player_id: str, deleted_ms: int, mask: Mask
) -> None:
    """Who did what, to whom and when all stay."""
    is_related = or_(
        audit_entries.c.player_id == player_id,
        _is_acquainted(audit_entries, player_id),
        _is_their_room(audit_entries, player_id),
    )
    for row in (await connection.execute(select(audit_entries).where(is_related))).all():
        fields = json.loads(row.request)
        is_own = row.player_id == player_id and row.at_ms <= deleted_ms
        redacted = fields | {
            name: _MASK if is_own else mask(fields[name]) for name in _FREE_TEXT if name in fields
        }
        if redacted != fields:
            statement = update(audit_entries).where(audit_entries.c.id == row.id)
            await connection.execute(
                statement.values(request=json.dumps(redacted, ensure_ascii=False))
            )


async def _mask_of(connection: AsyncConnection, player_id: str) -> Mask:
    """It hides their nicknames, wherever one stands as a word."""
    texts = set(
        await connection.scalar(select(players.c.nicknames).where(players.c.id == player_id)) or ()
    )
    for table in (chat_lines, report_lines, reports):
        query = select(table.c.nickname).where(table.c.player_id == player_id).distinct()
        texts.update(map(without_number, await connection.scalars(query)))
    # The guards are ASCII, since Korean joins its particles to a name.
    longest_first = map(re.escape, sorted(filter(None, texts), key=len, reverse=True))
    pattern = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(longest_first) or '(?!)'})(?![a-z0-9])", re.I)
    return partial(pattern.sub, _MASK)


def _mask_reasons(mask: Mask, restriction: Restriction) -> None:
    for sanction in restriction.sanctions:
        sanction.reason = mask(sanction.reason)


def _is_their_room(table: FromClause, player_id: str) -> ColumnElement[bool]:
    return table.c.room_id.in_(select(seats.c.room_id).where(seats.c.player_id == player_id))


def _is_acquainted(table: FromClause, player_id: str) -> ColumnElement[bool]:
    """Only these are searched, or a nickname could be chosen to blot a word out of every reason."""
    others = seats.alias()
    acquaintances = union(
        select(others.c.player_id).where(_is_their_room(others, player_id)),
        select(reports.c.player_id).where(reports.c.reporter_id == player_id),
        select(reports.c.reporter_id).where(reports.c.player_id == player_id),
    )
    return table.c.player_id.in_(acquaintances)
