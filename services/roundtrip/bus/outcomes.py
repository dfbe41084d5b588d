"""How rooms ended, kept in a queue from the engine until matchmaking has counted them."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

import structlog
from google.protobuf.message import DecodeError
from nats.aio.msg import Msg
from nats.js import api

from roundtrip.bus.store import Store, store_errors
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1.room_pb2 import Outcome

log = structlog.get_logger()

Count = Callable[[Outcome], Awaitable[None]]

_STREAM = "OUTCOMES"
_SUBJECT = "roundtrip.outcome"
_CONSUMER = "matchmaking"
_REDELIVER_S = 5
_LONGEST_DELAY_S = 300
_PULL_S = 2
_PAUSE_S = 0.5
_BATCH = 16


class Outcomes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def declare(self) -> None:
        await self._store.declare(
            api.StreamConfig(
                name=_STREAM,
                subjects=[_SUBJECT],
                retention=api.RetentionPolicy.WORK_QUEUE,
                discard=api.DiscardPolicy.NEW,
            )
        )

    async def monitor(self) -> None:
        await self._store.monitor(_STREAM)

    async def enqueue(self, outcome: Outcome) -> None:
        await self._store.append(_SUBJECT, outcome.SerializeToString())

    async def consume(self, count: Count, ready: Callable[[], bool]) -> None:
        """Shares the outcomes with the other replicas. Each comes again until `count` returns."""
        while True:
            with contextlib.suppress(StoreUnavailable), store_errors():
                if ready():
                    await self._consume_while(count, ready)
            await asyncio.sleep(_PAUSE_S)

    async def _consume_while(self, count: Count, ready: Callable[[], bool]) -> None:
        client = self._store.client
        config = api.ConsumerConfig(
            durable_name=_CONSUMER,
            ack_policy=api.AckPolicy.EXPLICIT,
            ack_wait=_REDELIVER_S,
            # With a limit, enough outcomes that cannot be counted would stop all the others.
            max_ack_pending=-1,
        )
        await self._store.jetstream.add_consumer(_STREAM, config)
        puller = await self._store.jetstream.pull_subscribe_bind(_CONSUMER, _STREAM)
        try:
            while client.is_connected and ready():
                with contextlib.suppress(TimeoutError):
                    # A pull for one returns as soon as there is one. A larger one waits to fill.
                    [first] = await puller.fetch(1, timeout=_PULL_S)
                    messages = [first]
                    if backlog := min(first.metadata.num_pending, _BATCH):
                        with contextlib.suppress(TimeoutError):
                            messages += await puller.fetch(backlog, timeout=_PAUSE_S)
                    await asyncio.gather(*(_take(message, count) for message in messages))
        finally:
            await puller.unsubscribe()


async def _take(message: Msg, count: Count) -> None:
    try:
        outcome = Outcome.FromString(message.data)
    except DecodeError:
        log.error("an outcome is damaged, and is dropped")
        await message.ack()
        return
    try:
        await count(outcome)
    except (StoreUnavailable, Refused) as error:
        log.warning("an outcome will be counted later", room=outcome.room_id, cause=str(error))
    except Exception:
        log.exception("an outcome could not be counted", room=outcome.room_id)
    else:
        await message.ack()
        return
    # It is kept, since a later release may count it, but it takes ever less of the others' time.
    await message.nak(min(_REDELIVER_S * message.metadata.num_delivered, _LONGEST_DELAY_S))
