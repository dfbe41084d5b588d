"""Removes a deleted player's names and lines from the database, and from what operators wrote.

A player chooses their nicknames, and could choose the words of a reason. So only what was written
of their own games and opponents since they first came, or for a report by or of them, is searched.
"""

import json
import re
from collections.abc import Callable, Container
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Select, and_, delete, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend import expiry
from roundtrip.admin.context import Context
from roundtrip.admin.database import insert_new
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation.tables import (
    farm_flags,
    rated_wins,
    report_lines,
    reports,
    sanctions,
    trade_flags,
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
        query = (
            select(sanctions.c.sanction_id, sanctions.c.player_id, players.c.linked_to)
            .outerjoin(players, players.c.id == sanctions.c.player_id)
            .where(_is_related_sanction(player_id))
        )
        related = (await connection.execute(query)).all()
    edit = partial(_mask_reasons, mask, {row.sanction_id for row in related})
    holders = {each for row in related for each in (row.player_id, row.linked_to) if each}
    # First, since the names go with the transaction.
    for holder_id in holders - {player_id}:
        await context.restrictions.change(holder_id, edit)
    async with writing_index(context.database) as connection:
        await _redact_audit_log(connection, player_id, deleted_ms, mask)
        await _redact_reasons(connection, player_id, deleted_ms, mask)
        await _delete_own(connection, player_id, deleted_ms)
        await expiry.forget_player(connection, player_id, deleted_ms)


async def _delete_own(connection: AsyncConnection, player_id: str, deleted_ms: int) -> None:
    for owner, at_ms in (
        (chat_lines.c.player_id, chat_lines.c.at_ms),
        (report_lines.c.player_id, report_lines.c.reported_ms),
        (rated_wins.c.winner_id, rated_wins.c.at_ms),
        (farm_flags.c.player_id, farm_flags.c.at_ms),
        (trade_flags.c.taker_id, trade_flags.c.at_ms),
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
        (sanctions, sanctions.c.id, _is_related_sanction(player_id)),
        (voided_games, voided_games.c.room_id, _is_about_their_game(voided_games, player_id)),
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
    their_reports = _their_reports(player_id)
    report_ids = set(await connection.scalars(their_reports))
    is_related = or_(
        audit_entries.c.player_id == player_id,
        _is_about_an_opponent(audit_entries, player_id),
        _is_about_their_game(audit_entries, player_id),
    )
    may_cite_a_report = or_(
        audit_entries.c.player_id.in_(their_reports.with_only_columns(reports.c.player_id)),
        audit_entries.c.player_id.in_(their_reports.with_only_columns(reports.c.reporter_id)),
    )
    query = select(audit_entries, is_related.label("is_related"))
    for row in (await connection.execute(query.where(or_(is_related, may_cite_a_report)))).all():
        fields = json.loads(row.request)
        if not (row.is_related or fields.get("report_id") in report_ids):
            continue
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


def _mask_reasons(mask: Mask, sanction_ids: Container[str], restriction: Restriction) -> None:
    for sanction in restriction.sanctions:
        if sanction.id in sanction_ids:
            sanction.reason = mask(sanction.reason)


def _is_related_sanction(player_id: str) -> ColumnElement[bool]:
    return or_(
        _is_about_an_opponent(sanctions, player_id),
        sanctions.c.report_id.in_(_their_reports(player_id)),
    )


def _is_about_their_game(table: FromClause, player_id: str) -> ColumnElement[bool]:
    return and_(table.c.room_id.in_(_their_rooms(player_id)), _is_since_they_came(table, player_id))


def _is_about_an_opponent(table: FromClause, player_id: str) -> ColumnElement[bool]:
    others = seats.alias()
    opponents = select(others.c.player_id).where(others.c.room_id.in_(_their_rooms(player_id)))
    return and_(table.c.player_id.in_(opponents), _is_since_they_came(table, player_id))


def _is_since_they_came(table: FromClause, player_id: str) -> ColumnElement[bool]:
    theirs = players.alias()
    first_seen = select(theirs.c.first_seen_ms).where(theirs.c.id == player_id)
    return table.c.at_ms >= first_seen.scalar_subquery()


def _their_rooms(player_id: str) -> Select[Any]:
    return select(seats.c.room_id).where(seats.c.player_id == player_id)


def _their_reports(player_id: str) -> Select[Any]:
    return select(reports.c.id).where(
        or_(reports.c.reporter_id == player_id, reports.c.player_id == player_id)
    )
