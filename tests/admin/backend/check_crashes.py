"""Two admin replicas on PostgreSQL are killed while they create matches and send webhooks."""

import asyncio

import pytest
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.stacks import eventually
from tests.services.test_identity import APP_KEY, ISSUER, write_key_set

from roundtrip.refusal import Refused
from roundtrip.v1 import backend_pb2 as api
from roundtrip.v1.admin_pb2 import CloseLiveRoomRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.webhooks_pb2 import ListWebhooksRequest

MATCHES = 40


@pytest.mark.timeout(280)
async def test_every_match_is_made_once_and_every_event_arrives(
    start_stack, postgres, receiver, tmp_path
):
    stack = start_stack(
        services=WITH_ADMIN,
        replicas=2,
        admin_database=postgres.new_database(),
        issuer=ISSUER,
        issuer_keys_file=write_key_set(tmp_path / "jwks.json", APP_KEY),
    )
    owners = [Operator(stack, address=each.role.address) for each in stack.replicas("admin")]
    assert len(owners) == 2

    async def insist(request, replica=0):
        while True:
            try:
                return await owners[replica].call(request)
            except Refused as refused:
                assert refused.code == REFUSAL_CODE_UNAVAILABLE
                await asyncio.sleep(0.5)

    async def play(number):
        seats = [{"sub": f"user-{number}-{at}"} for at in range(2)]
        request = api.CreateMatchRequest(
            request_id=f"match-{number}", game="highway", seats=seats, hold_ms=600_000
        )
        await asyncio.sleep(number / 10)
        one, other = await asyncio.gather(insist(request, 0), insist(request, 1))
        assert one.match.room_id == other.match.room_id
        await insist(CloseLiveRoomRequest(room_id=one.match.room_id), number % 2)
        return one.match.room_id

    await receiver.register(owners[0])
    receiver.may_answer.clear()
    playing = asyncio.gather(*map(play, range(MATCHES)))
    await receiver.wait_for(4)
    await stack.kill("admin")
    receiver.may_answer.set()
    room_ids = await playing

    async def read_all():
        events = (await insist(api.ListEventsRequest(limit=200))).events
        has_ended = sum(each.type == "game.ended" for each in events) == MATCHES
        is_sent = not (await insist(ListWebhooksRequest())).webhooks[0].pending
        return has_ended and is_sent and events

    events = await eventually(read_all, 120)
    assert {each.id for each in events} <= {each["id"] for each in receiver.events()}
    for event_type in ("game.began", "game.ended"):
        told = [each.data.match.room_id for each in events if each.type == event_type]
        assert sorted(told) == sorted(room_ids)
    assert len((await insist(api.ListMatchesRequest(limit=200))).matches) == MATCHES
    assert "internal error" not in stack.logs() and "Traceback" not in stack.logs()
