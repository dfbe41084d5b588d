"""The store on one node: long listings, timeouts and running out of space."""

import asyncio
import contextlib
import json
import signal
import time

import nats
import pytest
from nats.js.api import StreamConfig
from tests.fixtures.stacks import eventually

from roundtrip.bus.kv import NatsBucket
from roundtrip.bus.store import TIMEOUT_S, Store
from roundtrip.runtime.errors import Conflict, StoreFull, StoreUnavailable

ROOMS = 105_500


@pytest.fixture
def server(start_stack):
    return start_stack(services=())


@pytest.fixture
async def store(server):
    async with await nats.connect(server.nats_url, reconnect_time_wait=0.1) as client:
        store = Store(client, 1)
        await store.declare(StreamConfig(name="KEPT", subjects=["kept.>"]))
        yield store


async def test_every_subject_is_listed_even_if_others_go_between_pages(store, monkeypatch):
    subjects = [f"kept.{'a' if each < 2500 else 'b'}.{each:06}" for each in range(ROOMS)]
    for number, subject in enumerate(subjects):
        if number % 2000 and number < ROOMS - 1:
            await store.client.publish(subject)
        else:
            await store.jetstream.publish(subject, timeout=30)
    assert await store.subjects("KEPT", "kept.>") == subjects

    call = store.call

    async def call_and_purge(*arguments, **fields):
        answer = await call(*arguments, **fields)
        await store.jetstream.purge_stream("KEPT", subject="kept.a.*")
        return answer

    monkeypatch.setattr(store, "call", call_and_purge)
    assert await store.subjects("KEPT", "kept.>") == subjects


def append_soon(store, subject, after, data=b""):
    """A future of what it calls back with. A second call back would raise."""
    done = asyncio.get_running_loop().create_future()
    store.append_soon(subject, data, after, done.set_result)
    assert not done.done()
    return done


async def test_writes_sent_together_each_meet_their_own_fence(store):
    subjects = [f"kept.{each}" for each in range(300)]
    sequences = await asyncio.gather(*(append_soon(store, each, 0) for each in subjects))
    assert sequences == list(range(1, 301))

    # Every third is out of date. Together they are more than the library buffers.
    results = await asyncio.gather(
        *(
            append_soon(store, subject, after - (after % 3 == 0), subject.encode() * 1000)
            for subject, after in zip(subjects, sequences, strict=True)
        )
    )
    for subject, after, result in zip(subjects, sequences, results, strict=True):
        assert isinstance(result, int if after % 3 else Conflict)
        stored = (result, subject.encode() * 1000) if after % 3 else (after, b"")
        assert await store.last("KEPT", subject) == stored


async def test_a_write_that_cannot_be_made_fails_alone(store):
    results = await asyncio.gather(
        append_soon(store, "kept.a", 0, bytes(2**21)),
        append_soon(store, "kept.a b", 0),
        append_soon(store, "no.stream", 0),
        append_soon(store, "kept.b", 0),
    )
    assert [type(each) for each in results] == [*[StoreUnavailable] * 3, int]

    await store.client.close()
    assert isinstance(await append_soon(store, "kept.c", 0), StoreUnavailable)


async def test_writes_sent_together_time_out_together_and_go_on_after_a_restart(store, server):
    process = server.process("nats")
    first = await append_soon(store, "kept.a", 0)
    process.freeze()
    try:
        results = await asyncio.gather(*(append_soon(store, f"kept.{at}", 0) for at in range(3)))
    finally:
        process.thaw()
    assert [type(each) for each in results] == [StoreUnavailable] * 3

    await server.kill("nats", number=signal.SIGTERM)

    async def is_past_the_fence():
        return not isinstance(await append_soon(store, "kept.a", first), StoreUnavailable)

    await eventually(is_past_the_fence)
    assert (await store.last("KEPT", "kept.a"))[0] > first


async def test_a_write_times_out_on_a_frozen_server_but_not_on_a_blocked_loop(store, server):
    process = server.process("nats")
    await store.append("kept.a", b"")
    process.freeze()
    try:
        with pytest.raises(StoreUnavailable):
            await store.append("kept.a", b"")
        assert not store.capacity.is_full

        write = asyncio.create_task(store.append("kept.a", b""))
        await asyncio.sleep(0.01)
        time.sleep(TIMEOUT_S + 0.3)  # noqa: ASYNC251
        await asyncio.sleep(0.01)
    finally:
        process.thaw()
    assert await write == 3


async def test_a_server_that_ignores_only_writes_counts_as_full(store):
    bucket = NatsBucket(store, "lobbies")
    await bucket.declare()
    await store.client.subscribe("ignored")
    monitoring = asyncio.create_task(store.monitor("KEPT"))
    try:
        with pytest.raises(StoreUnavailable):
            await store.append("ignored", b"")
        with pytest.raises(StoreFull):
            await bucket.put("key", b"value", 0)
    finally:
        monitoring.cancel()


async def test_a_store_at_its_limit_refuses_writes_until_it_has_room(store, server):
    path = server.data_dir.path / "nats-1.conf"
    config = json.loads(path.read_text())
    assert config["jetstream"]["max_file_store"] >= 2**30
    config["jetstream"]["max_file_store"] = 2**20
    path.write_text(json.dumps(config))
    await server.kill("nats", number=signal.SIGTERM)

    async def is_written():
        with contextlib.suppress(StoreUnavailable):
            return await store.append("kept.a", b"")

    await eventually(is_written)
    with pytest.raises(StoreFull):
        for _ in range(20):
            await store.append("kept.b", bytes(100_000))
    await store.purge("KEPT", "kept.b")
    await eventually(is_written)
