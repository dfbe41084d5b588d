"""How a party gets its game: the calls that its players make to matchmaking, through a gateway."""

import asyncio

from google.protobuf.message import Message

from roundtrip.client.link import CALL_TIMEOUT_S
from roundtrip.mesh.membership import GATEWAY
from roundtrip.refusal import Refused
from roundtrip.tools.simulation.client import ClientContext, SimulatedClient
from roundtrip.tools.simulation.scenario import Behaviour, Party
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.refusal_pb2 import (
    REFUSAL_CODE_ALREADY_STARTED,
    REFUSAL_CODE_NOT_IN_LOBBY,
    REFUSAL_CODE_ROOM_FULL,
    REFUSAL_CODE_ROOM_GONE,
    REFUSAL_CODE_UNAVAILABLE,
)
from roundtrip.v1.table_pb2 import Player

_RETRY_S = 0.5
_TOO_LATE = (REFUSAL_CODE_ROOM_FULL, REFUSAL_CODE_ALREADY_STARTED, REFUSAL_CODE_ROOM_GONE)
"""A lobby that has taken a ticket starts by itself, to keep the ticket's time."""


class SimulatedParty:
    def __init__(self, context: ClientContext, party: Party) -> None:
        self._context = context
        self._party = party
        self._friends = [SimulatedClient(context, *each) for each in party.friends.items()]
        self._strangers = [SimulatedClient(context, *each) for each in party.strangers.items()]
        self._spectators = [
            SimulatedClient(context, each, Behaviour.SPECTATOR) for each in party.spectators
        ]
        self.clients = self._friends + self._strangers + self._spectators

    async def find_game(self) -> None:
        """Raises Refused if matchmaking turns a player away."""
        await asyncio.sleep(self._party.arrives_s)
        for client in self._friends + self._strangers:
            client.arrive()
        await asyncio.gather(self._host(), *map(self._queue, self._strangers))
        first = self.clients[0]
        while self._spectators and not (first.room_id or first.is_done):  # noqa: ASYNC110
            await asyncio.sleep(_RETRY_S)
        for spectator in self._spectators:
            if first.room_id:
                spectator.watch(first.room_id)
            else:
                self._context.excuses.places.add(spectator.player_id)
                spectator.arrive()

    async def _host(self) -> None:
        if not self._friends:
            return
        party, (host, *guests) = self._party, self._friends
        is_instant = not (guests or party.rules.open_to_queue)
        request = api.CreateLobbyRequest(
            request_id=host.player_id, rules=party.rules, bots=party.bots, start=is_instant
        )
        place = await self._call(host, request)
        if not is_instant:
            await asyncio.gather(*(self._join(guest, place.lobby.code) for guest in guests))
            await asyncio.sleep(self._context.random.uniform(0, 1) if party.strangers else 0)
            await self._start(host)

    async def _start(self, host: SimulatedClient) -> None:
        try:
            await self._call(host, api.StartGameRequest())
        except Refused as refused:
            # A repeat may come when the game that it started is over for the host.
            if refused.code != REFUSAL_CODE_NOT_IN_LOBBY or not host.room_id:
                raise

    async def _join(self, guest: SimulatedClient, code: str) -> None:
        try:
            await self._call(guest, api.JoinLobbyRequest(code=code))
        except Refused as refused:
            if refused.code not in _TOO_LATE or not self._party.rules.open_to_queue:
                raise
            if not guest.room_id:
                await self._queue(guest)  # A stranger was quicker.

    async def _queue(self, client: SimulatedClient) -> None:
        rules, random = self._party.rules, self._context.random
        await asyncio.sleep(random.uniform(0, 0.5))
        while not client.is_connected:  # noqa: ASYNC110  A ticket needs a stream.
            await asyncio.sleep(_RETRY_S)
        request = api.JoinQueueRequest(
            request_id=client.player_id, game=rules.game, seats=rules.seats
        )
        await self._call(client, request)
        if client.behaviour is Behaviour.CANCELLING:
            await asyncio.sleep(random.uniform(0, 1))
            self._context.excuses.places.add(client.player_id)
            await self._call(client, api.WithdrawRequest())

    async def _call(self, client: SimulatedClient, request: Message) -> api.Place:
        """Repeats the call, as the real clients do, until it has been decided."""
        context, player = self._context, Player(id=client.player_id)
        while True:
            gateways = context.cluster.ready(GATEWAY)
            name = context.random.choice(gateways).node.name if gateways else ""
            context.scheduler.trace(f"{player.id} sends {type(request).__name__} to {name}")
            try:
                response = await context.cluster.rpc.call(name, request, player, CALL_TIMEOUT_S)
            except Refused as refused:
                if refused.code != REFUSAL_CODE_UNAVAILABLE:
                    raise
                await asyncio.sleep(_RETRY_S)
            else:
                return api.GetPlaceResponse.FromString(response).place  # They all have this form.
