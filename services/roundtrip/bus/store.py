"""JetStream, with every failure reduced to Conflict or StoreUnavailable."""

import asyncio
import base64
import bisect
import contextlib
import json
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import nats.errors
import structlog
from nats.aio.client import Client
from nats.js import api
from nats.js.errors import APIError, NotFoundError, ServiceUnavailableError

from roundtrip.bus import versions
from roundtrip.bus.capacity import Capacity
from roundtrip.bus.requester import FAILURES, Requester, read_reply
from roundtrip.runtime.errors import CannotRun, Conflict, StoreFull, StoreUnavailable

log = structlog.get_logger()

Result = TypeVar("Result")

TIMEOUT_S = 2.0
RESTORING = "RESTORING"
"""A stream that exists from the start of a restore until its end."""
_FENCE = "Nats-Expected-Last-Subject-Sequence"
_DECLARE_S = 60
_MONITOR_S = 1.0
_WRONG_SEQUENCE = (10071, 10164)
_NO_SPACE = (10002, 10023, 10077)
_NO_MESSAGE = 10037
_LIST_S = 10.0
_LIST_OVERLAP = 1000


@contextlib.contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise _reduced(error) from error


def _reduced(error: Exception) -> Conflict | StoreUnavailable:
    if isinstance(error, APIError) and error.err_code in _WRONG_SEQUENCE:
        return Conflict()
    if isinstance(error, APIError) and error.err_code in _NO_SPACE:
        return StoreFull(repr(error))
    return StoreUnavailable(repr(error))


@dataclass(frozen=True, slots=True)
class StoredMessage:
    sequence: int
    subject: str
    data: bytes
    time: str

    @property
    def at_ms(self) -> int:
        """When the server stored it, since 1970."""
        return int(datetime.fromisoformat(self.time).timestamp() * 1000)


