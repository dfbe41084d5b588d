"""Two writers race to extend the same subjects, as two engines do that both claim a room."""

import asyncio
import collections
import contextlib

import nats
from nats.js.api import StreamConfig

from roundtrip.bus.store import Store
from roundtrip.runtime.errors import Conflict, StoreUnavailable

SUBJECTS = 30


async def race(url, copies, writes):
    """Returns how many writes passed a fence that another had passed too."""
    passed, lost = collections.Counter(), collections.Counter()

    async def write(store, subject):
        while passed.total() < writes:
            with contextlib.suppress(StoreUnavailable):
                after, _ = await store.last("RACED", subject) or (0, b"")
                try:
                    await store.append(subject, b"move", after)
                    passed[subject, after] += 1
                except Conflict:
                    lost[subject] += 1

    nodes = url.split(",")
    async with await nats.connect(nodes[0]) as first, await nats.connect(nodes[-1]) as second:
        stores = [Store(first, copies), Store(second, copies)]
        config = StreamConfig(name="RACED", subjects=["raced.*"], max_msgs_per_subject=1)
        await stores[0].declare(config)
        async with asyncio.timeout(120):
            await asyncio.gather(
                *(write(store, f"raced.{each}") for store in stores for each in range(SUBJECTS))
            )
    assert lost.total() > writes / 20, "the writers did not race"
    return passed.total() - len(passed)
