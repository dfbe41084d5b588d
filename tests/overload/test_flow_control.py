"""Send windows, admission and the size of messages, with no I/O."""

import asyncio

import pytest
from tests.overload.replica import Replica

from roundtrip.clock.presence import PresenceIndex
from roundtrip.gateway.admission import RETRY_AFTER_MS, Admission, Priority
from roundtrip.gateway.http_server import LONGEST_WAIT_S, _Pacer
from roundtrip.gateway.limits import Rate, Source
from roundtrip.gateway.pending_commands import PendingCommands
from roundtrip.gateway.player_status import PlayerStatus
from roundtrip.gateway.presence import PresenceReporter
from roundtrip.gateway.session import Session
from roundtrip.ids import new_id
from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.mesh.membership import CLOCK, ENGINE, GATEWAY, MATCHMAKING, Peer
from roundtrip.mesh.send_window import SendWindow
from roundtrip.refusal import Refused
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.mesh_pb2 import CommandResult, RoomPresence
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Command


def window_of(replica, size, rooms):
    window = SendWindow(replica.node, size, lambda room, batch: batch.new_rooms.append(room))
    for room in rooms:
        window.add(room, room)
    return window


async def test_a_window_sends_the_next_request_when_one_is_answered():
    replica = Replica(ENGINE)
    window = window_of(replica, 2, "abcd")
    assert replica.rooms_sent() == ["a", "b"]

    replica.now = 0.5
    window.remove("c")
    assert window.queue_delay_s() == 0.5
    window.on_answer("b")

    assert replica.rooms_sent() == ["d"]
    assert window.queue_delay_s() == 0


async def test_an_unanswered_request_is_sent_again_less_and_less_often():
    replica = Replica(ENGINE)
    window, times = window_of(replica, 2, "a"), []
    assert not window.is_unanswered("a")
    for half_seconds in range(21):
        replica.now = half_seconds / 2
        window.on_heartbeat()
        times += [replica.now for _ in replica.rooms_sent()]

    assert times == [0, 1, 3, 6.5, 10]
    assert window.is_unanswered("a")


async def test_only_the_requests_of_moved_partitions_go_to_a_new_engine():
    replica, rooms = Replica(ENGINE), [f"room-{number}" for number in range(100)]
    window, membership = window_of(replica, 100, rooms), replica.node.membership
    replica.sent()

    window.resend(membership.add(Peer("new", ENGINE, ""))["new"])

    [(receiver, batch)] = replica.sent()
    assert receiver == "new"
    assert batch.new_rooms == [each for each in rooms if membership.owner(ENGINE, each) == "new"]


async def test_the_presence_of_any_number_of_rooms_fits_nats_and_counts_only_when_whole():
    replica = Replica(CLOCK)
    membership = replica.node.membership
    players = [new_id() for _ in range(4)]
    rooms = [RoomPresence.AtRoom(room_id=new_id(), player_ids=players) for _ in range(25_000)]
    first = rooms[0].room_id, membership.partition_of(rooms[0].room_id)

    PresenceReporter(replica.node).report_partitions(
        membership.peers[CLOCK], set(range(membership.partitions)), rooms
    )

    *parts, last = (report for _, batch in replica.sent() for report in batch.presence)
    whole, broken = PresenceIndex(membership), PresenceIndex(membership)
    for index in (whole, broken):
        for report in parts:
            index.apply(GATEWAY, report)
        assert index.present(*first) is None
    broken.mark_stale(GATEWAY)
    assert len(whole.apply(GATEWAY, last)) == membership.partitions
    assert not broken.apply(GATEWAY, last)
    assert whole.present(*first) == {player: [GATEWAY] for player in players}
    assert broken.present(*first) is None


async def test_any_number_of_online_players_fits_nats_and_counts_only_when_whole():
    replica, players = Replica(MATCHMAKING), [new_id() for _ in range(70_000)]
    status = PlayerStatus(replica.node, Tasks(), None, None)
    for player_id in players:
        status.add(Session(None, None, player_id=player_id), fetch_place=False)
    replica.sent()

    status.report_all(MATCHMAKING)

    presence = PlayerPresence(lambda: [GATEWAY])
    for report in (each for _, batch in replica.sent() for each in batch.online_players):
        assert not presence.is_complete()
        presence.apply(GATEWAY, report)
    assert presence.is_complete()
    assert all(map(presence.is_connected, players))


