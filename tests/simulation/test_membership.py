"""What a change of membership may cost, and what must not cause one."""

import contextlib

import pytest
from tests.simulation.staging import friends, staged

from roundtrip.mesh.node import Node
from roundtrip.mesh.resync import Resync
from roundtrip.tools.simulation.scheduler import Violation
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY


@contextlib.contextmanager
def crowded(engines, rooms, **settings):
    parties = [friends(1, f"player{number}", [BOT_LEVEL_EASY]) for number in range(rooms)]
    world = staged(0, parties, 0, {"engine": engines}, time_scale=1, **settings)
    with world.running():
        world.scheduler.run_until(2)
        assert len(world.checkers) == rooms
        assert all(client.update.own.seat for client in world.clients)
        yield world


def test_a_bot_runner_that_starts_beside_13_engines_has_no_subscription_sent_again():
    with crowded(engines=13, rooms=200, partitions=256) as world:
        world.change_membership("bots", "start")
        assert len(world.cluster.ready("bots")) == 3
        assert {kind for kind, _ in world.resync_checker.repeats} <= {"bot turn"}


@pytest.mark.parametrize("service", ["engine", "clock", "bots", "gateway", "matchmaking"])
def test_a_resync_of_everything_fails_the_check(service, monkeypatch):
    def resync_everything(self, *_):
        for peer in list(self._membership.peers.values()):
            self._send(peer, self._all)

    with crowded(engines=3, rooms=12, partitions=64) as world:
        world.change_membership(service, "stop")
        monkeypatch.setattr(Resync, "on_membership_change", resync_everything)
        with pytest.raises(Violation, match="about other rooms"):
            world.change_membership(service, "start")


def starve_and_pause(world):
    world.scheduler.run_until(3)
    for replica in world.cluster.replicas:
        replica.machine.starve(world.injector.turns_s(8))
    world.scheduler.run_until(12)
    for replica in world.cluster.replicas:
        world.cluster.freeze(replica, 4)
    world.scheduler.run_until(20)
    world.play_out()


def test_slow_replicas_keep_their_membership():
    world = staged(0, [friends(4)], 0)
    with world.running():
        starve_and_pause(world)


def test_they_lose_it_if_the_time_for_which_they_were_blocked_counts(monkeypatch):
    monkeypatch.setattr(Node, "uptime", lambda self: self.now())
    world = staged(0, [friends(4)], 0)
    with world.running(), pytest.raises(Violation, match="lost its membership"):
        starve_and_pause(world)
