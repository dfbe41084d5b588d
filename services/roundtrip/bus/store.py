"""JetStream, with every failure reduced to Conflict or StoreUnavailable."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import nats.errors
import structlog
from nats.aio.client import Client
from nats.js import api
from nats.js.errors import APIError, NotFoundError

from roundtrip.bus import versions
from roundtrip.bus.appender import Appender
from roundtrip.runtime.errors import CannotRun, Conflict, StoreFull, StoreUnavailable

log = structlog.get_logger()

Result = TypeVar("Result")

TIMEOUT_S = 2.0
_DECLARE_S = 60
_MONITOR_S = 1.0
_WRONG_SEQUENCE = (10071, 10164)
_NO_SPACE = (10002, 10023, 10077)
_READ_BATCH = 256


@contextlib.contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except (nats.errors.Error, TimeoutError, OSError) as error:
        if isinstance(error, APIError) and error.err_code in _WRONG_SEQUENCE:
            raise Conflict from None
        if isinstance(error, APIError) and error.err_code in _NO_SPACE:
            raise StoreFull(repr(error)) from error
        raise StoreUnavailable(repr(error)) from error


class Store:
    def __init__(self, client: Client, replicas: int) -> None:
        self.client = client
        self.replicas = replicas
        self.jetstream = client.jetstream(timeout=TIMEOUT_S)
        self._appender = Appender(client, TIMEOUT_S)
        self.is_usable = True
        self.stored_bytes = 0

    async def monitor(self, *streams: str) -> None:
        """Runs for ever, noting the streams' size and whether each has a leader that answers."""
        while True:
            try:
                with store_errors():
                    infos = [await self.jetstream.stream_info(stream) for stream in streams]
                self.stored_bytes = sum(info.state.bytes for info in infos)
                self.is_usable = all(map(_has_leader, infos))
            except StoreUnavailable:
                self.is_usable = False
            await asyncio.sleep(_MONITOR_S)

    async def declare(self, config: api.StreamConfig) -> None:
        """Makes a stream, or brings it up to date. Raises CannotRun."""
        self._check_copies(self.replicas)
        config = replace(config, num_replicas=self.replicas, storage=api.StorageType.FILE)

        async def attempt() -> None:
            try:
                found = await self.jetstream.stream_info(config.name or "")
            except NotFoundError:
                await self.jetstream.add_stream(config)
            else:
                await self._update(found.config, config)

        await self.retry_at_startup(f"the stream {config.name}", attempt)

    async def _update(self, old: api.StreamConfig, new: api.StreamConfig) -> None:
        """Never lowers the copies, or one process with the default setting would cost them all."""
        copies = max(old.num_replicas or 1, self.replicas)
        self._check_copies(copies)
        await self.jetstream.update_stream(replace(new, num_replicas=copies))
        if copies > self.replicas:
            log.warning(
                "a stream keeps more copies than store_replicas", stream=new.name, copies=copies
            )
        if new.max_age and (not old.max_age or old.max_age - new.max_age >= 1):
            log.warning(
                "a stream's retention was shortened",
                stream=new.name,
                from_seconds=old.max_age or None,
                to_seconds=new.max_age,
            )

    def _check_copies(self, copies: int) -> None:
        server = self.client.connected_server_version
        if copies > 1 and (0, 0) < (server.major, server.minor) < versions.OLDEST_THAT_REPLICATES:
            raise CannotRun(
                f"nats-server {server.major}.{server.minor} can lose moves in a stream of {copies} "
                f"copies: use {versions.dotted(versions.OLDEST_THAT_REPLICATES)} or later."
            )

    async def retry_at_startup(self, what: str, attempt: Callable[[], Awaitable[Result]]) -> Result:
        """Repeats a step of start-up, since a new cluster takes a while to elect its leaders."""
        deadline = asyncio.get_running_loop().time() + _DECLARE_S
        while True:
            try:
                return await attempt()
            except (nats.errors.Error, TimeoutError, StoreUnavailable) as error:
                if asyncio.get_running_loop().time() > deadline:
                    raise CannotRun(f"Cannot set up {what} in JetStream: {error}") from None
                await asyncio.sleep(0.25)

    async def append(self, subject: str, data: bytes, after: int | None = None) -> int:
        """Stores a message and returns its sequence.

        With `after`, it is stored only if that is the sequence of the subject's last message, or
        is 0 and the subject has none.
        """
        fence = None if after is None else {"Nats-Expected-Last-Subject-Sequence": str(after)}
        with store_errors():
            return await self._appender.append(subject, data, fence)

    async def last(self, stream: str, subject: str) -> tuple[int, bytes] | None:
        """A subject's last message and its sequence, from the leader, so never a stale one."""
        with store_errors():
            try:
                message = await self.jetstream.get_last_msg(stream, subject, direct=False)
            except NotFoundError as error:
                if error.err_code != 10037:  # Anything but "no message found".
                    raise
                return None
        return message.seq or 0, message.data or b""

    async def subjects(self, stream: str, pattern: str) -> list[str]:
        with store_errors():
            info = await self.jetstream.stream_info(stream, subjects_filter=pattern)
        return list(info.state.subjects or ())

    async def read(self, stream: str, subject: str) -> AsyncIterator[bytes]:
        """Every message that a subject has now, oldest first."""
        config = api.ConsumerConfig(
            filter_subject=subject,
            ack_policy=api.AckPolicy.EXPLICIT,
            max_ack_pending=-1,
            inactive_threshold=5,
            mem_storage=True,
            num_replicas=1,
        )
        with store_errors():
            consumer = await self.jetstream.add_consumer(stream, config)
            left = consumer.num_pending or 0
            if not left:
                return
            puller = await self.jetstream.pull_subscribe_bind(consumer.name, stream)
            try:
                while left > 0:
                    messages = await puller.fetch(min(left, _READ_BATCH), timeout=TIMEOUT_S)
                    left -= len(messages)
                    for message in messages:
                        yield message.data
            finally:
                await puller.unsubscribe()

    async def purge(self, stream: str, subject: str) -> None:
        with store_errors():
            await self.jetstream.purge_stream(stream, subject=subject)


def _has_leader(info: api.StreamInfo) -> bool:
    return not info.cluster or not info.cluster.replicas or bool(info.cluster.leader)
