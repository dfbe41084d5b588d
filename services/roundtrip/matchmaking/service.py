"""One replica's logic, put together. It does its I/O through the buckets and engine it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from roundtrip import outcomes
from roundtrip.ids import ACCOUNT
from roundtrip.matchmaking.absences import Absences
from roundtrip.matchmaking.account_links import AccountLinks
from roundtrip.matchmaking.block_lists import BlockLists
from roundtrip.matchmaking.closed_lobbies import ClosedLobbies
from roundtrip.matchmaking.host_actions import HostActions
from roundtrip.matchmaking.index import Index
from roundtrip.matchmaking.janitor import Janitor
from roundtrip.matchmaking.keyed_tasks import KeyedTasks
from roundtrip.matchmaking.kv import Bucket, CachedBucket, TypedBucket
from roundtrip.matchmaking.leaderboards import Leaderboards
from roundtrip.matchmaking.lobby_timers import LobbyTimers
from roundtrip.matchmaking.matches import Matches
from roundtrip.matchmaking.nicknames import Nicknames
from roundtrip.matchmaking.notifier import PlaceNotifier
from roundtrip.matchmaking.places import PlaceViews
from roundtrip.matchmaking.player_actions import PlayerActions
from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.matchmaking.progress import ProgressCache
from roundtrip.matchmaking.queue import MatchQueue
from roundtrip.matchmaking.rating_events import tell_ratings
from roundtrip.matchmaking.reservations import Reserver
from roundtrip.matchmaking.restriction_expiry import RestrictionExpiry
from roundtrip.matchmaking.results import Results
from roundtrip.matchmaking.room_lifecycle import EngineClient, RoomLifecycle
from roundtrip.matchmaking.visits import Visits
from roundtrip.mesh.membership import GATEWAY, Peer
from roundtrip.mesh.node import Listener, Node
from roundtrip.runtime import deletion
from roundtrip.runtime.restrictions import Restrictions, RestrictionsBucket
from roundtrip.runtime.sanctions import ANNOUNCEMENT
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import matchmaking_state_pb2 as stored
from roundtrip.v1.mesh_pb2 import Batch
from roundtrip.v1.room_pb2 import Outcome

_PRUNE_S = 3600


@dataclass(frozen=True)
class Buckets:
    reservations: Bucket
    lobbies: Bucket
    rematches: Bucket
    guests: Bucket
    accounts: Bucket
    leaderboards: Bucket
    closed_lobbies: Bucket
    restrictions: RestrictionsBucket


class Matchmaker(Listener):
    def __init__(
        self,
        node: Node,
        buckets: Buckets,
        engine: EngineClient,
        tasks: Tasks,
        settings: Settings,
        wall_time_s: Callable[[], float],
    ) -> None:
        self._node = node
        self._wall_time_s = wall_time_s
        self._notifier = notifier = PlaceNotifier(node)
        self._presence = presence = PlayerPresence(partial(node.membership.names, GATEWAY))
        self._jobs = jobs = KeyedTasks(tasks)
        # Touching and pruning must not hold up the queue.
        self._maintenance = KeyedTasks(tasks)
        self._pruned_at = node.now()

        self.periodic: list[Callable[[], None]] = []
        """Each is called at every heartbeat."""
        self.engine = engine
        self.restrictions = restrictions = Restrictions(buckets.restrictions, wall_time_s)
        restrictions.listeners.append(self._on_restriction)
        self.reservations = CachedBucket(buckets.reservations, stored.Reservation, node.now)
        self.lobbies = CachedBucket(buckets.lobbies, stored.StoredLobby, node.now)
        self.profiles = profiles = Profiles(
            TypedBucket(buckets.guests, stored.Profile),
            TypedBucket(buckets.accounts, stored.Profile),
            wall_time_s,
        )
        self.results = results = Results(profiles, engine, wall_time_s)
        self.leaderboards = Leaderboards(
            TypedBucket(buckets.leaderboards, stored.Leaderboard), profiles, restrictions
        )
        rematches = TypedBucket(buckets.rematches, stored.StoredRematch)
        closed = ClosedLobbies(TypedBucket(buckets.closed_lobbies, stored.ClosedLobby))
        self.progress = ProgressCache(engine, tasks, node.now)

        stores = self.reservations, self.lobbies
        self._index = index = Index(*stores, notifier, node)
        self._rooms = rooms = RoomLifecycle(*stores, closed, engine, results)
        reserver = Reserver(*stores, closed, rooms)
        self.places = places = PlaceViews(
            *stores, index, presence, reserver, rooms, settings, restrictions
        )
        self.player_actions = PlayerActions(
            *stores,
            rematches,
            closed,
            index,
            reserver,
            rooms,
            places,
            profiles,
            results,
            engine,
            settings,
            restrictions,
        )
        self.matches = Matches(
            *stores, reserver, rooms, profiles, engine, restrictions, wall_time_s
        )
        self.host_actions = HostActions(*stores, reserver, rooms, places, engine)
        self._queue = MatchQueue(
            node, *stores, index, presence, reserver, rooms, engine, jobs, settings, restrictions
        )
        self.nicknames = nicknames = Nicknames(
            profiles, restrictions, *stores, tasks, node.now, node.outbox
        )
        self.block_lists = block_lists = BlockLists(profiles, restrictions, nicknames, *stores)
        self.account_links = AccountLinks(
            profiles,
            self.lobbies,
            block_lists,
            self.leaderboards,
            restrictions,
            self.player_actions.withdraw,
            node.outbox,
        )
        self.restriction_expiry = RestrictionExpiry(
            restrictions, nicknames, block_lists, wall_time_s
        )
        self._visits = Visits(profiles, self._maintenance, node.now)
        self._absences = Absences(presence, node.now)
        self._janitor = Janitor(
            node,
            *stores,
            index,
            presence,
            reserver,
            rooms,
            notifier,
            jobs,
            settings,
            self._absences,
            LobbyTimers(
                self.lobbies,
                index,
                self._absences,
                reserver,
                rooms,
                engine,
                settings,
                self.is_in_maintenance,
            ),
        )

    def is_loaded(self) -> bool:
        return (
            self.reservations.loaded and self.lobbies.loaded and self.restrictions.loaded.is_set()
        )

    def is_in_maintenance(self) -> bool:
        return self.restrictions.get(ANNOUNCEMENT).announcement.maintenance

    async def record_outcome(self, outcome: Outcome) -> None:
        """Records the result and frees the players. Idempotent, even after a crash halfway."""
        profiles: list[stored.Profile] = []
        try:
            if outcomes.is_recorded(outcome):
                players = outcomes.players(outcome).values()
                deleted = deletion.deleted_among(players, self.restrictions.get)
                deletion.remove_names(players, deleted)
                _, profiles = await self.results.record(outcome, deleted)
                if outcome.plan.rated:
                    await self.leaderboards.update(outcome.plan.game, profiles)
        except Exception:
            # A result that cannot be counted yet must not keep the players in their room.
            await self._rooms.finish(outcome.room_id)
            raise
        await self._rooms.finish(outcome.room_id)
        await tell_ratings(self._node.outbox, outcome, profiles, self._wall_time_s())

    def receive(self, batch: Batch) -> None:
        for report in batch.online_players:
            self._index.presence_changed(self._presence.apply(batch.sender, report))
            if report.full:
                self._absences.on_full_report(batch.sender)
            for player_id in filter(self._node.owns, report.connected):
                self._visits.add(player_id)

    def on_gap(self, peer: Peer) -> None:
        self._presence.mark_stale(peer.name)

    def on_peer_down(self, peer: Peer) -> None:
        self._index.presence_changed(self._presence.remove(peer.name))
        if peer.service == GATEWAY:
            self._absences.on_gateway_down(peer)

    def on_rebalance(self) -> None:
        if self._node.serving:
            self._notifier.on_rebalance()
        else:
            self._index.presence_changed(self._presence.clear())
            self._janitor.on_cut_off()
            # It will not notice which of them go silent meanwhile.
            for name in self._node.membership.names(GATEWAY):
                self._absences.on_gateway_down(self._node.membership.peers[name])

    def on_heartbeat(self) -> None:
        if not self.is_loaded():
            return
        if not self.is_in_maintenance():
            self._queue.match()
        self._janitor.run_once()
        self._visits.run_once()
        for run_once in self.periodic:
            run_once()
        if self._node.now() - self._pruned_at > _PRUNE_S and self._node.owns("/leaderboards"):
            self._pruned_at = self._node.now()
            self._maintenance.start(["/leaderboards"], self._prune_leaderboards)
            self._maintenance.start(["/restrictions"], self.restriction_expiry.run_once)

    def _on_restriction(self, player_id: str) -> None:
        if self._index.rematch_offers(player_id):
            self._notifier.send([player_id])
        self.nicknames.forget_caller(player_id)
        is_renamed = self.restrictions.get(player_id).HasField("rename")
        needs_sync = is_renamed or player_id.startswith(ACCOUNT)  # An account's can be lifted.
        if needs_sync and self.restrictions.loaded.is_set() and self._node.owns(player_id):
            self.nicknames.sync_soon(player_id)

    async def _prune_leaderboards(self) -> None:
        for info in await self.engine.games():
            await self.leaderboards.prune(info.game)
