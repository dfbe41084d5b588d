"""Outages that seeds seldom hit, staged one at a time. The checker fails any lost turn or seat."""

import pytest
from tests.simulation.staging import friends, staged

from roundtrip.engine import live_room
from roundtrip.table import step
from roundtrip.table.rng import SEEDED
from roundtrip.table.transition import Transition
from roundtrip.tools.simulation.checker import Checker
from roundtrip.tools.simulation.scheduler import Violation
from roundtrip.tools.simulation.store import SimulatedStore
from roundtrip.v1.table_pb2 import Event

OUTAGE_S = 20


@pytest.fixture(params=range(2))
def world(request):
    """Four attentive players in mid-game."""
    world = staged(request.param, [friends(4)], OUTAGE_S + 1)
    with world.running():
        world.scheduler.run_until(3)
        assert all(client.update.own.seat for client in world.clients)
        world.injector.expect_membership_changes(OUTAGE_S)
        yield world


def lose_batches(world, is_lost):
    """For the length of the outage. Heartbeats get through, so every replica looks well."""
    send, ends_at = world.network.send, world.scheduler.now + OUTAGE_S

    def send_or_lose(sender, receiver, data):
        if world.scheduler.now > ends_at or not is_lost(sender, receiver):
            send(sender, receiver, data)

    world.network.send = send_or_lose


def crash_every_gateway(world):
    for gateway in world.cluster.ready("gateway"):
        world.cluster.kill(gateway)
    world.scheduler.after(OUTAGE_S, world.cluster.start, "gateway")


def lose_updates(world):
    lose_batches(world, lambda sender, receiver: "engine" in sender and "gateway" in receiver)


def block(world, paths):
    world.network.cut(paths, OUTAGE_S)


def part_the_engines(world):
    block(world, lambda one, other: one != other and "engine" in one and "engine" in other)


def remove_the_fence(monkeypatch):
    append = SimulatedStore.append

    def append_after_whatever_is_last(self, room_id, record, after):
        return append(self, room_id, record, after and self.records[room_id][0])

    monkeypatch.setattr(SimulatedStore, "append", append_after_whatever_is_last)


def remove_recovery(monkeypatch):
    """A recovery still begins an epoch, as the clock waits for that, but it remedies nothing."""
    apply_timer_event, check, stored_at = step.apply_timer_event, Checker.check_record, {}

    def only_in_name(game, room, elapsed_ms=0):
        transition = Transition(game, room, elapsed_ms, SEEDED)
        transition.room.epoch = transition.room.recovered_epoch = room.epoch + 1
        transition.events.append(Event(recovered=Event.Plain()))
        return transition

    def count_the_outage(game, room, elapsed_ms, event):
        monkeypatch.setattr(step, "recover", lambda *_: only_in_name(game, room, elapsed_ms))
        transition = apply_timer_event(game, room, elapsed_ms, event)
        monkeypatch.setattr(step, "recover", only_in_name)
        return transition

    def check_record(self, data):
        stored_at[self.room_id] = self._scheduler, self._scheduler.now
        check(self, data)

    async def recover(self):
        # A room that has just been read would otherwise go on from the time of its last record.
        scheduler, since = stored_at.get(self.room.id, (None, 0))
        outage_ms = (
            int((scheduler.now - since) * 1000 * self._context.time_scale) if scheduler else 0
        )
        await self._commit(only_in_name(self.game, self.room, max(outage_ms, self._elapsed_ms())))

    monkeypatch.setattr(Checker, "check_record", check_record)
    monkeypatch.setattr(step, "apply_timer_event", count_the_outage)
    monkeypatch.setattr(live_room.LiveRoom, "recover", recover)


def test_nothing_is_lost_while_every_gateway_is_away(world):
    crash_every_gateway(world)
    world.play_out()


def test_nothing_is_lost_by_a_player_who_takes_25_seconds_to_find_another_gateway(world):
    client = world.clients[0]
    world.cluster.kill(client.gateway)
    client.stay_away(25)
    world.play_out()


def test_the_grace_ends_for_one_who_takes_a_minute(world):
    client = world.clients[0]
    world.cluster.kill(client.gateway)
    client.stay_away(60)
    with pytest.raises(Violation, match=f"{client.player_id} lost a turn"):
        world.play_out()


def test_no_turn_is_lost_while_gateways_miss_updates_without_knowing(world):
    lose_updates(world)
    world.play_out()


def test_the_same_outage_fails_without_recovery(world, monkeypatch):
    remove_recovery(monkeypatch)
    lose_updates(world)
    with pytest.raises(Violation, match="lost a turn to an outage"):
        world.play_out()


def test_two_owners_do_no_harm(world):
    part_the_engines(world)
    world.play_out()


def test_two_owners_fail_without_the_fence(world, monkeypatch):
    remove_the_fence(monkeypatch)
    part_the_engines(world)
    with pytest.raises(Violation, match="was stored after"):
        world.play_out()


def test_no_seat_is_lost_while_the_clock_misses_a_players_return(world):
    client = world.clients[0]
    (other,) = (each for each in world.cluster.ready("gateway") if each is not client.gateway)
    lose_batches(world, lambda sender, receiver: sender == other.node.name and "clock" in receiver)
    client.lose_connection()
    world.play_out()


def test_no_turn_is_lost_behind_a_gateway_that_a_partition_has_left_alone(world):
    gateway = world.clients[0].gateway.node.name
    block(world, lambda one, other: (one == gateway) != (other == gateway))
    world.play_out()


def test_nor_behind_one_that_never_heard_of_the_gateway_on_the_other_side(world):
    stranded = world.clients[0].gateway
    (other,) = (each for each in world.cluster.ready("gateway") if each is not stranded)
    world.cluster.stop(other)
    world.scheduler.run_until(world.scheduler.now + 1)
    name = stranded.node.name
    block(world, lambda one, other: (one == name) != (other == name))
    world.cluster.start("gateway")
    world.scheduler.run_until(world.scheduler.now + 7)
    assert all(client.gateway is not stranded for client in world.clients)
    world.play_out()
