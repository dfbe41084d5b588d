"""Partitions that leave a gateway looking well to its clients."""

import math

import pytest
from tests.simulation.staging import friends, staged, strangers

from roundtrip.clock.watched_room import WatchedRoom
from roundtrip.engine.split_check import SplitCheck
from roundtrip.mesh.node import Node
from roundtrip.tools.simulation.scheduler import Violation

SPLIT_S = 55


def split(world, *replicas):
    """Their side has no store."""
    side = {each.node.name for each in replicas}
    world.network.cut(lambda one, other: (one in side) != (other in side), SPLIT_S)
    world.injector.expect_membership_changes(SPLIT_S)


def owner_of(world, client):
    name = client.gateway.node.membership.owner("engine", client.room_id)
    return next(each for each in world.cluster.ready("engine") if each.node.name == name)


def wait_for_a_turn_beside_the_rooms_engine():
    world = staged(0, [friends(4)], SPLIT_S)
    with world.running():
        world.scheduler.run_until(3)
        mover = next(each for each in world.clients if each.update.own.choices)
        waiting = next(each for each in world.clients if each.gateway is not mover.gateway)
        split(world, waiting.gateway, owner_of(world, waiting))
        world.play_out()


def test_a_player_is_sent_away_from_an_engine_that_shows_an_old_board():
    wait_for_a_turn_beside_the_rooms_engine()


def test_they_lose_a_turn_if_the_engine_does_not_try_the_store(monkeypatch):
    monkeypatch.setattr(SplitCheck, "suspect", lambda _: None)
    with pytest.raises(Violation, match="lost a turn"):
        wait_for_a_turn_beside_the_rooms_engine()


def return_to_a_gateway_that_nobody_hears():
    world = staged(0, [friends(4)], SPLIT_S, last_round_ms=80_000)
    with world.running():
        world.scheduler.run_until(3)
        client = world.clients[0]
        (other,) = (each for each in world.cluster.ready("gateway") if each is not client.gateway)
        client._context.excuses.to_prompt[client.player_id] = math.inf
        client.stay_away(14.5)  # Of a hold of 15 s.
        for each in world.clients[1:]:
            if each.gateway is other:
                each.lose_connection()
        world.scheduler.run_until(11)
        split(world, other)
        world.play_out()


def test_a_hold_does_not_end_while_its_player_may_be_on_a_silent_gateway():
    return_to_a_gateway_that_nobody_hears()


def test_it_ends_if_the_clock_waits_only_for_those_who_were_connected(monkeypatch):
    monkeypatch.setattr(WatchedRoom, "awaits_all", property(lambda _: False, lambda *_: None))
    with pytest.raises(Violation, match="lost a seat"):
        return_to_a_gateway_that_nobody_hears()


def queue_behind_a_gateway_that_cannot_hear_matchmaking():
    world = staged(0, [strangers(1)], SPLIT_S, {"matchmaking": 1}, queue_bots_after_seconds=50)
    with world.running():
        world.scheduler.run_until(3)
        client, (matchmaker,) = world.clients[0], world.cluster.ready("matchmaking")
        (other,) = (each for each in world.cluster.ready("gateway") if each is not client.gateway)
        path = matchmaker.node.name, other.node.name
        world.network.cut(lambda *ends: ends == path, SPLIT_S)
        world.injector.expect_membership_changes(SPLIT_S)
        world.scheduler.run_until(8)
        client.lose_connection()
        world.play_out()


def test_a_ticket_is_kept_while_a_gateway_cannot_report_its_players():
    queue_behind_a_gateway_that_cannot_hear_matchmaking()


def test_it_is_lost_if_heartbeats_are_taken_for_reports(monkeypatch):
    monkeypatch.setattr(Node, "is_heard_by_all", lambda *_: True)
    with pytest.raises(Violation, match="lost a ticket"):
        queue_behind_a_gateway_that_cannot_hear_matchmaking()


def test_a_ticket_outlasts_a_split_that_began_while_the_matchmaker_was_cut_off():
    world = staged(0, [strangers(1)], SPLIT_S, {"matchmaking": 1}, queue_bots_after_seconds=50)
    with world.running():
        world.scheduler.run_until(3)
        (matchmaker,) = world.cluster.ready("matchmaking")
        world.network.cut(lambda *ends: matchmaker.node.name in ends, 6)
        split(world, world.clients[0].gateway)
        world.play_out()


def test_a_player_who_is_sent_away_counts_as_missing():
    world = staged(0, [friends(4)], SPLIT_S)
    with world.running():
        world.scheduler.run_until(3)
        client = next(each for each in world.clients if each.update.own.choices)
        gateway, engine = client.gateway, owner_of(world, client)
        ends = {gateway.node.name, engine.node.name}
        world.network.cut(lambda *path: set(path) == ends, SPLIT_S)
        world.injector.expect_membership_changes(SPLIT_S)
        gateway.node.listener._evacuation.quota = lambda stranded: stranded
        client._back_off = lambda: world.scheduler.after(20, client._connect)
        world.play_out()


def test_players_who_wait_for_a_game_leave_a_gateway_that_has_only_a_clock_on_its_side():
    world = staged(0, [strangers(1)], SPLIT_S, queue_bots_after_seconds=30)
    with world.running():
        world.scheduler.run_until(3)
        (client,) = world.clients
        stranded = client.gateway
        split(world, stranded, *world.cluster.ready("clock"))
        world.scheduler.run_until(11)
        assert client.gateway is not stranded


def test_players_who_wait_for_a_game_leave_a_gateway_that_no_clock_hears():
    world = staged(0, [strangers(1)], SPLIT_S, queue_bots_after_seconds=10)
    with world.running():
        world.scheduler.run_until(3)
        (client,) = world.clients
        unheard = client.gateway
        world.network.cut(lambda one, other: one == unheard.node.name != other, SPLIT_S)
        world.injector.expect_membership_changes(SPLIT_S)
        world.scheduler.run_until(11)
        assert client.gateway is not unheard
        world.play_out()
