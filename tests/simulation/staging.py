"""Worlds for the staged cases."""

from random import Random

from roundtrip.mesh.membership import SERVICES
from roundtrip.runtime.settings import Settings
from roundtrip.tools.simulation.scenario import Behaviour, Party, Scenario
from roundtrip.tools.simulation.world import World
from roundtrip.v1.matchmaking_pb2 import LobbyRules


def staged(seed, parties, faults_s, replicas=None, last_round_ms=24_000, **settings):
    """A world with prompts of 5 s, holds of 15 s, and two of each service unless told otherwise."""
    scenario = Scenario(
        Settings.model_construct(**{"time_scale": 4, "partitions": 8} | settings),
        dict.fromkeys(SERVICES, 2) | (replicas or {}),
        faults_s,
        last_round_ms=last_round_ms,
        parties=parties,
    )
    return World(Random(seed), scenario)


def friends(count, name="player", bots=()):
    players = {f"{name}-{seat:02}": Behaviour.ATTENTIVE for seat in range(1, count + 1)}
    return Party(LobbyRules(game="travel", seats=count + len(bots), hold_ms=60_000), players, bots)


def strangers(count):
    players = {f"player-{number:02}": Behaviour.ATTENTIVE for number in range(count)}
    return Party(LobbyRules(game="travel", seats=2), strangers=players)
