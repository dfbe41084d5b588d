"""Deliveries from a real database to a real receiver, on a clock that the tests move."""

import asyncio
import json
import socket
from functools import partial
from unittest.mock import Mock

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError
from tests.admin import sample_events
from tests.admin.backend.receiver import open_receiver
from tests.admin.sample_events import JOON, MINA
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal

from roundtrip.admin.backend import sender, webhook_request
from roundtrip.admin.backend.sender import GIVE_UP_MS, LEASE_MS, SLOTS, Sender
from roundtrip.admin.fields import DAY_MS, to_json
from roundtrip.cli.admin.webhooks import set_webhook
from roundtrip.runtime.events import now_ms
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1 import webhooks_pb2 as api
from roundtrip.v1.admin_pb2 import ListAuditEntriesRequest
from roundtrip.v1.backend_pb2 import ListEventsRequest

one_dialect = pytest.mark.parametrize("dialect", ["sqlite"])
game = partial(sample_events.game, at_ms=now_ms() + DAY_MS)
"""After any webhook here is added."""


@pytest.fixture
async def replicas(local, monkeypatch):
    """One runs, and tests spawn more."""
    monkeypatch.setattr(sender, "_POLL_S", 0.02)
    monkeypatch.setattr(sender, "_REST_S", 0)
    local.now_ms = now_ms() + 3_600_000  # Events are due from when they are really stored.
    tasks = Tasks()
    tasks.spawn(Sender(local.context).run())
    yield tasks
    await tasks.cancel()


def beginnings(count):
    return [game(f"BCDFGH-room-{at}", MINA, None)[0] for at in range(count)]


async def deliveries(local, **filters):
    return (await local.call(api.ListDeliveriesRequest(limit=200, **filters))).deliveries


async def after_attempts(local, count):
    """The one delivery, once it has had so many."""

    async def find():
        return next((x for x in await deliveries(local) if x.attempt_count == count), None)

    return await eventually(find)


async def test_two_replicas_send_each_event_once_as_the_cursor_gives_it(local, replicas, receiver):
    replicas.spawn(Sender(local.context).run())
    await local.index(*game("BCDFGH-earlier", MINA, JOON))
    before = await local.call(ListEventsRequest())
    await receiver.register(local)
    await local.index(*beginnings(40))

    async def are_all_delivered():
        return len(await deliveries(local, state="delivered")) == 40

    await eventually(are_all_delivered)
    listed = json.loads(to_json(await local.call(ListEventsRequest(after=before.next))))["events"]
    assert len(receiver.requests) == 40
    assert {x["id"]: x for x in receiver.events()} == {x["id"]: x for x in listed}
    body, headers = receiver.requests[0]
    assert headers["webhook-id"] == json.loads(body)["id"]
    assert headers["Content-Type"] == "application/json"
    with pytest.raises(WebhookVerificationError):
        Webhook(receiver.secret).verify(body.replace(b"travel", b"highway"), headers)


async def test_failures_back_off_and_end_and_can_be_sent_again(local, replicas, receiver):
    await receiver.register(local, types=["game.ended"])
    receiver.status = 307
    await local.index(*game("BCDFGH-room", MINA, JOON))
    for count, longest_s in enumerate((2, 4, 8), 1):
        due_ms = (await after_attempts(local, count)).next_attempt_at.ToMilliseconds()
        assert 800 * longest_s <= due_ms - local.now_ms <= 1000 * longest_s
        local.now_ms = due_ms if count < 3 else local.now_ms + GIVE_UP_MS
    delivery = await after_attempts(local, 4)
    assert (delivery.state, delivery.attempts[0].status) == ("failed", 307)
    assert len(receiver.requests) == 4, "a redirect was followed"
    assert (await local.call(api.ListWebhooksRequest())).webhooks[0].failed == 1
    assert sender.retry_after_ms(80) <= 3_600_000

    receiver.status = 200
    assert (await local.call(api.ResendUndeliveredRequest(name="app"))).deliveries == 1
    assert (await after_attempts(local, 5)).state == "delivered"
    await local.call(api.ResendDeliveryRequest(delivery_id=delivery.id))
    await after_attempts(local, 6)
    shown = await local.call(api.GetDeliveryRequest(delivery_id=delivery.id))
    assert receiver.events() == [json.loads(shown.body)] * 6


async def test_what_a_dead_replica_was_sending_is_sent_again(local, replicas, receiver):
    await receiver.register(local)
    receiver.may_answer.clear()
    await local.index(*beginnings(1))
    await receiver.wait_for(1)
    await replicas.cancel()
    receiver.may_answer.set()

    local.now_ms += LEASE_MS
    replicas.spawn(Sender(local.context).run())
    assert (await after_attempts(local, 1)).state == "delivered"
    assert len(receiver.events()) == 2


