"""What a crowd's return, or a gateway's loss, must not disturb. No I/O."""

from tests.overload.replica import Replica

from roundtrip.clock.watched_room import WatchedRoom
from roundtrip.gateway.pending_commands import PendingCommands
from roundtrip.gateway.session import Session
from roundtrip.gateway.subscriptions import Subscriptions
from roundtrip.mesh.membership import ENGINE
from roundtrip.v1.mesh_pb2 import CommandResult, RoomUpdate
from roundtrip.v1.room_pb2 import RoomTimers
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Command


class Discarding:
    def send(self, _data):
        pass


def following(replica, count):
    subscriptions = Subscriptions(replica.node, 10, *[lambda *_: None] * 3)
    for number in range(count):
        session = Session(Discarding(), None, player_id=f"player-{number}")
        subscriptions.follow(session, f"room-{number}")
    return subscriptions


def subscribed(replica):
    return [each.room_id for _, batch in replica.sent() for each in batch.subscribes]


def snapshot(room_id):
    return RoomUpdate(room_id=room_id, number=1, public=b"\x10\x01")


async def test_an_update_from_before_an_unsubscribe_does_not_cancel_a_waiting_subscribe():
    replica = Replica(ENGINE)
    subscriptions = following(replica, 65)
    assert "room-64" not in subscribed(replica)

    subscriptions.on_update(ENGINE, snapshot("room-64"))
    subscriptions.on_update(ENGINE, snapshot("room-0"))

    assert subscribed(replica) == ["room-64"]


async def test_one_slow_subscribe_strands_nobody_else_of_a_crowd():
    replica = Replica(ENGINE)
    subscriptions = following(replica, 2000)
    for half_seconds in range(1, 11):
        for room_id in set(subscribed(replica)) - {"room-0"}:
            subscriptions.on_update(ENGINE, snapshot(room_id))
        replica.now = half_seconds / 2
        subscriptions.on_heartbeat()

    assert subscriptions.is_stale("room-1999")
    assert {each.room_id for each in subscriptions.stranded_sessions()} <= {"room-0"}


async def test_a_command_that_waits_for_room_in_the_window_is_delayed():
    replica = Replica(ENGINE)
    pending = PendingCommands(replica.node, slow_move_ms=250)
    for number in range(257):
        session = Session(Discarding(), None, player_id=f"player-{number}", room_id="room")
        pending.submit(session, Command(id="one", room_id="room"))
    assert not pending.is_delayed("player-0", "room")
    assert pending.is_delayed("player-256", "room")

    answer = {"command_id": "one"}
    pending.on_result(CommandResult(room_id="room", player_id="player-0", answer=answer))

    assert not pending.is_delayed("player-256", "room")


async def test_keepalives_stop_for_a_replica_that_was_answered_after_it_had_gone():
    replica = Replica(ENGINE)
    for receiver in (ENGINE, "gone"):
        replica.node.batcher.to(receiver)
    replica.sent()

    replica.node.batcher.send_keepalives(replica.node.membership.peers)

    assert [receiver for receiver, _ in replica.sent()] == [ENGINE]


def timers(left_ms):
    return RoomTimers(
        room_id="room",
        number=1,
        phase=PHASE_RUNNING,
        holders=[{"seat": 1, "player_id": "player", "connected": True}],
        alarm={"prompt": 7, "seat": 1},
        alarm_left_ms=left_ms,
    )


def test_a_prompt_that_waited_for_a_new_games_player_is_recovered_when_they_come():
    absent = timers(1000)
    absent.holders[0].connected, absent.holders[0].hold_left_ms = False, 60_000
    room = WatchedRoom(0, 1000, absent, received_at=0, awaited={"player"}, awaits_until=30)
    room.next_event(4, {}, ["gateway"], print)
    room.next_event(5, {}, ["gateway"], print)

    room.set_timers(timers(0), 6)
    room.probe_acks["gateway"] = 7
    events = [room.next_event(7, {"player": ["gateway"]}, ["gateway"], print) for _ in range(2)]

    assert events[0] is None
    assert events[1].recover


def test_a_prompt_that_a_gateway_held_back_is_recovered_once_before_it_runs_out():
    room, present = WatchedRoom(0, 1000, timers(1000), received_at=0), {"player": ["second"]}
    assert room.next_event(4, {"player": ["first"]}, ["first", "second"], print) is None
    room.probe_acks["second"] = 5

    events = [room.next_event(5, present, ["second"], print) for _ in range(2)]
    assert events[0] is None
    assert events[1].recover

    recovered = timers(1000)
    recovered.epoch = recovered.recovered_epoch = 1
    room.set_timers(recovered, 5)
    room.probe_acks["second"] = 7
    assert room.next_event(7, present, ["second"], print).HasField("alarm")


def test_a_room_that_went_on_without_the_clock_is_recovered_when_its_engine_is_heard_again():
    room = WatchedRoom(0, 1000, timers(20_000), received_at=0, has_lost_engines=True)
    overdue = timers(0)
    overdue.number, overdue.epoch, overdue.recovered_epoch, overdue.idle_ms = 7, 4, 4, 40_000

    room.set_timers(overdue, 50)

    assert room.next_event(50, {"player": ["gateway"]}, ["gateway"], print).recover


async def test_a_gateway_that_is_behind_the_clock_has_its_engine_read_the_room_again():
    replica = Replica(ENGINE)
    subscriptions = following(replica, 1)
    replica.sent()
    subscriptions.on_update(ENGINE, snapshot("room-0"))
    assert not subscriptions.catch_up("room-0", 1)

    assert subscriptions.catch_up("room-0", 6)

    assert [each.seen for _, batch in replica.sent() for each in batch.subscribes] == [6]
