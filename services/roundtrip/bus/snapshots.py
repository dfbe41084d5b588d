"""JetStream's own snapshots of streams, which nats-py has no calls for.

A snapshot is not of one moment. The server reads the stream from its oldest message on while
writes continue, so it misses a subject whose message is replaced before it gets there. A
StreamTail supplies what was written meanwhile.
"""

import contextlib
import json
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import Any

import nats.errors
from nats.js import api
from nats.js.errors import APIError, NotFoundError

from roundtrip.bus.store import Store, store_errors
from roundtrip.runtime.errors import StoreUnavailable

StreamInfo = dict[str, Any]
"""JetStream's own description of a stream, with its `config` and its `state`."""

CHUNK_BYTES = 128 * 1024
_CHUNK_S = 60.0
_LAST_CHUNK_S = 3600.0
"""An older server unpacks the whole snapshot before it answers."""
_REQUEST_S = 30.0
_COMPLETE = "204"


async def list_streams(store: Store) -> list[StreamInfo]:
    streams: list[StreamInfo] = []
    while True:
        with store_errors():
            page = await store.call("STREAM.LIST", _REQUEST_S, offset=len(streams))
        if missing := page.get("missing"):
            raise StoreUnavailable(f"no leader answers for {', '.join(missing)}")
        streams += page["streams"] or []
        if len(streams) >= page["total"]:
            return streams


async def delete_stream(store: Store, name: str) -> None:
    with store_errors(), contextlib.suppress(NotFoundError):
        await store.call(f"STREAM.DELETE.{name}", _REQUEST_S)


async def take_snapshot(
    store: Store, name: str, write: Callable[[bytes], Awaitable[object]]
) -> StreamInfo:
    """Returns the stream as it was at the start.

    Consumers are left out. Restored, one could be ahead of what its reader had stored.
    """
    client = store.client
    with store_errors():
        inbox, reconnects = client.new_inbox(), client.stats["reconnects"]
        chunks = await client.subscribe(inbox)
        try:
            began = await store.call(
                f"STREAM.SNAPSHOT.{name}",
                _REQUEST_S,
                deliver_subject=inbox,
                no_consumers=True,
                chunk_size=CHUNK_BYTES,
            )
            while (chunk := await chunks.next_msg(_CHUNK_S)).data:
                await write(chunk.data)
                if chunk.reply:
                    await client.publish(chunk.reply)
        finally:
            with contextlib.suppress(nats.errors.Error):
                await chunks.unsubscribe()
    headers = chunk.headers or {}
    if headers.get(api.Header.STATUS, _COMPLETE) != _COMPLETE:
        raise StoreUnavailable(f"the snapshot of {name} broke off: {headers}")
    if client.stats["reconnects"] != reconnects:
        raise StoreUnavailable(f"the connection was lost during the snapshot of {name}")
    return {"config": began["config"], "state": began["state"]}


async def restore_snapshot(store: Store, stream: StreamInfo, chunks: AsyncIterable[bytes]) -> int:
    """Makes the stream, with the store's number of copies. Returns its last sequence."""
    config = stream["config"] | {"num_replicas": store.replicas}
    with store_errors():
        ready = await store.call(
            f"STREAM.RESTORE.{config['name']}", _REQUEST_S, config=config, state=stream["state"]
        )

        async def send(chunk: bytes, timeout_s: float) -> StreamInfo:
            reply = await store.client.request(ready["deliver_subject"], chunk, timeout_s)
            answer: StreamInfo = json.loads(reply.data or b"{}")
            if "error" in answer:
                raise APIError.from_error(answer["error"])
            return answer

        async for chunk in chunks:
            await send(chunk, _CHUNK_S)
        return int((await send(b"", _LAST_CHUNK_S))["state"]["last_seq"])
