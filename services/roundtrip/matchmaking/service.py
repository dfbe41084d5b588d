"""One replica's logic, put together. It does its I/O through the buckets and engine it is given."""

import time
from dataclasses import dataclass
from functools import partial

from roundtrip.matchmaking.census import Census
from roundtrip.matchmaking.chores import Chores
from roundtrip.matchmaking.doors import Doors
from roundtrip.matchmaking.hosting import Hosting
from roundtrip.matchmaking.leaderboards import Leaderboards
from roundtrip.matchmaking.nudges import Nudges
from roundtrip.matchmaking.places import Places
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.matchmaking.queue import Queue
from roundtrip.matchmaking.register import Register
from roundtrip.matchmaking.rooms import Engine, Rooms
from roundtrip.matchmaking.seating import Seating
from roundtrip.matchmaking.shelf import Bucket, MirroredShelf, Shelf
from roundtrip.matchmaking.sweep import Sweep
from roundtrip.matchmaking.tickets import Tickets
from roundtrip.mesh.membership import GATEWAY, Peer
from roundtrip.mesh.node import Listener, Node
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import matchmaking_state_pb2 as stored
from roundtrip.v1.mesh_pb2 import Batch
from roundtrip.v1.room_pb2 import Outcome

_PRUNE_S = 3600


@dataclass(frozen=True)
class Buckets:
    claims: Bucket
    lobbies: Bucket
    rematches: Bucket
    guests: Bucket
    accounts: Bucket
    leaderboards: Bucket


class Matchmaker(Listener):
    def __init__(
        self, node: Node, buckets: Buckets, engine: Engine, tasks: Tasks, settings: Settings
    ) -> None:
        self._node = node
        self._nudges = nudges = Nudges(node)
        self._register = register = Register(partial(node.membership.names, GATEWAY))
        self._chores = chores = Chores(tasks)
        # A wave of reconnections must not hold up the queue.
        self._upkeep = Chores(tasks)
        self._pruned_at = node.now()

        self.engine = engine
        self.claims = claims = MirroredShelf(buckets.claims, stored.Claim, node.now)
        self.lobbies = lobbies = MirroredShelf(buckets.lobbies, stored.StoredLobby, node.now)
        self.profiles = Profiles(
            Shelf(buckets.guests, stored.Profile),
            Shelf(buckets.accounts, stored.Profile),
            time.time,
        )
        self.leaderboards = Leaderboards(Shelf(buckets.leaderboards, stored.Leaderboard))
        rematches = Shelf(buckets.rematches, stored.StoredRematch)

        self._census = census = Census(claims, lobbies, nudges, node.now)
        self._rooms = rooms = Rooms(claims, lobbies, engine)
        seating = Seating(claims, lobbies, rooms)
        self.places = places = Places(census, register, seating, rooms, settings)
        self.doors = Doors(
            census, rematches, seating, rooms, places, self.profiles, engine, settings
        )
        self.hosting = Hosting(census, seating, rooms, places, engine)
        self.tickets = Tickets(census, seating, places, self.profiles, engine, settings)
        self._queue = Queue(node, census, register, seating, rooms, engine, chores, settings)
        self._sweep = Sweep(node, census, register, seating, rooms, nudges, chores, settings)

    def is_loaded(self) -> bool:
        return self.claims.loaded and self.lobbies.loaded

    async def count(self, outcome: Outcome) -> None:
        """Takes in how a room ended. It may be repeated, whole or after a crash."""
        try:
            if outcome.HasField("result"):
                profiles = await self.profiles.count(outcome)
                if outcome.plan.rated:
                    await self.leaderboards.enter(outcome.plan.game, profiles)
        except Exception:
            # A result that cannot be counted yet must not keep the whole table in its seats.
            await self._rooms.finish(outcome.room_id)
            raise
        await self._rooms.finish(outcome.room_id)

    def receive(self, batch: Batch) -> None:
        for report in batch.online_players:
            self._census.attendance_changed(self._register.hear(batch.sender, report))
            for player_id in () if report.full else filter(self._node.owns, report.connected):
                self._upkeep.start([player_id], partial(self.profiles.keep, player_id))

    def on_gap(self, peer: Peer) -> None:
        self._register.doubt(peer.name)

    def on_peer_down(self, peer: Peer) -> None:
        self._census.attendance_changed(self._register.forget(peer.name))
        if peer.service == GATEWAY:
            self._sweep.excuse_absences()

    def on_rebalance(self) -> None:
        if self._node.serving:
            self._nudges.on_rebalance()
        else:
            self._register.forget_all()
            self._sweep.forget_absences()

    def on_heartbeat(self) -> None:
        if not self.is_loaded():
            return
        self._queue.match()
        self._sweep.sweep()
        if self._node.now() - self._pruned_at > _PRUNE_S and self._node.owns("/leaderboards"):
            self._pruned_at = self._node.now()
            self._upkeep.start(["/leaderboards"], self._prune_leaderboards)

    async def _prune_leaderboards(self) -> None:
        for info in await self.engine.games():
            await self.leaderboards.prune(info.game, self.profiles.exists)
