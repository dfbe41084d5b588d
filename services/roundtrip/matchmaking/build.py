"""Puts a matchmaker together, for its process and for the simulation."""

from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from roundtrip.bus.outcomes import Count
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.matchmaking import rpc
from roundtrip.matchmaking.engine_client import GrpcEngineClient
from roundtrip.matchmaking.service import Buckets, Matchmaker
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
