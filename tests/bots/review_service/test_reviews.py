"""Which games reach the worker, and what is kept of its work, on a real store."""

import asyncio
import time

import pytest
from tests.bots.review_service.stored_game import store_copy
from tests.services.gameplay import refusal

from roundtrip.bots.review_service import replays as replays_module
from roundtrip.bots.review_service import reviews as reviews_module
from roundtrip.bots.review_service.reviews import KEEP_FINISHED_S, MOST_QUEUED, Reviews
from roundtrip.bots.review_service.storage import sweep
from roundtrip.bus.reviews import StoredReviews
from roundtrip.bus.room_storage import ARCHIVES, RoomStorage
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import BOTS, Membership, Peer
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import WorkerReply
from roundtrip.v1.gateway_pb2 import GetReviewRequest


class HeldWorker:
    """Finishes a job only when the test lets it."""

    def __init__(self):
        self.jobs, self.reply = 0, WorkerReply(response=b"review")
        self.may_finish = asyncio.Event()
        self.may_finish.set()

    async def run(self, kind, replay):
        self.jobs += 1
        await self.may_finish.wait()
        return self.reply


@pytest.fixture
def worker():
    return HeldWorker()


@pytest.fixture
def start_runner(tasks, replays, store, worker, monkeypatch):
    monkeypatch.setattr(reviews_module, "_WAIT_S", 0.02)
    return lambda now=time.monotonic: Reviews(tasks, replays, StoredReviews(store), worker, now)


@pytest.fixture
async def room_id(store):
    return await store_copy(store.jetstream)


async def review(reviews, room_id):
    while True:
        try:
            return await reviews.answer("review", room_id)
        except Refused as refused:
            if refused.code != codes.REFUSAL_CODE_REVIEW_NOT_READY:
                raise


async def test_a_job_outlasts_its_calls_and_is_not_repeated_after_a_restart(
    start_runner, worker, room_id
):
    reviews = start_runner()
    worker.may_finish.clear()
    refusals = await asyncio.gather(*(refusal(reviews.answer("review", room_id)) for _ in range(9)))
    assert {(each.code, each.retry_after_ms) for each in refusals} == {
        (codes.REFUSAL_CODE_REVIEW_NOT_READY, 1000)
    }

    worker.may_finish.set()
    assert await review(reviews, room_id) == await review(start_runner(), room_id) == b"review"
    assert worker.jobs == 1


async def test_a_full_queue_says_when_to_retry_and_holds_up_no_stored_review(
    start_runner, worker, store, room_id, monkeypatch
):
    await review(start_runner(), room_id)
    reviews = start_runner()
    monkeypatch.setattr(reviews_module, "_WAIT_S", None)
    worker.may_finish.clear()
    room_ids = [await store_copy(store.jetstream) for _ in range(MOST_QUEUED + 1)]

    calls = {asyncio.create_task(reviews.answer("review", each)): each for each in room_ids}
    [turned_away], queued = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)

    refused = await refusal(turned_away)
    assert (refused.code, refused.retry_after_ms) == (codes.REFUSAL_CODE_REVIEW_NOT_READY, 5000)
    assert await review(reviews, room_id) == b"review"
    worker.may_finish.set()
    assert await asyncio.gather(*queued) == [b"review"] * MOST_QUEUED
    assert await review(reviews, calls[turned_away]) == b"review"


async def test_a_game_that_failed_is_tried_again_only_much_later(start_runner, worker, room_id):
    now = 0
    reviews = start_runner(lambda: now)
    worker.reply = WorkerReply(refusal=codes.REFUSAL_CODE_REVIEW_FAILED, cause="a fault")
    for _ in range(3):
        assert (await refusal(review(reviews, room_id))).code == codes.REFUSAL_CODE_REVIEW_FAILED
    assert worker.jobs == 1

    now, worker.reply = KEEP_FINISHED_S, WorkerReply(response=b"review")
    assert await review(reviews, room_id) == b"review"


async def test_a_store_that_takes_no_review_still_gives_it(start_runner, worker, store, room_id):
    info = await store.jetstream.stream_info(ARCHIVES)
    await store.jetstream.update_stream(info.config, max_msgs=info.state.messages, discard="new")
    reviews = start_runner()

    assert [await review(reviews, room_id) for _ in range(2)] == [b"review"] * 2
    assert (worker.jobs, await StoredReviews(store).get(room_id)) == (1, None)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda it: it[:-1], bytes.upper])
async def test_a_damaged_review_is_replaced(start_runner, worker, store, room_id, damage):
    await review(start_runner(), room_id)
    stored = StoredReviews(store)
    sound = await stored.get(room_id)
    await stored.put(room_id, damage(sound))

    assert await review(start_runner(), room_id) == b"review"
    assert (worker.jobs, await stored.get(room_id)) == (2, sound)


async def test_a_damaged_or_oversized_history_reaches_no_worker(
    start_runner, worker, store, room_id, monkeypatch
):
    damaged = await store_copy(store.jetstream)
    await RoomStorage(store).put_archive(damaged, 0, b"\xff")
    assert (await refusal(review(start_runner(), damaged))).code == codes.REFUSAL_CODE_ROOM_BROKEN

    monkeypatch.setattr(replays_module, "MOST_HISTORY_BYTES", 1000)
    assert (await refusal(review(start_runner(), room_id))).code == codes.REFUSAL_CODE_REVIEW_FAILED
    assert worker.jobs == 0


async def test_a_review_goes_with_its_replay(start_runner, store, replays, room_id):
    reviews, stored, kept = start_runner(), StoredReviews(store), await store_copy(store.jetstream)
    for each in (room_id, kept):
        await review(reviews, each)

    await store.purge(ARCHIVES, f"roundtrip.archive.{room_id}.0")

    assert (await refusal(review(reviews, room_id))).code == codes.REFUSAL_CODE_ROOM_GONE
    await sweep(stored, replays, lambda it: it in (room_id, kept))
    assert [bool(await stored.get(each)) for each in (room_id, kept)] == [False, True]


async def test_calls_for_a_room_reach_its_owner_or_else_all_the_same_other_replica():
    membership, released = Membership(256), set()
    for name in "abc":
        membership.add(Peer(name, BOTS, ""))

    class Answering(RpcClient):
        async def send(self, name, request, caller):
            if name in released:
                raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
            return name

    async def answerers():
        client, request = Answering(membership), GetReviewRequest(room_id="some-room")
        return set(await asyncio.gather(*(client.relay(BOTS, request) for _ in range(3))))

    assert await answerers() == {membership.owner(BOTS, "some-room")}
    released |= await answerers()
    assert len(await answerers() - released) == 1
