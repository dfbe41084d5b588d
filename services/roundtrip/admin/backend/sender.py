"""Sends the deliveries that are due, at least once.

A replica takes a *lease* on a delivery by moving its due time ahead, and sends it with no
transaction open. If the replica dies, the delivery falls due again when the lease ends. Each
webhook has slots of its own, so one that is slow or dead holds up no other.
"""

import asyncio
import contextlib
import random
from collections import Counter
from typing import Any

import aiohttp
import structlog
from sqlalchemy import Row, exists, func, select, update

from roundtrip.admin import metrics
from roundtrip.admin.backend.deliveries import WITH_EVENTS
from roundtrip.admin.backend.subs import add_subs
from roundtrip.admin.backend.tables import DELIVERED, FAILED, PENDING, deliveries, webhooks
from roundtrip.admin.backend.webhook_request import TIMEOUT_S, Attempt, new_session, post
from roundtrip.admin.context import Context
from roundtrip.admin.fields import DAY_MS
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.backend_pb2 import BackendEvent

log = structlog.get_logger()

SLOTS = 16
"""Requests at once, from one replica to one webhook."""
LEASE_MS = 3 * TIMEOUT_S * 1000
GIVE_UP_MS = 3 * DAY_MS

_FIRST_RETRY_MS = 2000
_LONGEST_RETRY_MS = 3_600_000
_REST_S = 1.0
"""A slot rests after a failure, so that a dead receiver's backlog cannot keep the database busy."""
_POLL_S = 0.5
_MEASURE_S = 10
_MOST_ATTEMPTS_KEPT = 10


class Sender:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._busy: Counter[str] = Counter()
        self._slot_freed = asyncio.Event()

    async def run(self) -> None:
        sending = Tasks()
        async with new_session() as session:
            try:
                while True:
                    self._slot_freed.clear()
                    try:
                        await self._start_due(session, sending)
                    except StoreUnavailable as error:
                        log.debug("webhooks wait", cause=str(error))
                    except Exception:
                        internal_error("deliveries could not be read")
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(_POLL_S):
                            await self._slot_freed.wait()
            finally:
                await sending.cancel()

    async def _start_due(self, session: aiohttp.ClientSession, sending: Tasks) -> None:
        is_due = deliveries.c.state == PENDING, deliveries.c.due_ms <= self._context.now_ms()
        query = select(webhooks).where(
            exists().where(deliveries.c.webhook == webhooks.c.name, *is_due)
        )
        async with self._context.database.read() as connection:
            wanted = (await connection.execute(query)).all()
        for webhook in (each for each in wanted if self._busy[each.name] < SLOTS):
            due = (
                WITH_EVENTS.where(deliveries.c.webhook == webhook.name, *is_due)
                .order_by(deliveries.c.due_ms)
                .limit(SLOTS - self._busy[webhook.name])
                .with_for_update(of=deliveries, skip_locked=True)
            )
            async with self._context.database.write() as connection:
                rows = (await connection.execute(due)).all()
                lease_ms = self._context.now_ms() + LEASE_MS
                leased = update(deliveries).where(deliveries.c.id.in_([row.id for row in rows]))
                await connection.execute(leased.values(due_ms=lease_ms))
                events = [BackendEvent.FromString(row.event) for row in rows]
                await add_subs(connection, events)
            self._busy[webhook.name] += len(rows)
            for row, event in zip(rows, events, strict=True):
                sending.spawn(self._send(session, webhook, row, event, lease_ms))

    async def _send(
        self,
        session: aiohttp.ClientSession,
        webhook: Row[Any],
        delivery: Row[Any],
        event: BackendEvent,
        lease_ms: int,
    ) -> None:
        now_ms, secrets = self._context.now_ms(), [webhook.secret]
        secrets += (secret for secret, until_ms in webhook.old_secrets if now_ms < until_ms)
        try:
            attempt = await post(session, webhook.url, secrets, event, now_ms)
            with contextlib.suppress(StoreUnavailable):  # It is sent again when its lease ends.
                await self._record(delivery, attempt, lease_ms)
            if not attempt.has_succeeded:
                await asyncio.sleep(_REST_S)
        finally:
            self._busy[webhook.name] -= 1
            self._slot_freed.set()

    async def _record(self, delivery: Row[Any], attempt: Attempt, lease_ms: int) -> None:
        """It changes nothing if the lease has been lost, to another replica or to a resend."""
        now_ms = self._context.now_ms()
        is_too_late = now_ms - delivery.queued_ms >= GIVE_UP_MS
        state = DELIVERED if attempt.has_succeeded else FAILED if is_too_late else PENDING
        metrics.WEBHOOK_ATTEMPTS.labels(state).inc()
        metrics.WEBHOOK_TIME.observe(attempt.duration_ms / 1000)
        if state == FAILED:
            log.warning("a delivery was given up", webhook=delivery.webhook, delivery=delivery.id)
        statement = update(deliveries).filter_by(id=delivery.id, state=PENDING, due_ms=lease_ms)
        async with self._context.database.write() as connection:
            await connection.execute(
                statement.values(
                    state=state,
                    due_ms=now_ms + retry_after_ms(delivery.failures),
                    failures=delivery.failures + (not attempt.has_succeeded),
                    attempt_count=delivery.attempt_count + 1,
                    attempts=[attempt, *delivery.attempts][:_MOST_ATTEMPTS_KEPT],
                )
            )


def retry_after_ms(earlier_failures: int) -> int:
    longest_ms = min(_FIRST_RETRY_MS << earlier_failures, _LONGEST_RETRY_MS)
    return round(longest_ms * random.uniform(0.8, 1))


async def measure_backlog(context: Context) -> None:
    """Runs for ever."""
    query = select(func.count(), func.min(deliveries.c.queued_ms)).filter_by(state=PENDING)
    while True:
        with contextlib.suppress(StoreUnavailable):
            async with context.database.read() as connection:
                pending, oldest_ms = (await connection.execute(query)).one()
            metrics.DELIVERIES_PENDING.set(pending)
            metrics.OLDEST_DELIVERY.set((context.now_ms() - oldest_ms) / 1000 if pending else 0)
        await asyncio.sleep(_MEASURE_S)
