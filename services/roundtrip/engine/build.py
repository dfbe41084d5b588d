"""Puts an engine together, for its process and for the simulation."""

from collections.abc import Callable
from typing import NamedTuple

from roundtrip.engine import rpc
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.operator_api import OperatorApi
from roundtrip.engine.room_api import RoomApi
from roundtrip.engine.service import Engine
from roundtrip.engine.storage import Storage
from roundtrip.mesh.node import Node
from roundtrip.runtime.rpc import Handlers
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.tracing import Tracer


class Built(NamedTuple):
    engine: Engine
    handlers: Handlers


def build(
    node: Node,
    settings: Settings,
    tasks: Tasks,
    storage: Storage,
    game_cache: GameCache,
    is_store_full: Callable[[], bool],
    tracer: Tracer | None = None,
) -> Built:
    engine = node.listener = Engine(node, storage, game_cache, settings.time_scale, tracer)
    room_api = RoomApi(
        node, storage, game_cache, lambda: is_store_full() or engine.has_rooms(settings.max_rooms)
    )
    tasks.spawn(engine.discover_rooms())
    tasks.spawn(engine.split_check.run())
    return Built(engine, rpc.handlers(room_api, OperatorApi(node, storage, engine, room_api)))
