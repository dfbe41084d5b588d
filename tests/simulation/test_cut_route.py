"""Three NATS nodes, of which the first two lose each other for longer than a grace and a hold."""

import pytest
from tests.simulation.staging import friends, staged, strangers

from roundtrip.matchmaking import absences
from roundtrip.mesh.membership import Membership
from roundtrip.tools.simulation.network import STORE
from roundtrip.tools.simulation.scheduler import Violation

CUT_S = 70


def cut_between(world, first, second):
    """Every other replica, and the store, is on the third node."""
    network = world.network
    network.nats_node_of.update(dict.fromkeys([STORE, *network.nats_node_of], 2))
    network.nats_node_of.update({first.node.name: 0, second.node.name: 1})
    network.cut(network.route(0, 1), CUT_S)
    world.injector.expect_membership_changes(CUT_S)


def play_across_a_cut(other_service, gateways):
    replicas = {"gateway": gateways, "engine": 1, "clock": 1, "bots": 1, "matchmaking": 1}
    world = staged(0, [friends(4)], CUT_S, replicas)
    with world.running():
        world.scheduler.run_until(3)
        cut_between(world, world.clients[0].gateway, *world.cluster.ready(other_service))
        world.play_out()


@pytest.mark.parametrize("gateways", [1, 2])
@pytest.mark.parametrize("other_service", ["clock", "engine"])
def test_no_seat_or_turn_is_lost(other_service, gateways):
    play_across_a_cut(other_service, gateways)


def wait_across_a_cut(monkeypatch):
    monkeypatch.setattr(absences, "SILENT_GATEWAY_GRACE_S", 30)  # So that the cut outlasts it.
    replicas = {"engine": 1, "clock": 1, "bots": 1, "matchmaking": 1}
    world = staged(0, [strangers(1)], CUT_S, replicas)
    with world.running():
        world.scheduler.run_until(3)
        cut_between(world, world.clients[0].gateway, *world.cluster.ready("matchmaking"))
        world.play_out()


def test_no_ticket_is_lost(monkeypatch):
    wait_across_a_cut(monkeypatch)


def test_a_ticket_is_lost_if_only_the_gateways_that_are_heard_count(monkeypatch):
    monkeypatch.setattr(Membership, "unheard_gateways", lambda _: [])
    with pytest.raises(Violation, match="lost a ticket"):
        wait_across_a_cut(monkeypatch)
