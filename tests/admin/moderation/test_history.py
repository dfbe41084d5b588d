"""The database beside real restrictions and profiles, with no other service."""

import json
from functools import partial

import nats
import pytest
from tests.admin.operators import NOON_MS
from tests.admin.sample_events import JOON, MINA, game, seen

from roundtrip.admin.backfill import Backfill
from roundtrip.admin.indexer import Indexer
from roundtrip.admin.moderation.export import read_page
from roundtrip.admin.moderation.redaction import remove_player
from roundtrip.admin.moderation.report_intake import add_report
from roundtrip.bus.events import EVENTS, stored_event
from roundtrip.bus.kv import ACCOUNTS, PROFILE_BUCKETS, PROFILES, NatsBucket, stream_of
from roundtrip.bus.operator_connection import OperatorConnection
from roundtrip.bus.store import Store
from roundtrip.runtime import sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.admin_pb2 import FindPlayersRequest, ListAuditEntriesRequest
from roundtrip.v1.conduct_pb2 import Sanction
from roundtrip.v1.matchmaking_state_pb2 import Profile
from roundtrip.v1.records_pb2 import IndexedDataQuery
from roundtrip.v1.report_pb2 import StoredReport
from roundtrip.v1.table_pb2 import Player

ACCOUNT = Player(id="app-account-1", nickname="From the app")


@pytest.fixture(scope="module")
def server(nats_factory):
    with nats_factory() as url:
        yield url


@pytest.fixture
async def buckets(server, local):
    async with await nats.connect(server) as client:
        store = Store(client, 1)
        buckets = {name: NatsBucket(store, name) for name in (*PROFILE_BUCKETS, "restrictions")}
        for bucket in buckets.values():
            await bucket.declare()
        restrictions = Restrictions(buckets["restrictions"], lambda: local.now_ms / 1000)
        local.connect(OperatorConnection(None, None, store), restrictions=restrictions)
        yield buckets
        for name in buckets:
            await store.jetstream.delete_stream(stream_of(name))


async def listed(local, **fields):
    return list((await local.call(api.ListSanctionsRequest(**fields))).sanctions)


@pytest.mark.parametrize(
    ("have_played", "cites_report", "later_reason"),
    [(False, False, "Spam again"), (False, True, "*** again"), (True, False, "*** again")],
)
async def test_a_nickname_masks_only_what_may_have_been_written_of_its_player(
    local, buckets, have_played, cites_report, later_reason
):
    await local.index(seen(MINA))
    await local.call(api.BanPlayerRequest(player_id=MINA.id, reason="Spam in chat"))
    local.now_ms += 1000
    spam = Player(id="player-spam", nickname="Spam")
    await local.index(seen(spam, local.now_ms))
    if have_played:
        await local.index(*game("room-0001", MINA, spam, at_ms=local.now_ms))
    filed = StoredReport(id="report-1", at_ms=local.now_ms, reporter_id=spam.id, reported=MINA)
    await add_report(local.context, filed)
    report_id = filed.id if cites_report else ""
    await local.call(
        api.MutePlayerRequest(player_id=MINA.id, reason="Spam again", report_id=report_id)
    )

    await remove_player(local.context, spam.id, local.now_ms + 1000)

    held = (await local.context.restrictions.read(MINA.id)).sanctions
    audited = (await local.call(ListAuditEntriesRequest(player_id=MINA.id))).entries
    expected = [later_reason, "Spam in chat"]
    assert [each.reason for each in reversed(held)] == expected
    assert [each.sanction.reason for each in await listed(local)] == expected
    assert [json.loads(each.request)["reason"] for each in audited] == expected


@pytest.mark.parametrize("player_id", ["", MINA.id])
async def test_a_sanction_that_the_history_lacks_is_listed_exported_and_lifted(
    local, buckets, player_id
):
    await local.index(seen(MINA))
    for each in (MINA, JOON):
        ban = Sanction(id=f"ban-{each.id}", kind=sanctions.BAN, reason="Lost", at=NOON_MS // 1000)
        await local.context.restrictions.change(each.id, partial(sanctions.impose, ban))
    page = await read_page(local.context, IndexedDataQuery(player_ids=[JOON.id]))
    assert list(page.data.sanctions) == [ban]
    for _ in range(2):
        [record] = [x for x in await listed(local, player_id=player_id) if x.player == MINA]
        assert (record.sanction.reason, record.in_force, record.operator) == ("Lost", True, "")

    await local.call(api.LiftSanctionRequest(player_id=MINA.id, kind=sanctions.BAN))
    [record] = await listed(local, player_id=MINA.id)
    assert (record.in_force, record.lifted_by) == (False, "tester")


async def test_a_link_that_no_event_told_of_is_followed_and_backfilled(local, buckets):
    await local.index(seen(MINA), seen(JOON), seen(ACCOUNT))
    profile = Profile(player=ACCOUNT, linked_from=[MINA.id, JOON.id])
    await buckets[ACCOUNTS].put(ACCOUNT.id, profile.SerializeToString(), 0)
    await buckets[PROFILES].put(MINA.id, Profile(linked_to=ACCOUNT.id).SerializeToString(), 0)

    banned = await local.call(api.BanPlayerRequest(player_id=MINA.id, reason="x"))
    assert banned.sanction.player == ACCOUNT
    assert (await local.context.restrictions.read(ACCOUNT.id)).sanctions[0].kind == sanctions.BAN

    await Backfill(local.context, Indexer(local.context, EVENTS, stored_event))._add_players()
    for guest in (MINA, JOON):
        [found] = (await local.call(FindPlayersRequest(text=guest.id))).players
        assert found.linked_to == ACCOUNT.id
