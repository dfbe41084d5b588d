"""A game's history, from the room's record and from the archive."""

import signal
from random import Random

import nats
import pytest
from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, mover, refusal, table_of

from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import Store
from roundtrip.engine.pages import PAGE_UPDATES, OpenPage, page_of, read_page
from roundtrip.engine.storage import CorruptRecord
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.room_pb2 import Archive
from roundtrip.v1.table_pb2 import PHASE_CLOSED, Update


@pytest.mark.parametrize("size", [1, 500, 20_000])
def test_a_page_reads_back_whichever_engines_added_to_it(size):
    random = Random(size)
    updates = [Update(number=at, room_id=random.randbytes(size).hex() * 2) for at in range(1, 9)]
    page = OpenPage()

    for update in updates:
        page = page if random.random() < 0.7 else OpenPage(page.data)
        page = page.plus(update.SerializeToString())

    assert read_page(page.data) == updates


def test_a_page_with_any_bit_changed_or_cut_short_is_corrupt_even_once_added_to():
    update = Update(number=1, room_id="room").SerializeToString()
    data = OpenPage().plus(update).plus(update).data
    flipped = [
        (int.from_bytes(data) ^ 1 << bit).to_bytes(len(data)) for bit in range(8 * len(data))
    ]

    for damaged in (*flipped, *(data[:size] for size in range(1, len(data)))):
        for page in (damaged, OpenPage(damaged).plus(update).data):
            with pytest.raises(CorruptRecord):
                read_page(page)


async def play_to(clients, number):
    await catch_up(clients, max(client.state.update.number for client in clients))
    while (update := clients[0].state.update).number < number:
        await catch_up(clients, await mover(clients)[0].move(update.table.prompt.default_move))


async def close_by_leaving(clients, storage):
    room_id = clients[0].state.room_id
    last = [await client.leave() for client in clients][-1]
    await eventually(lambda: storage.get_archive(room_id, page_of(last)))
    return last


async def test_a_room_is_one_record_and_its_history_is_whole_from_any_point(start_stack, connect):
    stack = start_stack(batch_window_ms=0)
    clients = await table_of(connect, stack, 2)
    client, room_id = clients[0], clients[0].state.room_id

    async def check_history(last):
        for after in (0, PAGE_UPDATES - 1, PAGE_UPDATES, last - 1, last, last + 100):
            updates = await client.get_history(room_id, after)
            assert [each.number for each in updates] == list(range(after + 1, last + 1))

    async with await nats.connect(stack.nats_url) as connection:
        storage = RoomStorage(Store(connection, 1))
        await play_to(clients, PAGE_UPDATES)
        await check_history(PAGE_UPDATES)
        await stack.kill("engine")
        await play_to(clients, 2 * PAGE_UPDATES + 5)
        await check_history(client.state.update.number)
        assert (await connection.jetstream().stream_info("ROOMS")).state.messages == 1

        last = await close_by_leaving(clients, storage)
        await check_history(last)
        await storage.purge(room_id)
        await check_history(last)


async def test_a_damaged_page_is_refused_loudly_and_its_game_goes_on(start_stack, connect):
    stack = start_stack(batch_window_ms=0)
    clients = await table_of(connect, stack, 2)
    room_id = clients[0].state.room_id
    subject = f"roundtrip.archive.{room_id}.0"
    await play_to(clients, PAGE_UPDATES + 1)

    async def check_refused(cause):
        assert (
            await refusal(clients[0].get_history(room_id))
        ).code == codes.REFUSAL_CODE_ROOM_BROKEN
        await eventually(lambda: cause in stack.logs("engine"))

    async with await nats.connect(stack.nats_url) as connection:
        jetstream = connection.jetstream()
        archived = Archive.FromString((await jetstream.get_last_msg("ARCHIVES", subject)).data)
        archived.page = archived.page[:-9]
        await jetstream.publish(subject, archived.SerializeToString())
        await check_refused("fails its checksum")
        await jetstream.publish(subject, b"")
        await check_refused("is empty")
        await jetstream.purge_stream("ARCHIVES", subject=subject)
        await check_refused("is missing")

    await play_to(clients, 2 * PAGE_UPDATES + 1)


async def test_an_old_record_that_comes_back_does_not_start_its_game_again(start_stack, connect):
    stack = start_stack(batch_window_ms=0)
    clients = await table_of(connect, stack, 2)
    room_id = clients[0].state.room_id
    async with await nats.connect(stack.nats_url) as connection:
        storage = RoomStorage(Store(connection, 1))
        _, old = await storage.last(room_id)
        await play_to(clients, PAGE_UPDATES + 1)
        await close_by_leaving(clients, storage)
        before = await clients[0].get_history(room_id)
        async with stack.down("engine", number=signal.SIGTERM):
            await storage.purge(room_id)
            await storage.append(room_id, old, after=0)

        async def is_dropped():
            return await storage.last(room_id) is None

        await eventually(is_dropped)

    visitor = await connect(stack)
    assert (await refusal(visitor.follow(room_id))).code == codes.REFUSAL_CODE_ROOM_GONE
    assert await visitor.get_history(room_id) == before
    assert before[-1].table.phase == PHASE_CLOSED
