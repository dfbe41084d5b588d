"""What a starting process may change about a stream that is already there."""

import nats
from nats.js.api import StreamConfig
from structlog.testing import capture_logs

from roundtrip.bus.store import Store


async def declare(url, replicas=1, **config):
    """Returns the stream's configuration afterwards, and what was logged."""
    async with await nats.connect(url.split(",")) as connection:
        store = Store(connection, replicas)
        with capture_logs() as logs:
            await store.declare(StreamConfig(name="KEPT", subjects=["kept"], **config))
        info = await store.retry_at_startup(
            "the stream", lambda: store.jetstream.stream_info("KEPT")
        )
    return info.config, [entry["event"] for entry in logs]


async def test_copies_are_raised_and_never_lowered(start_stack):
    url = start_stack(services=(), nats_nodes=3).nats_url
    await declare(url, 1)

    config, logged = await declare(url, 3)
    assert (config.num_replicas, logged) == (3, [])

    config, logged = await declare(url, 1, max_msgs=7)
    assert (config.num_replicas, config.max_msgs) == (3, 7)
    assert logged == ["a stream keeps more copies than store_replicas"]


async def test_retention_follows_the_setting_and_a_shortening_is_logged(nats_url):
    shortened = ["a stream's retention was shortened"]
    for max_age, wanted in ((None, []), (900, shortened), (900, []), (999, []), (600, shortened)):
        config, logged = await declare(nats_url, max_age=max_age)
        assert (config.max_age or None, logged) == (max_age, wanted)
