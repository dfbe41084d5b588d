"""The audit log. An entry is stored before its call is carried out, so no call goes unrecorded."""

import copy
import json
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from sqlalchemy import insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection
from yarl import URL

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import read_limit, read_position, timestamp
from roundtrip.admin.moderation.tables import reports
from roundtrip.admin.tables import audit_entries
from roundtrip.v1 import admin_pb2 as api

STARTED = "started"
DONE = "done"

_FILTERS = ("operator", "method", "player_id", "room_id")
_LONGEST_ID = 40


async def record(
    context: Context,
    caller: Caller,
    method: str,
    request: Message | None = None,
    outcome: str = STARTED,
) -> int:
    """Returns the entry's id."""
    fields = _fields_of(request) if request else {}
    async with context.database.write() as connection:
        player_id, room_id = await _subject_of(connection, fields)
        statement = insert(audit_entries).values(
            at_ms=context.now_ms(),
            operator=caller.name,
            method=method,
            player_id=player_id[:_LONGEST_ID],
            room_id=room_id[:_LONGEST_ID],
            request=json.dumps(fields, ensure_ascii=False),
            outcome=outcome,
        )
        return int((await connection.execute(statement.returning(audit_entries.c.id))).scalar_one())


def _fields_of(request: Message) -> dict[str, Any]:
    """Without those marked `debug_redact`, which say who a player is, since the log is for good."""
    redacted = copy.copy(request)
    _redact(redacted)
    return MessageToDict(redacted, preserving_proto_field_name=True)


def _redact(message: Message) -> None:
    for field, value in message.ListFields():
        if field.GetOptions().debug_redact:
            setattr(message, field.name, "***")
        elif field.name == "url":
            setattr(message, field.name, _origin_of(value))
        for each in value if field.is_repeated else [value]:
            if isinstance(each, Message):
                _redact(each)


def _origin_of(url: str) -> str:
    """A password, path or query may be a secret."""
    try:
        return str(URL(url.strip()).origin())
    except ValueError:
        return "***"


async def _subject_of(connection: AsyncConnection, fields: dict[str, Any]) -> tuple[str, str]:
    """The player and the room that a request names, or else those of the report that it names."""
    if "report_id" in fields and "player_id" not in fields:
        query = select(reports).where(reports.c.id == fields["report_id"])
        if report := (await connection.execute(query)).first():
            return report.player_id, report.room_id
    return fields.get("player_id", ""), fields.get("room_id", "")


async def finish(context: Context, entry_id: int, outcome: str) -> None:
    statement = update(audit_entries).where(audit_entries.c.id == entry_id).values(outcome=outcome)
    async with context.database.write() as connection:
        await connection.execute(statement)


async def list_entries(
    context: Context, _: Caller, request: api.ListAuditEntriesRequest
) -> api.ListAuditEntriesResponse:
    limit = read_limit(request.limit)
    query = select(audit_entries).order_by(audit_entries.c.id.desc()).limit(limit + 1)
    for name in _FILTERS:
        if wanted := getattr(request, name).strip():
            query = query.where(audit_entries.c[name] == wanted)
    if request.after:
        query = query.where(audit_entries.c.id < read_position(request.after))
    async with context.database.read() as connection:
        rows = (await connection.execute(query)).all()
    entries = (
        api.AuditEntry(
            at=timestamp(row.at_ms),
            operator=row.operator,
            method=row.method,
            player_id=row.player_id,
            room_id=row.room_id,
            request=row.request,
            outcome=row.outcome,
        )
        for row in rows[:limit]
    )
    last = str(rows[limit - 1].id) if len(rows) > limit else ""
    return api.ListAuditEntriesResponse(entries=entries, next=last)


HANDLERS: Handlers = {api.ListAuditEntriesRequest: list_entries}
