"""The store on three nodes."""

import asyncio

import nats
import pytest
from tests.bus.fence import race

from roundtrip.bus.chat import ChatStream
from roundtrip.bus.kv import NatsBucket
from roundtrip.bus.store import Store
from roundtrip.runtime.outbox import Outbox
from roundtrip.v1.gateway_pb2 import ChatLine, Say


@pytest.fixture(scope="module")
def cluster(stack_factory):
    with stack_factory(services=(), nats_nodes=3) as stack:
        yield stack


class Loader:
    def __init__(self):
        self.loaded = asyncio.get_running_loop().create_future()

    def load(self, everything):
        self.loaded.set_result(everything)


async def load(bucket):
    watcher = Loader()
    watching = asyncio.create_task(bucket.watch(watcher))
    try:
        return await asyncio.wait_for(watcher.loaded, 60)
    finally:
        watching.cancel()


async def test_the_fence_holds_on_a_replicated_stream(cluster):
    assert await race(cluster.nats_url, 3, 1000) == 0


async def test_chat_and_buckets_are_read_while_a_node_is_dead(cluster):
    async with await nats.connect(cluster.nats_url.split(",")) as client:
        store = Store(client, 3)
        chat, bucket = ChatStream(store, Outbox()), NatsBucket(store, "watched")
        await chat.open(1, lambda *_: None)
        await bucket.declare()
        revision = await bucket.put("key", b"value", 0)
        lines = [ChatLine(say=Say(id=f"line-{each}", text="안녕")) for each in range(55)]
        for number, line in enumerate(lines):
            await chat.append("other" if number % 20 == 10 else "room", line)
        kept = [line for number, line in enumerate(lines) if number % 20 != 10][-50:]

        leader = (await store.jetstream.stream_info("CHAT")).cluster.leader
        spared = (leader, client._server_info["server_name"])
        victim = [each.role.name in spared for each in cluster.processes].index(False)
        async with cluster.down("nats", victim):
            assert [await chat.recent("room") for _ in range(8)] == [kept] * 8
            assert await chat.recent("silent") == []
            loaded = await asyncio.gather(*(load(bucket) for _ in range(8)))
            assert loaded == [{"key": (revision, b"value")}] * 8
