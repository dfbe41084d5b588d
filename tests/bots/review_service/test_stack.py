"""GetReview among real services."""

import asyncio

import nats
import pytest
from tests.bots.review_service.stored_game import ROOM_ID, store_copy
from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, choices, offer, refusal, table_of
from tests.stored.snapshots import finish

from roundtrip.bots.review.analysis import review
from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import Store
from roundtrip.client import Client
from roundtrip.v1 import refusal_pb2 as codes

# The worker has a low priority, and waits for every test that runs beside these.
pytestmark = pytest.mark.timeout(600)


def computed(stack):
    return stack.metric("bots", "roundtrip_reviews_total", kind="review", outcome="computed")


async def test_a_game_that_the_release_stored_is_reviewed_once_for_all_who_ask(stack):
    async with await nats.connect(stack.nats_url) as connection:
        room_id = await store_copy(connection.jetstream())
    before, visitors = computed(stack), [Client(stack.grpc), Client(stack.web)]

    reviews = await asyncio.gather(*(each.review(room_id) for each in visitors * 4))

    replay = await visitors[0].replay(room_id)
    assert reviews == [review(replay)] * 8
    assert (reviews[0].room_id, len(reviews[0].seats)) == (ROOM_ID, 2)
    assert computed(stack) == before + 1
    for visitor in visitors:
        await visitor.close()


async def test_a_review_waits_for_the_end_and_has_no_offer_or_name(stack, connect):
    pair = await table_of(connect, stack, 2)
    room_id = pair[0].state.room_id
    await catch_up(pair, await pair[0].move(offer(2, take_cash=777), aside=True))
    await catch_up(pair, await pair[1].choose(choices(pair[1].state.update, "decline")[0]))
    assert (await refusal(pair[0].review(room_id))).code == codes.REFUSAL_CODE_GAME_NOT_OVER

    await finish(pair)
    found = await pair[0].review(room_id)

    history = await pair[0].get_history(room_id)
    assert sorted(seat.result for seat in found.seats) == [0, 1]
    assert found.turning_points
    for point in found.turning_points:
        assert point.events == history[point.update - 1].events
    told = [event for each in (await pair[0].get_own_events(room_id)).values() for event in each]
    offers = [event.game.travel.offered for event in told if event.game.travel.HasField("offered")]
    names = [text.encode() for it in pair for text in (it.player.id, it.player.nickname)]
    assert len(offers) > 1
    for secret in (*names, *(each.SerializeToString() for each in offers)):
        assert secret not in found.SerializeToString()


async def test_a_closed_game_has_no_review_with_its_record_or_without(stack, connect):
    pair = await table_of(connect, stack, 2)
    room_id = pair[0].state.room_id
    for client in pair:
        await client.leave()
    assert (await refusal(pair[0].review(room_id))).code == codes.REFUSAL_CODE_NO_RESULT

    async with await nats.connect(stack.nats_url) as connection:
        storage = RoomStorage(Store(connection, 1))
        page = await eventually(lambda: storage.get_archive(room_id, 0))
        await storage.put_archive(f"{room_id}-copy", 0, page)
    assert (await refusal(pair[0].review(f"{room_id}-copy"))).code == codes.REFUSAL_CODE_NO_RESULT


@pytest.mark.parametrize(
    ("room_id", "code"),
    [
        ("no-such-room", codes.REFUSAL_CODE_ROOM_GONE),
        *((each, codes.REFUSAL_CODE_MALFORMED) for each in ("", "*", "some-room.0", "방" * 9)),
    ],
)
async def test_an_id_that_names_no_game_is_refused(stack, connect, room_id, code):
    assert (await refusal((await connect(stack)).review(room_id))).code == code
