"""Starts an engine."""

from functools import partial

from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.rooms import RoomStorage
from roundtrip.engine import metrics
from roundtrip.engine.desk import Desk
from roundtrip.engine.engine import Engine
from roundtrip.engine.keeper import STATES
from roundtrip.engine.library import Library
from roundtrip.engine.office import Office
from roundtrip.engine.rpc import EngineServicer, OperatorServicer
from roundtrip.games.boards import BadBoard
from roundtrip.games.registry import GAMES, load_game
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.process import Process


async def run(process: Process) -> None:
    settings = process.settings
    try:
        games = [load_game(name, settings.boards_dir) for name in GAMES]
    except BadBoard as error:
        raise CannotRun(f"Cannot use the board {error}") from None
    async with open_bus(process) as bus:
        storage = RoomStorage(bus.store)
        await storage.declare(settings.keep_replays_days)
        library = Library(storage, games)
        await bus.store.patiently("the boards", library.store_boards)
        engine = bus.node.listener = Engine(bus.node, storage, library, settings.time_scale)
        for state in STATES:
            metrics.ROOMS.labels(state).set_function(partial(_count, engine, state))
        budget_bytes = settings.store_budget_mb * 2**20
        metrics.STORE_BUDGET.set(budget_bytes)
        metrics.STORE_SIZE.set_function(lambda: bus.store.watched_bytes)
        metrics.MAX_ROOMS.set(settings.max_rooms)

        def is_full() -> bool:
            return bus.store.watched_bytes >= budget_bytes or engine.has_rooms(settings.max_rooms)

        desk = Desk(bus.node, storage, library, is_full)
        EngineServicer(desk).add_to(process.server)
        OperatorServicer(Office(bus.node, engine, desk)).add_to(process.server)
        bus.tasks.spawn(engine.sweep())
        bus.tasks.spawn(storage.watch())
        await serve_on(bus, process)
        await engine.finish()


def _count(engine: Engine, state: str) -> int:
    # This runs on the thread that serves /metrics, hence the copy.
    return sum(keeper.state == state for keeper in list(engine.keepers.values()))
