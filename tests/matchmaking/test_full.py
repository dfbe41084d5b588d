"""A service with no room for more says so, and takes more once it has."""

import pytest
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal

from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_SERVICE_FULL as FULL
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY

TRAVEL = LobbyRules(game="travel")


@pytest.fixture(scope="module")
def small(stack_factory):
    with stack_factory(max_lobbies=1, max_tickets=2, max_rooms=1) as stack:
        yield stack


async def test_a_lobby_past_max_lobbies_is_refused(small, connect):
    mina, joon = [await connect(small) for _ in range(2)]
    await mina.create_lobby(TRAVEL)
    assert (await refusal(joon.create_lobby(TRAVEL))).code == FULL
    await mina.withdraw()
    assert (await joon.create_lobby(TRAVEL)).HasField("lobby")
    await joon.withdraw()


async def test_a_ticket_past_max_tickets_is_refused(small, connect):
    mina, joon, sora = [await connect(small) for _ in range(3)]
    for each in (mina, joon, mina):
        assert (await each.join_queue("travel", 4, humans_only=True)).HasField("ticket")
    assert (await refusal(sora.join_queue("travel", 4, humans_only=True))).code == FULL
    await mina.withdraw()
    assert (await sora.join_queue("travel", 4, humans_only=True)).HasField("ticket")
    for each in (joon, sora):
        await each.withdraw()


async def test_a_quick_match_past_max_rooms_ends_its_tickets_with_a_refusal(small, connect):
    first, *queued = [await connect(small) for _ in range(3)]
    await first.create_lobby(TRAVEL, [BOT_LEVEL_EASY], start=True)
    await first.wait_for_update()
    for each in queued:
        await each.join_queue("travel", 2)
    for each in queued:
        place = await each.wait_for_place(lambda place: place.HasField("refusal"))
        assert (place.refusal.code, place.WhichOneof("kind")) == (FULL, None)

    await first.leave()
    await eventually(lambda: small.metric("engine", "roundtrip_rooms", state="closed"))
    for each in queued:
        await each.join_queue("travel", 2)
    for each in queued:
        assert not (await each.wait_for_place(lambda it: it.HasField("room"))).HasField("refusal")
