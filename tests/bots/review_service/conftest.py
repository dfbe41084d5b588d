from functools import partial

import nats
import pytest

from roundtrip.bots.review_service.replays import Replays
from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import Store
from roundtrip.engine import rpc
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.room_api import RoomApi
from roundtrip.runtime.tasks import Tasks


@pytest.fixture(scope="module")
def url(nats_factory):
    with nats_factory() as url:
        yield url


@pytest.fixture
async def store(url):
    async with await nats.connect(url) as connection:
        store = Store(connection, 1)
        await RoomStorage(store).declare(keep_replays_days=1)
        yield store


@pytest.fixture
def replays(store):
    """Read through an engine's handlers, in this process."""
    storage = RoomStorage(store)
    handlers = rpc.handlers(RoomApi(None, storage, GameCache(storage, [])), None)
    return Replays(partial(_call, handlers))


@pytest.fixture
async def tasks():
    tasks = Tasks()
    yield tasks
    await tasks.cancel()


async def _call(handlers, request):
    response = await handlers[type(request)](request, None)
    return response if isinstance(response, bytes) else response.SerializeToString()