@pytest.mark.parametrize(
    ("delays_s", "admitted"),
    [
        ([0.1, 0.1], [*Priority]),
        ([0.1, 9], [*Priority]),
        ([0.3, 0.3], [Priority.ESSENTIAL, Priority.NEW_GAME]),
        ([9, 0.6], [Priority.ESSENTIAL]),
        ([9, 9, 0], [*Priority]),
    ],
)
def test_overload_refuses_lists_first_then_new_games_and_ends_at_once(delays_s, admitted):
    admission = Admission()
    for delay_s in delays_s:
        admission.observe(now=0, lag_s=0, queue_delay_s=delay_s, arrivals=0)

    assert [each for each in Priority if admission.admits(each)] == admitted
    for priority in set(Priority) - set(admitted):
        with pytest.raises(Refused) as refused:
            admission.check(priority)
        refusal = Refused.of(refused.value.refusal).refusal
        assert (refusal.code, refusal.retry_after_ms) == (REFUSAL_CODE_UNAVAILABLE, RETRY_AFTER_MS)


async def test_calls_to_a_slow_service_keep_no_other_call_waiting():
    admission, entered = Admission(), []

    async def call(service, priority):
        async with admission.slot(service, priority):
            entered.append((service, priority))
            await asyncio.Event().wait()

    slow = (MATCHMAKING, Priority.NEW_GAME)
    others = [(MATCHMAKING, Priority.ESSENTIAL), (ENGINE, Priority.NEW_GAME)]
    calls = [asyncio.create_task(call(*each)) for each in [slow] * 100 + others]
    await asyncio.sleep(0)
    for each in calls:
        each.cancel()

    assert entered == [slow] * Priority.NEW_GAME.at_once + others


@pytest.mark.parametrize(("lag_s", "arrivals"), [(1.5, 0), (0.2, 100)])
def test_a_gateway_vouches_for_nobody_just_after_players_may_have_been_kept_out(lag_s, arrivals):
    admission = Admission()
    admission.observe(now=0, lag_s=0.2, queue_delay_s=5, arrivals=1)
    assert admission.hears_everybody(0)

    admission.observe(now=1, lag_s=lag_s, queue_delay_s=0, arrivals=arrivals)

    assert [admission.hears_everybody(at) for at in (1, 5.9, 6)] == [False, False, True]


def test_a_rate_limit_says_when_it_will_next_let_one_through():
    now, source = 0.0, Source("192.0.2.1")
    rate = Rate("calls", 2, 60, lambda: now)
    rate.spend(source, "key")
    rate.spend(source, "key")
    with pytest.raises(Refused) as refused:
        rate.spend(source, "key")
    wait_s = refused.value.refusal.retry_after_ms / 1000

    now = wait_s - 0.01
    with pytest.raises(Refused):
        rate.spend(source, "key")
    now = wait_s
    rate.spend(source, "key")


async def test_a_command_that_is_told_twice_to_retry_is_still_sent_once_there_is_room():
    replica = Replica(ENGINE)
    pending = PendingCommands(replica.node, slow_move_ms=250)

    def submit(player_id):
        session = Session(None, None, player_id=player_id, room_id="room")
        pending.submit(session, Command(id=player_id, room_id="room"))
        answer = {"command_id": player_id}
        return CommandResult(room_id="room", player_id=player_id, answer=answer, retry=True)

    retry, others = submit("first"), [submit(f"other-{number}") for number in range(256)]
    pending.on_result(retry)
    await asyncio.sleep(0.1)
    replica.sent()

    pending.on_result(retry)
    pending.on_result(others[0])

    assert "first" in [each.player_id for _, batch in replica.sent() for each in batch.commands]


async def test_a_flood_of_page_loads_leaves_a_bounded_backlog():
    pacer = _Pacer()
    assert await pacer.wait(LONGEST_WAIT_S + 5)
    free_at = pacer._free_at

    assert not await pacer.wait(1)
    assert pacer._free_at == free_at


def test_a_crowd_that_never_stops_arriving_cannot_hold_deadlines_back_for_ever():
    admission, held = Admission(), []
    for now in range(0, 300, 4):
        admission.observe(now=now, lag_s=0.2, queue_delay_s=0, arrivals=100)
        held += [now] * (not admission.hears_everybody(now))

    assert held == list(range(0, 61, 4))