@one_dialect
async def test_a_receiver_that_hangs_delays_no_other(local, replicas, receiver, monkeypatch):
    monkeypatch.setattr(webhook_request, "TIMEOUT_S", 600)
    async with open_receiver() as hung:
        hung.may_answer.clear()
        await hung.register(local, "a-hung-one")
        await receiver.register(local)
        await local.index(*beginnings(SLOTS + 4))
        await receiver.wait_for(SLOTS + 4)
        assert len(await hung.wait_for(SLOTS)) == SLOTS

        await local.call(api.RemoveWebhookRequest(name="a-hung-one"))
        assert {each.webhook for each in await deliveries(local)} == {"app"}


@one_dialect
async def test_why_no_answer_came_is_kept_and_a_new_address_is_tried_at_once(
    local, replicas, receiver, monkeypatch
):
    async def babble(_, writer):
        writer.write(b"This is not HTTP.\r\n\r\n")
        await receiver.may_answer.wait()
        writer.close()

    receiver.may_answer.clear()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        async with await asyncio.start_server(babble, "127.0.0.1", 0) as babbler:
            failing = {
                "connection": f"http://127.0.0.1:{deaf.getsockname()[1]}",
                "protocol": f"http://127.0.0.1:{babbler.sockets[0].getsockname()[1]}",
                "tls": f"https://127.0.0.1:{babbler.sockets[0].getsockname()[1]}",
                "timeout": receiver.url,
            }
            for count, (error, url) in enumerate(failing.items(), 1):
                if error == "timeout":
                    monkeypatch.setattr(webhook_request, "TIMEOUT_S", 0.05)
                await local.call(api.SetWebhookRequest(name="app", url=url))
                await local.index(*beginnings(1))
                assert (await after_attempts(local, count)).attempts[0].error == error
            receiver.may_answer.set()


@one_dialect
async def test_an_old_secret_signs_beside_the_new_for_a_day(local, replicas, receiver):
    await receiver.register(local)
    old = receiver.secret
    await receiver.register(local, " App ")
    assert receiver.secret == old
    for _ in range(2):  # As if the first answer were lost.
        await receiver.register(local, new_secret=True)
    first, second = beginnings(2)

    await local.index(first)
    await after_attempts(local, 1)
    assert Webhook(old).verify(*receiver.requests[0])
    local.now_ms += DAY_MS
    await local.index(second)
    await receiver.wait_for(2)
    with pytest.raises(WebhookVerificationError):
        Webhook(old).verify(*receiver.requests[1])


@one_dialect
async def test_a_bad_webhook_is_refused_by_its_field(local):
    good = {"name": "app", "url": "http://127.0.0.1/hook"}
    urls = ("", "localhost:90", "ftp://localhost/", "http://", "http://me:word@localhost/")
    urls += (
        "http://localhost:99999/",
        "http://localhost/a b",
        "http://localhost/\nX:y",
        "http://[",
    )
    for field, value in (*(("url", x) for x in urls), ("name", "a b"), ("types", ["game.over"])):
        refused = await refusal(local.call(api.SetWebhookRequest(**good | {field: value})))
        assert refused.code == codes.REFUSAL_CODE_MALFORMED
        assert refused.arguments["field"] == field.removesuffix("s")
    for at in range(10):
        await local.call(api.SetWebhookRequest(**good | {"name": f"app-{at}"}))
    refused = await refusal(local.call(api.SetWebhookRequest(**good)))
    assert refused.code == codes.REFUSAL_CODE_TOO_MANY


async def test_what_happened_before_a_webhook_was_added_is_not_posted_to_it(local, receiver):
    await receiver.register(local)
    await local.index(*game("BCDFGH-old", MINA, JOON, at_ms=local.now_ms - DAY_MS))
    await local.index(*game("BCDFGH-running", MINA, JOON, at_ms=local.now_ms - 1))

    [event] = (each.event for each in await deliveries(local))
    assert (event.type, event.data.match.room_id) == ("game.ended", "BCDFGH-running")


@one_dialect
async def test_the_audit_log_has_no_secret_part_of_an_address(local):
    await local.call(api.SetWebhookRequest(name="app", url="https://localhost:90/word?key=word"))
    for url in ("http://me:word@localhost/", "me:word@localhost", "http://[word"):
        await refusal(local.call(api.SetWebhookRequest(name="app", url=url)))

    entries = (await local.call(ListAuditEntriesRequest(method="SetWebhook"))).entries
    urls = [json.loads(each.request)["url"] for each in reversed(entries)]
    assert urls == ["https://localhost:90", "http://localhost", "***", "***"]


@one_dialect
async def test_the_command_keeps_a_webhooks_types_unless_it_is_given_some(local):
    for flags, types in (
        ({}, []),
        ({"types": ["game.ended"]}, ["game.ended"]),
        ({"new_secret": True}, ["game.ended"]),
        ({"types": ["all"]}, []),
    ):
        connection = Mock()
        set_webhook(connection, "app", "http://127.0.0.1/hook", **flags)
        assert (await local.call(connection.call.call_args.args[0])).webhook.types == types
