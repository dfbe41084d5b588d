"""Starts an engine."""

from functools import partial

import structlog

from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.room_storage import RoomStorage
from roundtrip.engine import metrics
from roundtrip.engine.build import build
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.player_api import PlayerApi
from roundtrip.engine.room_actor import STATES
from roundtrip.engine.rpc import player_handlers
from roundtrip.engine.service import Engine
from roundtrip.games.board_files import load_boards
from roundtrip.games.boards import BadBoard
from roundtrip.games.registry import GAMES
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.process import Process
from roundtrip.runtime.rpc import add_handlers

log = structlog.get_logger()


async def run(process: Process) -> None:
    settings = process.settings
    try:
        boards = load_boards(GAMES, settings.boards_dir)
    except BadBoard as error:
        raise CannotRun(f"Cannot use the board {error}") from None
    for (game, board_id), file in boards.files.items():
        log.info("a board is offered", game=game, board=board_id, file=str(file))
    for cause in boards.unused:
        log.warning("a board file is not used", cause=cause)
    for cause in boards.warnings:
        log.warning("a board file is used in spite of a fault", cause=cause)
    async with open_bus(process) as bus:
        storage = RoomStorage(bus.store)
        await storage.declare(settings.keep_replays_days)
        game_cache = GameCache(storage, boards.games.values())
        await bus.store.retry_at_startup("the boards", game_cache.store_boards)
        budget_bytes = settings.store_budget_mb * 2**20

        def is_store_full() -> bool:
            return bus.store.stored_bytes >= budget_bytes or bus.store.capacity.is_full

        engine, handlers = build(
            bus.node, settings, bus.tasks, storage, game_cache, is_store_full, process.tracer
        )
        add_handlers(process.server, handlers)
        players = PlayerApi(bus.node, storage, engine, storage.first_pages)
        add_handlers(process.server, player_handlers(players))
        for state in STATES:
            metrics.ROOMS.labels(state).set_function(partial(_count, engine, state))
        metrics.STORE_BUDGET.set(budget_bytes)
        metrics.STORE_SIZE.set_function(lambda: bus.store.stored_bytes)
        metrics.MAX_ROOMS.set(settings.max_rooms)
        bus.tasks.spawn(storage.monitor())
        await serve_on(bus, process)
        await engine.drain()


def _count(engine: Engine, state: str) -> int:
    # This runs on the thread that serves /metrics, hence the copy.
    return sum(actor.state == state for actor in list(engine.actors.values()))
