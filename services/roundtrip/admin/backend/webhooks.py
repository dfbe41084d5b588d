"""The methods with which an owner says where events are sent."""

import base64
import contextlib
import secrets
from typing import Any

from sqlalchemy import Row, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection
from yarl import URL

from roundtrip.admin.backend.event_log import TYPES, read_types
from roundtrip.admin.backend.tables import FAILED, PENDING, deliveries, webhooks
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import DAY_MS, read_name
from roundtrip.admin.index import writing_index
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1 import webhooks_pb2 as api

MOST_WEBHOOKS = 10
_MOST_OLD_SECRETS = 10


async def list_webhooks(context: Context, _: Caller, __: object) -> api.ListWebhooksResponse:
    async with context.database.read() as connection:
        rows = (await connection.execute(select(webhooks).order_by(webhooks.c.name))).all()
        listed = [await _describe(connection, row) for row in rows]
    return api.ListWebhooksResponse(webhooks=listed, types=TYPES)


async def set_webhook(
    context: Context, _: Caller, request: api.SetWebhookRequest
) -> api.SetWebhookResponse:
    name, now_ms = read_name(request.name), context.now_ms()
    fields: dict[str, object] = {"url": _read_url(request.url), "types": read_types(request.types)}
    # Under the index's lock, so that each event is stored wholly before the change or after it.
    async with writing_index(context.database) as connection:
        known = {row.name: row for row in await connection.execute(select(webhooks))}
        if old := known.get(name):
            if request.new_secret:
                # Earlier ones too: after a repeated call, the receiver still has one of those.
                signing = [[old.secret, now_ms + DAY_MS], *old.old_secrets][:_MOST_OLD_SECRETS]
                fields |= {"secret": _new_secret(), "old_secrets": signing}
            if request.keep_types:
                del fields["types"]
            await connection.execute(update(webhooks).filter_by(name=name).values(fields))
            if fields["url"] != old.url:
                waiting = update(deliveries).filter_by(webhook=name, state=PENDING)
                await connection.execute(
                    waiting.values(queued_ms=now_ms, due_ms=now_ms, failures=0)
                )
        elif len(known) < MOST_WEBHOOKS:
            fields |= {
                "name": name,
                "secret": _new_secret(),
                "old_secrets": [],
                "created_ms": now_ms,
            }
            await connection.execute(insert(webhooks).values(fields))
        else:
            raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="webhooks", most=MOST_WEBHOOKS)
        row = await require_webhook(connection, name)
        return api.SetWebhookResponse(webhook=await _describe(connection, row), secret=row.secret)


async def remove_webhook(
    context: Context, _: Caller, request: api.RemoveWebhookRequest
) -> api.RemoveWebhookResponse:
    async with writing_index(context.database) as connection:
        name = (await require_webhook(connection, request.name)).name
        await connection.execute(delete(deliveries).filter_by(webhook=name))
        await connection.execute(delete(webhooks).filter_by(name=name))
    return api.RemoveWebhookResponse()


async def require_webhook(connection: AsyncConnection, name: str) -> Row[Any]:
    row = (await connection.execute(select(webhooks).filter_by(name=read_name(name)))).first()
    if row is None:
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_WEBHOOK)
    return row


def _read_url(text: str) -> str:
    with contextlib.suppress(ValueError):
        url = URL(text := text.strip())
        is_plain = text.isprintable() and " " not in text and "@" not in url.raw_authority
        if is_plain and url.scheme in ("http", "https") and url.host and url.port:
            return str(url.with_fragment(None))
    cause = "It needs http:// or https:// and a host, and no space, user or password."
    raise Refused(codes.REFUSAL_CODE_MALFORMED, field="url", cause=cause)


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


async def _describe(connection: AsyncConnection, row: Row[Any]) -> api.Webhook:
    counting = select(func.count()).select_from(deliveries)
    pending, failed = [
        await connection.scalar(counting.filter_by(webhook=row.name, state=state)) or 0
        for state in (PENDING, FAILED)
    ]
    return api.Webhook(name=row.name, url=row.url, types=row.types, pending=pending, failed=failed)


HANDLERS: Handlers = {
    api.ListWebhooksRequest: list_webhooks,
    api.SetWebhookRequest: set_webhook,
    api.RemoveWebhookRequest: remove_webhook,
}