class Store:
    def __init__(self, client: Client, replicas: int, folder: Path | None = None) -> None:
        self.client = client
        self.replicas = replicas
        self.jetstream = client.jetstream(timeout=TIMEOUT_S)
        self.capacity = Capacity(client, folder)
        self.is_usable = True
        self.stored_bytes = 0
        self._requester = Requester(client)
        self._polls = 0
        self._last_answered_poll = 0

    async def call(
        self, method: str, timeout_s: float = TIMEOUT_S, /, **arguments: object
    ) -> dict[str, Any]:
        """Calls JetStream's API. Belongs within `store_errors`."""
        data = json.dumps(arguments).encode() if arguments else b""
        return await self._requester.request(f"{api.DEFAULT_PREFIX}.{method}", data, timeout_s)

    async def monitor(self, *streams: str) -> None:
        """Runs for ever, noting the streams' size and whether each has a leader that answers."""
        while True:
            self._polls += 1
            try:
                with store_errors():
                    infos = [await self.call(f"STREAM.INFO.{stream}") for stream in streams]
                self._last_answered_poll = self._polls
                self.stored_bytes = sum(info["state"]["bytes"] for info in infos)
                self.is_usable = all(map(_has_leader, infos))
            except StoreUnavailable:
                self.is_usable = False
            await asyncio.sleep(_MONITOR_S)

    async def declare(self, config: api.StreamConfig) -> None:
        """Makes a stream, or brings it up to date. Raises CannotRun."""
        self.check_copies(self.replicas)
        config = replace(config, num_replicas=self.replicas, storage=api.StorageType.FILE)

        async def attempt() -> None:
            await self._check_not_restoring()
            try:
                found = await self.jetstream.stream_info(config.name or "")
            except NotFoundError:
                await self.jetstream.add_stream(config)
            else:
                await self._update(found.config, config)

        await self.retry_at_startup(f"the stream {config.name}", attempt)

    async def _check_not_restoring(self) -> None:
        with contextlib.suppress(NotFoundError):
            await self.jetstream.stream_info(RESTORING)
            raise CannotRun(
                "A restore into this store has not finished: wait for it, or restore again."
            )

    async def _update(self, old: api.StreamConfig, new: api.StreamConfig) -> None:
        """Never lowers the copies, or one process with the default setting would cost them all."""
        copies = max(old.num_replicas or 1, self.replicas)
        self.check_copies(copies)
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

    def check_copies(self, copies: int) -> None:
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

    async def append(
        self, subject: str, data: bytes, after: int | None = None, *, message_id: str = ""
    ) -> int:
        """Stores a message and returns its sequence.

        With `after`, it is stored only if that is the sequence of the subject's last message, or
        is 0 and the subject has none. One that repeats a recent `message_id` is not stored again.
        """
        headers = {"Nats-Msg-Id": message_id} if message_id else {}
        if after is not None:
            headers[_FENCE] = str(after)
        polls, reconnects = self._polls, self.client.stats["reconnects"]
        with store_errors():
            try:
                ack = await self._requester.request(subject, data, TIMEOUT_S, headers or None)
            except TimeoutError:
                self._note_timeout(polls, reconnects)
                raise
        return int(ack["seq"])

    def append_soon(
        self, subject: str, data: bytes, after: int, on_done: Callable[[int | Exception], None]
    ) -> None:
        """The same with no task or future: calls back with what `append` would return or raise."""
        polls, reconnects = self._polls, self.client.stats["reconnects"]

        def on_reply(reply: bytes | Exception) -> None:
            try:
                result = read_reply(reply)["seq"]
            except Exception as error:
                if isinstance(error, TimeoutError):
                    self._note_timeout(polls, reconnects)
                result = _reduced(error)
            on_done(result)

        self._requester.request_soon(subject, data, TIMEOUT_S, {_FENCE: str(after)}, on_reply)

    def _note_timeout(self, polls: int, reconnects: int) -> None:
        """Takes the counts as they were when the write began."""
        # In a cluster, a write is also lost when its stream changes leader.
        is_alone = self.replicas == 1 and reconnects == self.client.stats["reconnects"]
        if is_alone and self._last_answered_poll > polls:
            self.capacity.on_write_ignored()

    async def last(self, stream: str, subject: str) -> tuple[int, bytes] | None:
        """A subject's last message and its sequence, from the leader, so never a stale one."""
        return await self._get(stream, last_by_subj=subject)

    async def read(self, stream: str, subject: str) -> list[bytes]:
        """Every message that a subject has now, oldest first, for a subject that has few.

        It asks the leader for each, since a consumer can be placed on a node that has just died.
        """
        if not (last := await self.last(stream, subject)):
            return []
        earlier, sequence = [], 0
        while found := await self._get(stream, seq=sequence + 1, next_by_subj=subject):
            sequence, data = found
            if sequence >= last[0]:
                break
            earlier.append(data)
        return [*earlier, last[1]]

    async def _get(self, stream: str, **which: object) -> tuple[int, bytes] | None:
        message = await self.message(stream, **which)
        return (message.sequence, message.data) if message else None

    async def message(self, stream: str, **which: object) -> StoredMessage | None:
        """The one that STREAM.MSG.GET finds with these arguments, from the leader."""
        with store_errors():
            try:
                found = (await self.call(f"STREAM.MSG.GET.{stream}", **which))["message"]
            except NotFoundError as error:
                if error.err_code != _NO_MESSAGE:
                    raise
                return None
        data = base64.b64decode(found.get("data", ""))
        return StoredMessage(found["seq"], found["subject"], data, found["time"])

    async def subjects(self, stream: str, pattern: str) -> list[str]:
        """Every subject that has a message throughout the call, and perhaps some others."""
        found: list[str] = []
        offset = 0
        while True:
            with store_errors():
                info = await self.call(
                    f"STREAM.INFO.{stream}", _LIST_S, subjects_filter=pattern, offset=offset
                )
            page = sorted(info["state"].get("subjects", ()))
            # Pages overlap, since a subject that goes moves all the later ones forward.
            if offset and found and not (page and page[0] <= found[-1]):
                offset = max(0, offset - max(_LIST_OVERLAP, offset - info.get("total", 0)))
                continue
            found += page[bisect.bisect(page, found[-1]) :] if found else page
            if offset + len(page) >= info.get("total", 0):
                return found
            offset += len(page) - _LIST_OVERLAP

    async def delete(self, stream: str, sequence: int) -> None:
        """Removes one message, if it is still there."""
        with store_errors():
            try:
                # Erasing has the server overwrite the message on disk, which is slow.
                await self.call(f"STREAM.MSG.DELETE.{stream}", seq=sequence, no_erase=True)
            except APIError as error:
                if isinstance(error, ServiceUnavailableError):
                    raise

    async def purge(self, stream: str, subject: str) -> None:
        with store_errors():
            await self.call(f"STREAM.PURGE.{stream}", filter=subject)


def _has_leader(info: dict[str, Any]) -> bool:
    cluster = info.get("cluster") or {}
    return not cluster.get("replicas") or bool(cluster.get("leader"))
