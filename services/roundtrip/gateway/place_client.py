"""Asks matchmaking for players' places. Those wanted at the same moment share one call.

A change to a lobby moves all its members at once, and a call costs more than what it reads.
"""

import asyncio
import contextlib
from collections.abc import Mapping

from roundtrip.gateway.identity_calls import Relay
from roundtrip.mesh.membership import MATCHMAKING, Membership
from roundtrip.refusal import Refused
from roundtrip.v1.matchmaking_pb2 import GetPlaceRequest, GetPlaceResponse, Place
from roundtrip.v1.profiles_pb2 import GetPlacesRequest, GetPlacesResponse
from roundtrip.v1.table_pb2 import Player

_PLAYERS_A_CALL = 8


class PlaceClient:
    def __init__(self, relay: Relay, membership: Membership) -> None:
        self._relay = relay
        self._membership = membership
        self._waiting: list[Player] = []
        self._next_call: asyncio.Task[Mapping[str, Place]]

    async def fetch(self, player: Player) -> Place:
        """Raises Refused."""
        if not 0 < len(self._waiting) < _PLAYERS_A_CALL:
            self._waiting = []
            self._next_call = asyncio.create_task(self._fetch_together(self._waiting))
        self._waiting.append(player)
        if player.id in (places := await asyncio.shield(self._next_call)):
            return places[player.id]
        answer = await self._relay(MATCHMAKING, GetPlaceRequest(), player)
        return GetPlaceResponse.FromString(answer).place

    async def _fetch_together(self, players: list[Player]) -> Mapping[str, Place]:
        """Whoever is left out asks alone, so that one player's trouble is nobody else's."""
        self._waiting = []
        membership = self._membership
        is_served = all(membership.peers[name].protocol for name in membership.names(MATCHMAKING))
        if len(players) > 1 and is_served:
            with contextlib.suppress(Refused):
                answer = await self._relay(MATCHMAKING, GetPlacesRequest(players=players), None)
                return GetPlacesResponse.FromString(answer).places
        return {}
