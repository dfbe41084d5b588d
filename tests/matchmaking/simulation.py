"""Two matchmakers' real logic on simulated time, over a store and an engine that can fail.

A failed call stops its caller between two writes, just as a crash does. A failed write may have
been stored, or may be stored later.
"""

import asyncio
import random
import time
import zlib
from collections import Counter

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.kv import retry_on_conflict
from roundtrip.matchmaking.service import Buckets, Matchmaker
from roundtrip.mesh.membership import GATEWAY, MATCHMAKING, Peer
from roundtrip.mesh.node import HEARTBEAT_S, Node
from roundtrip.plans import complete_plan
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.tools.simulation.scheduler import run_on_simulated_time
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby
from roundtrip.v1.mesh_pb2 import Batch, OnlinePlayers
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import PHASE_OVER, PHASE_RUNNING, Player, Result, Update

TRAVEL = GameInfo(game="travel", least_seats=2, most_seats=4)


def player(name):
    return Player(id=f"player-{name}", nickname=name)


def simulate(scenario, seed=0, **settings):
    """Runs `scenario(sim)`, in which no wait takes real time."""

    async def run():
        sim = Simulation(random.Random(seed), Settings(**settings))
        try:
            await scenario(sim)
        finally:
            await sim.tasks.cancel()
        assert not sim.faults

    run_on_simulated_time(run(), seed)


class FakeBucket:
    def __init__(self, sim):
        self.keys, self.watchers = {}, []
        self._sim, self._revision, self.reads = sim, 0, 0

    def values(self, kind):
        return {key: kind.FromString(data) for key, (_, data) in self.keys.items() if data}

    async def get(self, key):
        self.reads += 1
        await self._sim.network_hop()
        found = self.keys.get(key, (0, b""))
        await self._sim.network_hop()
        return found

    async def put(self, key, data, after):
        await self._sim.network_hop()
        if self._sim.fails():
            late = self._sim.rng.uniform(0, 2)
            asyncio.get_running_loop().call_later(late, self._write, key, data, after)
            raise StoreUnavailable
        revision = self._write(key, data, after)
        await self._sim.network_hop()
        if not revision:
            raise Conflict
        return revision

    async def drop(self, revision):
        self.keys = {key: held for key, held in self.keys.items() if held[0] != revision}

    def _write(self, key, data, after):
        if self.keys.get(key, (0, b""))[0] != after:
            return 0
        self._revision += 1
        self.keys[key] = (self._revision, data)
        self._sim.check_invariants()
        for cache, lag in self.watchers:
            asyncio.get_running_loop().call_later(lag, cache.note, key, self._revision, data)
        return self._revision


class FakeEngine:
    def __init__(self, sim):
        self.plans, self.holders, self.ended = {}, {}, set()
        self.refuses_one_in = 0
        self._sim = sim

    async def games(self):
        return [TRAVEL]

    async def game(self, name):
        if name != TRAVEL.game:
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_GAME)
        return TRAVEL

    async def create_room(self, room_id, plan):
        await self._sim.network_hop()
        if room_id not in self.plans:
            if self.refuses_one_in and not zlib.crc32(room_id.encode()) % self.refuses_one_in:
                raise Refused(codes.REFUSAL_CODE_SERVICE_FULL)
            self.plans[room_id] = complete_plan(TRAVEL, plan)
            self.holders[room_id] = {each.player.id for each in plan.occupants} - {""}
            self._sim.check_invariants()
        await self._sim.network_hop()

    async def get_room(self, room_id, player_id, brief=False):
        await self._sim.network_hop()
        if room_id not in self.plans:
            return None
        update = Update(room_id=room_id)
        if not brief:
            update.table.setup.plan.CopyFrom(self.plans[room_id])
        update.table.phase = PHASE_OVER if room_id in self.ended else PHASE_RUNNING
        if player_id in self.holders[room_id]:
            update.own.seat = 1
        return update

    async def get_holders(self, room_id):
        await self._sim.network_hop()
        return [] if room_id in self.ended else list(self.holders.get(room_id, ()))

    async def get_outcome(self, room_id):
        """As an engine of the release answers."""
        await self._sim.network_hop()

    def end(self, room_id):
        """The seats finish in their order."""
        self.ended.add(room_id)
        plan = self.plans[room_id]
        standings = [Result.Standing(seat=n, rank=n) for n in range(1, len(plan.occupants) + 1)]
        return Outcome(room_id=room_id, plan=plan, result=Result(standings=standings))


