"""Puts a matchmaker together, for its process and for the simulation."""

from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from roundtrip.bus.outcomes import Count
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.matchmaking import rpc
from roundtrip.matchmaking.deletions import Deletions, PersonalData
from roundtrip.matchmaking.enforcement import Enforcement
from roundtrip.matchmaking.engine_client import GrpcEngineClient, GrpcRoomEditor
from roundtrip.matchmaking.records_api import RecordsApi
from roundtrip.matchmaking.sanction_expiry import SanctionExpiry
from roundtrip.matchmaking.service import Buckets, Matchmaker
from roundtrip.matchmaking.voiding import Voiding
from roundtrip.mesh.node import Node
from roundtrip.runtime.rpc import Handlers
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks


class Built(NamedTuple):
    matchmaker: Matchmaker
    handlers: Handlers


def build(
    node: Node,
    settings: Settings,
    tasks: Tasks,
    buckets: Buckets,
    consume_outcomes: Callable[[Count, Callable[[], bool]], Coroutine[Any, Any, None]],
    rpc_client: RpcClient,
    wall_time_s: Callable[[], float],
) -> Built:
    engine = GrpcEngineClient(rpc_client, node.now)
    matchmaker = node.listener = Matchmaker(node, buckets, engine, tasks, settings, wall_time_s)
    tasks.spawn(buckets.reservations.watch(matchmaker.reservations))
    tasks.spawn(buckets.lobbies.watch(matchmaker.lobbies))
    tasks.spawn(matchmaker.restrictions.watch())
    # Only a serving replica can tell the players that they are free.
    tasks.spawn(consume_outcomes(matchmaker.record_outcome, lambda: node.serving))
    return Built(matchmaker, rpc.handlers(matchmaker))


def build_moderation(
    node: Node,
    settings: Settings,
    tasks: Tasks,
    matchmaker: Matchmaker,
    stores: PersonalData,
    rpc_client: RpcClient,
    wall_time_s: Callable[[], float],
) -> Handlers:
    """It must come before the restrictions have loaded, since it learns of each as they do."""
    restrictions, engine = matchmaker.restrictions, GrpcRoomEditor(rpc_client)
    enforcement = Enforcement(node, matchmaker, engine, tasks, wall_time_s)
    expiry = SanctionExpiry(restrictions, node.owns, tasks, settings.keep_guests_days, wall_time_s)
    matchmaker.periodic += [enforcement.run_once, expiry.run_once]
    tasks.spawn(Deletions(node, matchmaker, enforcement, engine, stores, wall_time_s).run())
    voiding = Voiding(matchmaker.profiles, matchmaker.leaderboards, restrictions, wall_time_s)
    return rpc.records_handlers(RecordsApi(matchmaker, wall_time_s), voiding)
