"""Writes that land at each point of a backup."""

import random

import pytest
from tests.backup.stores import back_up, counts, declare, opened, restore, wipe

from roundtrip.bus.reviews import StoredReviews
from roundtrip.tools.backup import streams
from roundtrip.v1.room_pb2 import Archive, Outcome

LAST_PAGE = Archive(format=1, page=b"page").SerializeToString()
FULL_PAGE = Archive(format=1, page=b"page", more=True).SerializeToString()


@pytest.fixture(scope="module")
def url(nats_factory):
    with nats_factory() as url:
        yield url


@pytest.fixture
async def store(url):
    async with opened(url) as store:
        yield store
        await wipe(store)


async def test_a_room_that_moves_before_the_snapshot_reaches_it_is_not_lost(
    url, store, monkeypatch
):
    rooms, _ = await declare(store)
    # More than the server sends ahead, so it has yet to read the last rooms when they move.
    ballast = random.Random(0).randbytes(500_000)
    for number in range(60):
        await rooms.append(f"ballast-{number}", ballast, 0)
    sequences = {name: await rooms.append(name, b"before", 0) for name in ("a", "b", "c")}
    take_snapshot = streams.take_snapshot

    async def move_meanwhile(store, name, write):
        async def move_and_write(chunk):
            while name == "ROOMS" and sequences:
                room_id, sequence = sequences.popitem()
                await rooms.append(room_id, b"after", sequence)
            await write(chunk)

        return await take_snapshot(store, name, move_and_write)

    monkeypatch.setattr(streams, "take_snapshot", move_meanwhile)
    backup = await back_up(url)
    await wipe(store)
    await restore(backup, url)

    assert [(await rooms.last(name))[1] for name in "abc"] == [b"after"] * 3
    assert (await counts(store))["ROOMS"] == 63


async def test_a_game_that_ends_at_any_point_of_a_backup_is_counted_or_can_be(
    url, store, monkeypatch
):
    """Between any two steps of the backup, one game ends and another fills a page."""
    rooms, profiles = await declare(store)
    sequences = {f"room-{number}": 0 for number in range(30)}
    for name in sequences:
        sequences[name] = await rooms.append(name, b"running", 0)
    waiting = list(sequences)

    async def end_a_game():
        name = waiting.pop()
        await rooms.put_archive(name, 0, FULL_PAGE)
        await rooms.append(name, b"ended", sequences[name])
        await rooms.enqueue_outcome(Outcome(room_id=name))
        await rooms.put_archive(name, 1, LAST_PAGE)
        await StoredReviews(store).put(name, b"review")
        await profiles.put(name, b"counted", 0)
        await store.purge("OUTCOMES", "roundtrip.outcome")

    catch_up, take_snapshot = streams.StreamTail.catch_up, streams.take_snapshot

    async def catch_up_later(tail):
        await end_a_game()
        async for batch in catch_up(tail):
            yield batch

    async def take_snapshot_later(*arguments):
        await end_a_game()
        return await take_snapshot(*arguments)

    monkeypatch.setattr(streams.StreamTail, "catch_up", catch_up_later)
    monkeypatch.setattr(streams, "take_snapshot", take_snapshot_later)
    backup = await back_up(url)
    await wipe(store)
    await restore(backup, url)

    states = set()
    for name in sequences:
        has_ended = (await rooms.last(name))[1] == b"ended"
        assert not has_ended or await rooms.get_archive(name, 0)
        assert bool(await StoredReviews(store).get(name)) == bool(await rooms.get_archive(name, 1))
        is_counted = (await profiles.get(name))[1] == b"counted"
        states.add((has_ended, is_counted, bool(await rooms.get_archive(name, 1))))
    # The engine publishes the outcome of any room that has ended and lacks its last page.
    assert states == {
        (False, False, False),
        (True, False, False),
        (True, True, False),
        (True, True, True),
    }