class Simulation:
    def __init__(self, rng, settings):
        self.rng, self.settings, self.tasks = rng, settings, Tasks()
        self.failure_rate, self.faults, self.notified = 0, [], []
        self.largest_batch = 0
        self.buckets = Buckets(*(FakeBucket(self) for _ in Buckets.__dataclass_fields__))
        self.engine = FakeEngine(self)
        self.replicas = [self._start(name, lag) for name, lag in (("a", 0.002), ("b", 0.3))]
        self.a, self.b = self.replicas
        self.report_presence(full=True)

    def start_replica(self, name):
        """One that knows only what is stored."""
        self.replicas.append(self._start(name, 0.002))
        return self.replicas[-1]

    def report_presence(self, connected=(), disconnected=(), full=False):
        report = OnlinePlayers(
            full=full,
            connected=[p.id for p in connected],
            disconnected=[p.id for p in disconnected],
        )
        for replica in self.replicas:
            replica.receive(Batch(sender="gateway", online_players=[report]))

    async def call(self, method, *arguments):
        return await retry_on_conflict(lambda: method(*arguments))

    async def place(self, who):
        return await self.call(self.a.places.get, who.id)

    def fails(self):
        return self.rng.random() < self.failure_rate

    async def network_hop(self):
        await asyncio.sleep(self.rng.choice((0.001, 0.002, 0.005, 0.02, 0.1)))
        if self.fails():
            raise StoreUnavailable

    def check_invariants(self):
        """Nobody has two places, and no lobby has too many members."""
        engine = self.engine
        places = Counter()
        for player_id, reservation in self.buckets.reservations.values(Reservation).items():
            places[player_id] += reservation.HasField("ticket") and not reservation.code
        for lobby in self.buckets.lobbies.values(StoredLobby).values():
            if lobby.room_id not in engine.plans:
                places.update(lobbies.humans(lobby))
            elif lobbies.plan_of(lobby).occupants != engine.plans[lobby.room_id].occupants:
                self.faults.append(f"{lobby.code} has other members than its room")
            if lobbies.empty_seats(lobby) < 0:
                self.faults.append(f"{lobby.code} is over full")
        for room_id in engine.plans.keys() - engine.ended:
            places.update(engine.holders[room_id])
        self.faults += [f"{who} has {count} places" for who, count in places.items() if count > 1]

    def broadcast(self, heartbeat):
        """The membership is fixed, so heartbeats go nowhere."""

    def send(self, receiver, batch):
        self.largest_batch = max(self.largest_batch, len(batch))
        self.notified += Batch.FromString(batch).place_changes

    def _start(self, name, lag):
        node = Node(
            Peer(name, MATCHMAKING, ""), self, asyncio.get_running_loop().time, self.settings
        )
        node.serving = True
        for peer in (("a", MATCHMAKING), ("b", MATCHMAKING), ("gateway", GATEWAY)):
            node.membership.add(Peer(*peer, ""))
        replica = Matchmaker(node, self.buckets, self.engine, self.tasks, self.settings, time.time)
        for bucket, cache in (
            (self.buckets.reservations, replica.reservations),
            (self.buckets.lobbies, replica.lobbies),
            (self.buckets.restrictions, replica.restrictions),
        ):
            cache.load(dict(bucket.keys))
            bucket.watchers.append((cache, lag))

        async def heartbeat():
            while True:
                await asyncio.sleep(HEARTBEAT_S)
                try:
                    replica.on_heartbeat()
                except Exception as error:
                    self.faults.append(repr(error))

        self.tasks.spawn(heartbeat())
        return replica
