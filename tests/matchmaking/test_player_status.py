"""The gateway's side of places, on simulated time."""

import asyncio

from tests.matchmaking.simulation import simulate

from roundtrip.gateway.player_status import PlayerStatus
from roundtrip.gateway.session import Session
from roundtrip.mesh.membership import GATEWAY, Peer
from roundtrip.mesh.node import Node
from roundtrip.refusal import Refused
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE


def test_players_whose_place_is_refused_keep_nobody_else_waiting():
    async def fetch(player):
        if player.id != "sound":
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        return Place()

    async def scenario(sim):
        node = Node(Peer("g", GATEWAY, ""), sim, asyncio.get_running_loop().time, sim.settings)
        told = []
        places = PlayerStatus(
            node, sim.tasks, fetch, lambda session, _: told.append(session.player_id)
        )
        for player_id in [*map(str, range(100)), "sound"]:
            places.add(Session(connection=None, source=None, player_id=player_id))
        await asyncio.sleep(0.01)
        assert told == ["sound"]

    simulate(scenario)
