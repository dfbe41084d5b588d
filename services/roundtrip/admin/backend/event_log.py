"""The events for an app's backend, in the order in which they were stored.

An event is appended in the transaction that indexes its cause, with a delivery for each webhook.
That transaction holds the index's lock until it commits, so positions become visible in order and
a cursor skips none. A position is the microsecond of storing, or one more than the last if that is
later. So it is not used again after the database is restored from a backup.
"""

import hashlib
from collections.abc import Iterable

from sqlalchemy import insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend.subs import add_subs
from roundtrip.admin.backend.tables import (
    PENDING,
    backend_events,
    deliveries,
    event_bounds,
    webhooks,
)
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.database import insert_new
from roundtrip.admin.fields import DAY_MS, read_limit, read_position, timestamp
from roundtrip.refusal import Refused
from roundtrip.runtime import events
from roundtrip.v1 import backend_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes

GAME_BEGAN = "game.began"
GAME_ENDED = "game.ended"
RATING_CHANGED = "rating.changed"
REPORT_FILED = "report.filed"
TURN_WAITING = "turn.waiting"
TYPES = (GAME_BEGAN, GAME_ENDED, RATING_CHANGED, REPORT_FILED, TURN_WAITING)


def position_at(at_ms: int) -> int:
    return at_ms * 1000


def read_types(types: Iterable[str]) -> list[str]:
    if not (asked := set(types)) <= set(TYPES):
        cause = f"The types are {', '.join(TYPES)}."
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="type", cause=cause)
    return sorted(asked)


async def append(
    connection: AsyncConnection,
    event_type: str,
    cause: str,
    at_ms: int,
    data: api.BackendEvent.Data,
    player_id: str | None = None,
) -> None:
    """Within `writing_index`. The same type and cause give the same id, and are stored once."""
    event_id = "evt_" + hashlib.sha256(f"{event_type} {cause}".encode()).hexdigest()[:32]
    event = api.BackendEvent(id=event_id, type=event_type, timestamp=timestamp(at_ms), data=data)
    now_ms, last = events.now_ms(), await connection.scalar(select(event_bounds.c.last))
    position = max((last or 0) + 1, position_at(now_ms))
    if not await insert_new(
        connection,
        backend_events,
        position=position,
        id=event_id,
        type=event_type,
        at_ms=at_ms,
        room_id=getattr(data, data.WhichOneof("kind") or "").room_id,
        player_id=player_id,
        event=event.SerializeToString(),
    ):
        return
    bounds = insert(event_bounds).values(id=1) if last is None else update(event_bounds)
    await connection.execute(bounds.values(last=position))
    delivery = {"position": position, "state": PENDING, "queued_ms": now_ms, "due_ms": now_ms}
    # An event may be indexed long after it happened, and is no news to a webhook added since.
    earlier = select(webhooks.c.name, webhooks.c.types).where(webhooks.c.created_ms <= at_ms)
    for webhook in await connection.execute(earlier):
        if not webhook.types or event_type in webhook.types:
            row = {"webhook": webhook.name, "attempts": [], **delivery}
            await connection.execute(insert(deliveries), row)


async def list_events(
    context: Context, _: Caller, request: api.ListEventsRequest
) -> api.ListEventsResponse:
    limit, after = read_limit(request.limit), read_position(request.after or "0")
    position = backend_events.c.position
    query = select(position, backend_events.c.event).order_by(position).limit(limit + 1)
    if types := read_types(request.types):
        query = query.where(backend_events.c.type.in_(types))
    async with context.database.read() as connection:
        last = await connection.scalar(select(event_bounds.c.last)) or 0
        if after > max(last, position_at(events.now_ms() + DAY_MS)):
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="after")
        rows = (await connection.execute(query.where(position > after, position <= last))).all()
        # Read last, so that it covers whatever expired before those were read.
        expired = await connection.scalar(select(event_bounds.c.expired)) or 0
        if request.after and after < expired:
            raise Refused(codes.REFUSAL_CODE_CURSOR_EXPIRED)
        found = [api.BackendEvent.FromString(row.event) for row in rows[:limit]]
        await add_subs(connection, found)
    more = len(rows) > limit
    reached = rows[limit - 1].position if more else max(after, last)
    return api.ListEventsResponse(events=found, next=str(reached), more=more)


HANDLERS: Handlers = {api.ListEventsRequest: list_events}
