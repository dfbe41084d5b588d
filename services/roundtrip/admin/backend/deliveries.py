"""The methods with which an owner inspects deliveries, and sends them again."""

from typing import Any

from sqlalchemy import Row, Update, select, update

from roundtrip.admin.backend.subs import add_subs
from roundtrip.admin.backend.tables import FAILED, PENDING, STATES, backend_events, deliveries
from roundtrip.admin.backend.webhooks import require_webhook
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import read_limit, read_name, read_position, timestamp, to_json
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1 import webhooks_pb2 as api
from roundtrip.v1.backend_pb2 import BackendEvent

WITH_EVENTS = select(deliveries, backend_events.c.event).join(
    backend_events, backend_events.c.position == deliveries.c.position
)


async def list_deliveries(
    context: Context, _: Caller, request: api.ListDeliveriesRequest
) -> api.ListDeliveriesResponse:
    limit = read_limit(request.limit)
    query = WITH_EVENTS.order_by(deliveries.c.id.desc()).limit(limit + 1)
    if request.state not in ("", *STATES):
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="state")
    for column, wanted in (
        (deliveries.c.webhook, request.webhook and read_name(request.webhook)),
        (deliveries.c.state, request.state),
        (backend_events.c.room_id, request.room_id.strip()),
    ):
        query = query.where(column == wanted) if wanted else query
    if request.after:
        query = query.where(deliveries.c.id < read_position(request.after))
    async with context.database.read() as connection:
        rows = (await connection.execute(query)).all()
    last = str(rows[limit - 1].id) if len(rows) > limit else ""
    return api.ListDeliveriesResponse(deliveries=map(_delivery, rows[:limit]), next=last)


async def get_delivery(
    context: Context, _: Caller, request: api.GetDeliveryRequest
) -> api.GetDeliveryResponse:
    query = WITH_EVENTS.where(deliveries.c.id == read_position(request.delivery_id, "delivery_id"))
    async with context.database.read() as connection:
        if (row := (await connection.execute(query)).first()) is None:
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_DELIVERY)
        await add_subs(connection, [event := BackendEvent.FromString(row.event)])
    return api.GetDeliveryResponse(delivery=_delivery(row), body=to_json(event))


async def resend_delivery(
    context: Context, _: Caller, request: api.ResendDeliveryRequest
) -> api.ResendDeliveryResponse:
    statement = _resend(context).filter_by(id=read_position(request.delivery_id, "delivery_id"))
    async with context.database.write() as connection:
        if not (await connection.execute(statement)).rowcount:
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_DELIVERY)
    return api.ResendDeliveryResponse()


async def resend_undelivered(
    context: Context, _: Caller, request: api.ResendUndeliveredRequest
) -> api.ResendUndeliveredResponse:
    statement = _resend(context).where(deliveries.c.state.in_([PENDING, FAILED]))
    async with context.database.write() as connection:
        name = (await require_webhook(connection, request.name)).name
        resent = await connection.execute(statement.filter_by(webhook=name))
    return api.ResendUndeliveredResponse(deliveries=resent.rowcount)


def _resend(context: Context) -> Update:
    now_ms = context.now_ms()
    return update(deliveries).values(state=PENDING, queued_ms=now_ms, due_ms=now_ms, failures=0)


def _delivery(row: Row[Any]) -> api.WebhookDelivery:
    return api.WebhookDelivery(
        id=str(row.id),
        webhook=row.webhook,
        event=BackendEvent.FromString(row.event),
        state=row.state,
        attempt_count=row.attempt_count,
        attempts=(
            api.WebhookDelivery.Attempt(
                at=timestamp(at_ms), status=status, error=error, duration_ms=ms
            )
            for at_ms, status, error, ms in row.attempts
        ),
        next_attempt_at=timestamp(row.due_ms) if row.state == PENDING else None,
    )


HANDLERS: Handlers = {
    api.ListDeliveriesRequest: list_deliveries,
    api.GetDeliveryRequest: get_delivery,
    api.ResendDeliveryRequest: resend_delivery,
    api.ResendUndeliveredRequest: resend_undelivered,
}
