"""The replicas: each service's own logic, put together as its `main` does, on a machine."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.service import BotRunner
from roundtrip.clock.service import Clock
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.room_api import RoomApi
from roundtrip.engine.service import Engine
from roundtrip.games.game import Game
from roundtrip.gateway.admission import Admission
from roundtrip.gateway.chat import Chat
from roundtrip.gateway.limits import Limits
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.tokens import Identity
from roundtrip.mesh.membership import BOTS, CLOCK, ENGINE, GATEWAY, Peer
from roundtrip.mesh.node import Node
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.tools.simulation.network import Network, Socket
from roundtrip.tools.simulation.scenario import built_in_games
from roundtrip.tools.simulation.scheduler import Machine, Scheduler
from roundtrip.tools.simulation.store import RemoteStore, SimulatedStore
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.gateway_pb2 import ChatLine
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.table_pb2 import Player

SERVICES = (GATEWAY, ENGINE, CLOCK, BOTS)
_MOST_DRIFT = 0.05


@dataclass(eq=False)
class Replica:
    service: str
    machine: Machine
    node: Node
    room_api: RoomApi | None = None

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
        self.on_death: list[Callable[[Replica], None]] = []
        self._scheduler = scheduler
        self._random = random
        self._network = network
        self._store = store
        self._settings = settings
        self._games = games
        self._numbers = itertools.count(1)

    def ready(self, service: str) -> list[Replica]:
        return [each for each in self.replicas if each.service == service and each.is_ready]

    def start(self, service: str) -> None:
        name, random = f"{service}-{next(self._numbers)}", self._random
        rate = 1 + random.uniform(-_MOST_DRIFT, _MOST_DRIFT)
        machine = Machine(self._scheduler, name, random.uniform(0, 100_000), rate)
        transport = Socket(self._network, name)
        node = Node(Peer(name, service, ""), transport, machine.time, self._settings)
        replica = Replica(service, machine, node)
        self.replicas.append(replica)
        self._scheduler.trace(f"{name} starts")
        machine.perform(self._build, replica)
        self._network.attach(machine, node)
        machine.create_task(node.run())

    def kill(self, replica: Replica) -> None:
        if replica in self.replicas:
            self._scheduler.trace(f"{replica.node.name} ends")
            self.replicas.remove(replica)
            self._network.detach(replica.node.name)
            replica.machine.kill()
            for callback in self.on_death:
                callback(replica)

    def stop(self, replica: Replica) -> None:
        """As on SIGTERM."""

        async def drain() -> None:
            if isinstance(replica.node.listener, Engine):
                await replica.node.listener.drain()
            replica.node.leave()
            self._scheduler.after(0, self.kill, replica)

        replica.machine.create_task(drain())

    def _build(self, replica: Replica) -> None:
        node, settings, tasks = replica.node, self._settings, Tasks()
        if replica.service == ENGINE:
            storage = RemoteStore(self._store, self._network, self._scheduler, replica.machine)
            game_cache = GameCache(storage, self._games)
            engine = node.listener = Engine(node, storage, game_cache, settings.time_scale)
            replica.room_api = RoomApi(node, storage, game_cache)
            tasks.spawn(engine.discover_rooms())
        elif replica.service == CLOCK:
            node.listener = Clock(node, settings.time_scale)
        elif replica.service == BOTS:
            random = Random(self._random.random())
            node.listener = BotRunner(node, tasks, _bot_cache(), random, settings.time_scale)
        else:
            node.listener = Gateway(
                node,
                settings,
                tasks,
                limits=Limits(settings, node.now),
                admission=Admission(),
                chat=Chat(_NoChat(), tasks, settings.max_chat_length),
                identify=lambda token: Identity(Player(id=token), math.inf, is_guest=True),
                fetch_place=_no_place,
            )


@functools.cache
def _bot_cache() -> BotCache:
    """Bots remember nothing and are slow to make, so all runs share them."""

    async def fetch_board(board_hash: str) -> Board:
        return next(game.board for game in built_in_games() if game.board.hash == board_hash)

    return BotCache(fetch_board)


async def _no_place(_: Player) -> Place:
    """There is no matchmaking here: clients name their rooms."""
    return Place()


class _NoChat:
    async def append(self, room_id: str, line: ChatLine) -> None:
        pass

    async def recent(self, room_id: str) -> list[ChatLine]:
        return []
