"""Outages that strike before a player has got to the table."""

import contextlib
import math

import pytest
from tests.simulation.staging import friends, staged, strangers

from roundtrip.gateway.player_status import PlayerStatus
from roundtrip.tools.simulation.scheduler import Violation

OUTAGE_S = 40


@contextlib.contextmanager
def played_out(party):
    world = staged(0, [party], OUTAGE_S)
    with world.running():
        world.injector.expect_membership_changes(OUTAGE_S)
        yield world
        world.play_out()


def run_until(world, condition):
    while not condition():
        world.scheduler.run_until(world.scheduler.now + 0.001)


def crash_matchmaking_once_the_room_is_made(world):
    run_until(world, lambda: world.checkers)
    for matchmaker in world.cluster.ready("matchmaking"):
        world.cluster.kill(matchmaker)
    world.scheduler.after(OUTAGE_S, world.cluster.start, "matchmaking")


@pytest.mark.parametrize("party", [friends(4), strangers(2)], ids=["lobby", "queue"])
def test_a_game_waits_for_players_whom_nobody_could_tell_of_it(party):
    with played_out(party) as world:
        crash_matchmaking_once_the_room_is_made(world)


def test_they_lose_their_seats_if_gateways_do_not_say_so(monkeypatch):
    monkeypatch.setattr(PlayerStatus, "is_yet_to_be_told", lambda *_: False)
    with pytest.raises(Violation, match="lost a seat"), played_out(friends(4)) as world:
        crash_matchmaking_once_the_room_is_made(world)


@pytest.mark.parametrize("is_room_made", [False, True])
def test_a_game_waits_for_a_player_whose_gateway_died_as_it_began(is_room_made):
    with played_out(friends(4)) as world:
        client = world.clients[-1]
        run_until(world, lambda: world.checkers if is_room_made else client.gateway)
        world.cluster.kill(client.gateway)
        client.stay_away(22)


def test_it_still_waits_if_the_clock_that_saw_the_gateway_die_is_replaced():
    with played_out(friends(4)) as world:
        client = world.clients[-1]
        run_until(world, lambda: world.checkers)
        world.cluster.kill(client.gateway)
        client.stay_away(22)
        world.scheduler.run_until(world.scheduler.now + 5)
        for clock in world.cluster.ready("clock"):
            world.cluster.stop(clock)
        world.cluster.start("clock")


@pytest.mark.parametrize("is_one_way", [False, True])
def test_a_ticket_outlasts_a_partition_that_leaves_its_gateway_alone(is_one_way):
    def paths(sender, receiver):
        return sender != receiver and name in ([sender] if is_one_way else [sender, receiver])

    with played_out(strangers(1)) as world:
        world.scheduler.run_until(3)
        name = world.clients[0].gateway.node.name
        world.network.cut(paths, OUTAGE_S)


def test_a_hold_does_not_run_while_no_clock_watches_a_new_game():
    world = staged(0, [friends(4)], OUTAGE_S, last_round_ms=80_000)
    with world.running():
        world.injector.expect_membership_changes(OUTAGE_S)
        for clock in world.cluster.ready("clock"):
            world.cluster.stop(clock)
        world.scheduler.after(10, world.cluster.start, "clock")
        world.scheduler.run_until(10)
        client = world.clients[0]
        client._context.excuses.to_prompt[client.player_id] = math.inf
        client.stay_away(10)  # Of a hold of 15 s.
        world.play_out()
