"""The replicas: what each service's `build` makes, on a machine of its own."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Protocol

from google.protobuf.message import Message

from roundtrip.bots import build as bots
from roundtrip.bots.bot_cache import BotCache
from roundtrip.clock import build as clock
from roundtrip.engine import build as engine
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.service import Engine
from roundtrip.games.game import Game
from roundtrip.gateway import build as gateway
from roundtrip.gateway.routes import ROUTES
from roundtrip.gateway.tokens import Identity
from roundtrip.matchmaking import build as matchmaking
from roundtrip.matchmaking.service import Buckets
from roundtrip.mesh.membership import BOTS, CLOCK, ENGINE, MATCHMAKING, Peer
from roundtrip.mesh.node import Node
from roundtrip.plans import DEFAULT_BOARD
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.rpc import Context, Handlers, caller_of
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.tools.simulation.kv import RemoteBucket, RemoteOutcomes, SimulatedBucket
from roundtrip.tools.simulation.network import Network, Socket
from roundtrip.tools.simulation.rpc import RpcNetwork, Server, SimulatedRpcClient
from roundtrip.tools.simulation.scheduler import Machine, Scheduler
from roundtrip.tools.simulation.store import RemoteStore, SimulatedStore, StoreLink
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.gateway_pb2 import ChatLine
from roundtrip.v1.table_pb2 import Player

_MOST_DRIFT = 0.05
_KEEPALIVE_TIMEOUT_S = (5, 10)
"""How long a real client takes to give up on a silent gateway."""


class ClientConnection(Protocol):
    def close(self) -> None: ...

    def time_out(self) -> None: ...


@dataclass(eq=False)
class Replica:
    service: str
    machine: Machine
    node: Node
    connections: dict[ClientConnection, None] = field(default_factory=dict)

    @property
    def is_ready(self) -> bool:
        """What a health check would find."""
        return self.node.serving and not self.machine.is_frozen


class Cluster:
    def __init__(
        self,
        scheduler: Scheduler,
        random: Random,
        network: Network,
        store: SimulatedStore,
        settings: Settings,
        games: Sequence[Game],
    ) -> None:
        self.replicas: list[Replica] = []
        """Those that are alive."""
        self.rpc = RpcNetwork(scheduler, network)
        self.buckets: dict[str, SimulatedBucket] = defaultdict(SimulatedBucket)
        """By their names in `Buckets`."""
        self._scheduler = scheduler
        self._random = random
        self._network = network
        self._store = store
        self._settings = settings
        self._games = games
        self._numbers = itertools.count(1)

    def ready(self, service: str) -> list[Replica]:
        return [each for each in self.replicas if each.service == service and each.is_ready]

    def start(self, service: str) -> Replica:
        name, random = f"{service}-{next(self._numbers)}", self._random
        rate = 1 + random.uniform(-_MOST_DRIFT, _MOST_DRIFT)
        machine = Machine(self._scheduler, name, random.uniform(0, 100_000), rate)
        transport = Socket(self._network, name)
        node = Node(Peer(name, service, ""), transport, machine.time, self._settings)
        replica = Replica(service, machine, node)
        self.replicas.append(replica)
        self._scheduler.trace(f"{name} starts")
        self._network.attach(machine, node)
        self._scheduler.after(0, self._run, replica, on=machine)
        return replica

    def kill(self, replica: Replica) -> None:
        if replica in self.replicas:
            self._scheduler.trace(f"{replica.node.name} ends")
            self.replicas.remove(replica)
            self._network.detach(replica.node.name)
            self.rpc.servers.pop(replica.node.name, None)
            replica.machine.kill()
            for connection in replica.connections:
                connection.close()

    def stop(self, replica: Replica) -> None:
        """As on SIGTERM."""

        async def drain() -> None:
            if isinstance(replica.node.listener, Engine):
                await replica.node.listener.drain()
            replica.node.leave()
            self._scheduler.after(0, self.kill, replica)

        self._scheduler.after(0, lambda: Tasks().spawn(drain()), on=replica.machine)

    def freeze(self, replica: Replica, for_s: float) -> None:
        replica.machine.freeze(for_s)
        for connection in replica.connections:
            if (silence_s := self._random.uniform(*_KEEPALIVE_TIMEOUT_S)) < for_s:
                self._scheduler.after(silence_s, connection.time_out)

    def _run(self, replica: Replica) -> None:
        tasks = Tasks()
        handlers = self._build(replica, tasks)
        self.rpc.servers[replica.node.name] = Server(replica.machine, handlers, tasks)
        tasks.spawn(replica.node.run())

    def _build(self, replica: Replica, tasks: Tasks) -> Handlers:
        node, settings = replica.node, self._settings
        link = StoreLink(self._store, self._network, self._scheduler, replica.machine)
        rpc_client = SimulatedRpcClient(node.membership, self.rpc)
        if replica.service == ENGINE:
            storage = RemoteStore(link)
            game_cache = GameCache(storage, ({DEFAULT_BOARD: it} for it in self._games))
            return engine.build(node, settings, tasks, storage, game_cache, lambda: False).handlers
        if replica.service == MATCHMAKING:
            names = Buckets.__dataclass_fields__
            buckets = Buckets(*(RemoteBucket(self.buckets[name], link) for name in names))
            outcomes = RemoteOutcomes(link)
            return matchmaking.build(
                node, settings, tasks, buckets, outcomes.consume, rpc_client, node.now
            ).handlers
        if replica.service == BOTS:
            random = Random(self._random.random())
            bot_cache = _bot_cache(*(game.board.SerializeToString() for game in self._games))
            return bots.build(node, settings, tasks, rpc_client, bot_cache, random)
        if replica.service == CLOCK:
            clock.build(node, settings)
            return {}
        restrictions = Restrictions(RemoteBucket(self.buckets["restrictions"], link), node.now)
        gateway.build(node, settings, tasks, rpc_client, _NoChat(), restrictions, _identify)

        async def relay(request: Message, context: Context) -> bytes:
            return await rpc_client.relay(MATCHMAKING, request, caller_of(context))

        return {request: relay for request, route in ROUTES.items() if route.service == MATCHMAKING}


def _identify(token: str) -> Identity:
    """A player's token is their id."""
    return Identity(Player(id=token), math.inf, is_guest=True)


@functools.cache
def _bot_cache(*boards: bytes) -> BotCache:
    """Bots remember nothing and are slow to make, so all runs share them."""

    async def fetch_board(board_hash: str) -> Board:
        return next(board for board in map(Board.FromString, boards) if board.hash == board_hash)

    return BotCache(fetch_board)


class _NoChat:
    async def append(self, room_id: str, line: ChatLine) -> None:
        pass

    async def recent(self, room_id: str) -> list[ChatLine]:
        return []
