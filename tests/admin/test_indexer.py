"""From a real events stream into the database, exactly once."""

import asyncio

import nats
import pytest
from tests.admin.operators import NOON_MS
from tests.admin.sample_events import JOON, MINA, game, said, seen

from roundtrip.admin import index
from roundtrip.admin.indexer import Indexer
from roundtrip.bus.events import EVENTS, EventStream, stored_event
from roundtrip.bus.operator_connection import OperatorConnection
from roundtrip.bus.store import Store
from roundtrip.bus.stream_reader import StreamReader
from roundtrip.runtime import events
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import admin_pb2 as api


@pytest.fixture(scope="module")
def server(nats_factory):
    with nats_factory() as url:
        yield url


@pytest.fixture
async def store(server):
    async with await nats.connect(server) as client:
        store = Store(client, 1)
        await EventStream(store, Settings()).declare()
        yield store
        await store.jetstream.delete_stream(EVENTS)


@pytest.fixture
def new_indexer(local, store):
    local.connect(OperatorConnection(None, None, store))
    return lambda: Indexer(local.context, EVENTS, stored_event)


async def publish(store, *told):
    """With no message id, as when an event is repeated after the stream has forgotten it."""
    for event in told:
        await store.append("roundtrip.event.service", event.SerializeToString())


def waits(count):
    """Events that only their ids keep from counting twice."""
    return [events.queue_waited("travel", [1], NOON_MS) for _ in range(count)]


async def today(local):
    return (await local.call(api.GetStatsRequest())).days[-1]


async def test_replicas_and_repeats_index_each_event_once(local, store, new_indexer):
    told = [*waits(60), *game("BCDFGH-room", MINA, JOON)]
    await publish(store, *told, *told)

    await asyncio.gather(*(new_indexer().catch_up() for _ in range(3)))

    day = await today(local)
    assert (day.tickets, day.games, day.players) == (60, 1, 2)


async def test_a_batch_that_fails_halfway_leaves_nothing(local, store, new_indexer, monkeypatch):
    async def fail(*_):
        raise StoreUnavailable

    await publish(store, *waits(3), seen(MINA))
    indexer = new_indexer()
    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setitem(index.INDEXERS, "player_seen", fail)
        await indexer.catch_up()
    assert (await today(local)).tickets == 0

    await indexer.catch_up()
    assert ((await today(local)).tickets, indexer.behind) == (3, 0)


async def test_a_damaged_or_unknown_event_costs_only_itself(local, store, new_indexer):
    await publish(store, *waits(2))
    await store.append("roundtrip.event.service", b"\xff not an event")
    await publish(store, events.ServiceEvent(id="of-a-later-release"), *waits(2))

    await new_indexer().catch_up()

    assert (await today(local)).tickets == 4


@pytest.mark.parametrize("later", [1, 6])
async def test_a_stream_that_was_restored_is_read_again(local, store, new_indexer, later):
    kept, indexer = waits(2), new_indexer()
    await publish(store, *kept, *waits(3))
    await indexer.catch_up()

    await store.jetstream.delete_stream(EVENTS)
    await EventStream(store, Settings()).declare()
    await publish(store, *kept, *waits(later))
    await indexer.catch_up()

    assert (await today(local)).tickets == 5 + later


async def test_a_full_stream_takes_more_and_the_gap_is_noticed(local, store, new_indexer):
    stream, indexer, gaps = EventStream(store, Settings(events_budget_mb=1)), new_indexer(), []
    indexer.on_gap = lambda: gaps.append(True)
    await stream.publish(waits(1)[0])
    await indexer.catch_up()

    for number in range(30):
        await publish(store, events.ServiceEvent(id=f"{number}", player_id="x" * 50_000))
    await stream.publish(waits(1)[0])

    assert (await StreamReader(store, EVENTS).bounds())[0] > 2
    await indexer.catch_up()
    assert ((await today(local)).tickets, gaps) == (2, [True])


async def test_one_purge_removes_a_players_name_and_lines(store):
    stream, room_id = EventStream(store, Settings()), "BCDFGH-room"
    told = [seen(MINA), seen(JOON), said(room_id, MINA, "비밀"), *game(room_id, MINA, JOON)]
    for event in (*told, events.player_renamed(MINA, NOON_MS)):
        await stream.publish(event)

    await stream.purge_player(MINA.id)

    left = await StreamReader(store, EVENTS).read(range(1, 7))
    assert [stored_event(each).id for each in left] == [told[1].id, told[3].id, told[4].id]
    assert not any("민아".encode() in each.data for each in left)
