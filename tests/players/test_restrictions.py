"""The bucket of restrictions, on a real NATS server."""

import asyncio
import time

import nats
from tests.fixtures.stacks import eventually

from roundtrip.bus.restrictions import open_restrictions
from roundtrip.bus.store import Store
from roundtrip.runtime.restrictions import Restrictions


async def test_no_change_is_lost_and_a_watch_outlives_nats(start_stack):
    stack = start_stack(services=())
    async with await nats.connect(stack.nats_url, reconnect_time_wait=0.1) as connection:
        bucket = await open_restrictions(Store(connection, 1))
        writer, watcher = Restrictions(bucket, time.time), Restrictions(bucket, time.time)
        changed, others = [], [f"other-{n}" for n in range(8)]
        watcher.listeners.append(changed.append)
        watching = asyncio.create_task(watcher.watch())
        await watcher.loaded.wait()

        await asyncio.gather(
            *(writer.change("mina", lambda it, x=x: it.blocked.append(x)) for x in others)
        )
        await eventually(lambda: all(watcher.blocks("mina", each) for each in others))
        assert not watcher.blocks("other-0", "mina")

        await stack.kill("nats")
        await eventually(lambda: connection.is_connected)
        await writer.rename("theo", "Theo")
        await writer.change("mina", lambda it: it.Clear())
        await eventually(lambda: watcher.restricted_keys() == ["theo"])
        assert watcher.get("theo").rename.nickname == "Theo"
        assert not watcher.blockers_of("other-0")
        assert set(changed) == {"mina", "theo"}

        await writer.drop_tombstones()
        assert await bucket.keys() == ["theo"]
        watching.cancel()
