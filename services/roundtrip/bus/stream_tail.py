"""The messages that a stream has gained since some sequence, read up to the present on demand."""

import contextlib
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass

import nats.errors
from nats.aio.subscription import Subscription
from nats.js import api
from nats.js.errors import NotFoundError

from roundtrip.bus.store import Store, store_errors
from roundtrip.runtime.errors import StoreUnavailable

_BATCH = 512
_BATCH_S = 10.0
_IDLE_S = 600
"""After which the server removes the consumer of a reader that has died."""
_NO_MORE = ("404", "408")
_CREATE_ATTEMPTS = 5
"""A consumer can be placed on a node that has just died, which never answers."""


@dataclass(frozen=True)
class TailMessage:
    sequence: int
    subject: str
    headers: dict[str, str]
    data: bytes


class StreamTail:
    def __init__(
        self, store: Store, stream: str, consumer: str, inbox: Subscription, after: int
    ) -> None:
        self.stream = stream
        self._store = store
        self._consumer = consumer
        self._inbox = inbox
        self._sequence = after
        self._delivered = 0

    async def catch_up(self) -> AsyncIterator[list[TailMessage]]:
        """With these, the reader has the stream as it was at some moment during the call."""
        with store_errors():
            info = await self._store.call(f"STREAM.INFO.{self.stream}")
            while True:
                if batch := await self._fetch():
                    yield batch
                # The consumer may be on a node that lags, so the leader has the last word.
                if len(batch) < _BATCH and await self._has_reached(info["state"]["last_seq"]):
                    return

    async def _fetch(self) -> list[TailMessage]:
        await self._store.client.publish(
            f"{api.DEFAULT_PREFIX}.CONSUMER.MSG.NEXT.{self.stream}.{self._consumer}",
            json.dumps({"batch": _BATCH, "no_wait": True}).encode(),
            self._inbox.subject,
        )
        batch: list[TailMessage] = []
        while len(batch) < _BATCH:
            message = await self._inbox.next_msg(_BATCH_S)
            headers = message.headers or {}
            if not message.reply and headers.get(api.Header.STATUS) in _NO_MORE:
                break
            self._delivered += 1
            if not message.reply or message.metadata.sequence.consumer != self._delivered:
                raise StoreUnavailable(f"some of the latest messages of {self.stream} were lost")
            self._sequence = message.metadata.sequence.stream
            batch.append(TailMessage(self._sequence, message.subject, headers, message.data))
        return batch

    async def _has_reached(self, sequence: int) -> bool:
        if self._sequence >= sequence:
            return True
        try:
            await self._store.call(
                f"STREAM.MSG.GET.{self.stream}", seq=self._sequence + 1, next_by_subj=">"
            )
        except NotFoundError:
            return True  # The last messages have been deleted.
        return False


@contextlib.asynccontextmanager
async def open_tail(store: Store, stream: str, after: int) -> AsyncIterator[StreamTail]:
    with store_errors():
        consumer = await _create_consumer(store, stream, after)
        inbox = await store.client.subscribe(store.client.new_inbox())
    try:
        yield StreamTail(store, stream, consumer, inbox, after)
    finally:
        with contextlib.suppress(nats.errors.Error, TimeoutError):
            await inbox.unsubscribe()
            await store.call(f"CONSUMER.DELETE.{stream}.{consumer}")


async def _create_consumer(store: Store, stream: str, after: int) -> str:
    config = api.ConsumerConfig(
        deliver_policy=api.DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=after + 1,
        ack_policy=api.AckPolicy.NONE,
        inactive_threshold=_IDLE_S,
        mem_storage=True,
        num_replicas=1,
    )
    for _ in range(_CREATE_ATTEMPTS):
        with contextlib.suppress(TimeoutError):
            made = await store.call(
                f"CONSUMER.CREATE.{stream}", stream_name=stream, config=config.as_dict()
            )
            return str(made["name"])
    raise TimeoutError
