"""One seed's run: faults under constant checks, then none until every game ends."""

import contextlib
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

import structlog
from google.protobuf.text_format import MessageToString
from structlog.typing import EventDict, WrappedLogger

from roundtrip.mesh.membership import ENGINE
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.table.timing import HARD_STOP_AFTER_MS
from roundtrip.tools.simulation.checker import Checker
from roundtrip.tools.simulation.client import SimulatedClient
from roundtrip.tools.simulation.cluster import SERVICES, Cluster
from roundtrip.tools.simulation.faults import FaultInjector
from roundtrip.tools.simulation.network import Network
from roundtrip.tools.simulation.scenario import RoomScenario, Scenario, choose_scenario
from roundtrip.tools.simulation.scheduler import Scheduler, Violation
from roundtrip.tools.simulation.store import SimulatedStore
from roundtrip.v1.mesh_pb2 import Batch

Tracer = Callable[[str], None]

_START_UP_S = 1
_SETTLE_S = 15
"""After the faults, until all must work as if there had been none."""
_CREATE_AGAIN_S = 1


@dataclass(frozen=True)
class Report:
    seed: int
    violation: str | None
    digest: int
    """Of the whole trace."""
    seconds: float
    """Of simulated time."""
    faults: Counter[str]
    events: Counter[str]


def run_seed(seed: int, tracer: Tracer | None = None) -> Report:
    """`tracer` is given the trace, line by line."""
    random = Random(seed)
    world = World(random, choose_scenario(random), tracer)
    violation = None
    with world.running():
        try:
            world.injector.schedule(world.scenario.faults_s)
            world.play_out()
        except Violation as broken:
            violation = str(broken)
        except Exception:
            violation = traceback.format_exc()
    updates = (update for checker in world.checkers.values() for update in checker.updates)
    events = Counter(str(event.WhichOneof("kind")) for each in updates for event in each.events)
    scheduler = world.scheduler
    return Report(seed, violation, scheduler.digest, scheduler.now, world.injector.counts, events)


class World:
    def __init__(self, random: Random, scenario: Scenario, tracer: Tracer | None = None) -> None:
        self.scenario = scenario
        self.scheduler = scheduler = Scheduler(tracer)
        self.checkers = {each.room_id: Checker(scheduler, each.room_id) for each in scenario.rooms}
        self.network = network = Network(scheduler, random, self._inspect)
        store = SimulatedStore(lambda room_id, data: self.checkers[room_id].check_record(data))
        self.store = store
        self.cluster = Cluster(scheduler, random, network, store, scenario.settings, scenario.games)
        self.clients: list[SimulatedClient] = []
        self.injector = FaultInjector(scheduler, random, network, store, self.cluster, self.clients)
        self._random = random
        self._tracer = tracer
        self._created: set[str] = set()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Starts two of each service, and has the rooms created. Their logs go to the trace."""
        usual = structlog.get_config()
        structlog.configure(
            processors=[self._on_log],
            wrapper_class=structlog.make_filtering_bound_logger("info"),
            cache_logger_on_first_use=False,
        )
        try:
            self.scheduler.trace(f"time scale {self.scenario.settings.time_scale}")
            for service in SERVICES * 2:
                self.scheduler.after(self._random.uniform(0, 0.2), self.cluster.start, service)
            self.scheduler.run_until(_START_UP_S)
            for room in self.scenario.rooms:
                self.scheduler.after(room.opens_at, self._create, room)
            yield
        finally:
            for replica in self.cluster.replicas:
                replica.machine.kill()
            structlog.configure(**usual)

    def play_out(self) -> None:
        """Raises Violation."""
        scheduler, scenario = self.scheduler, self.scenario
        settled_at = _START_UP_S + scenario.faults_s + _SETTLE_S
        for checker in self.checkers.values():
            checker.bots_answer_from = settled_at
        longest_game_s = (scenario.last_round_ms + HARD_STOP_AFTER_MS) / 1000
        give_up_at = settled_at + 1.5 * longest_game_s / scenario.settings.time_scale
        while waiting := self._unfinished():
            if scheduler.now > give_up_at:
                raise Violation(f"stuck after the faults had ended: {', '.join(waiting)}")
            scheduler.run_until(scheduler.now + 0.5)
        for checker in self.checkers.values():
            checker.check_end(self.store)
        scheduler.run_until(scheduler.now)

    def _unfinished(self) -> list[str]:
        rooms = [room for room, each in self.checkers.items() if not each.is_archived(self.store)]
        return rooms + [each.player_id for each in self.clients if not each.is_done]

    def _create(self, room: RoomScenario) -> None:
        """As matchmaking does: again and again, until some engine answers."""
        if room.room_id in self._created:
            return
        self.scheduler.after(_CREATE_AGAIN_S, self._create, room)
        if engines := self.cluster.ready(ENGINE):
            engine = self._random.choice(engines)

            async def call() -> None:
                assert engine.room_api
                with contextlib.suppress(StoreUnavailable):
                    await engine.room_api.create_room(room.room_id, room.plan, room.seed)
                    self._seat(room)

            engine.machine.create_task(call())

    def _seat(self, room: RoomScenario) -> None:
        if room.room_id in self._created:
            return
        self._created.add(room.room_id)
        checker, scale = self.checkers[room.room_id], self.scenario.settings.time_scale
        for player_id, behaviour in room.behaviours.items():
            client = SimulatedClient(
                self.scheduler, self._random, self.cluster, checker, player_id, behaviour, scale
            )
            self.clients.append(client)
            client.arrive(self.scenario.last_round_ms / 1000)

    def _inspect(self, sender: str, receiver: str, data: bytes) -> None:
        if self._tracer:
            _trace_batch(self._tracer, receiver, Batch.FromString(data))
        if not sender.startswith(ENGINE):
            return
        batch = Batch.FromString(data)
        for update in batch.updates:
            self.checkers[update.room_id].check_published(update.number)
        for result in batch.results:
            self.checkers[result.room_id].check_published(result.answer.update)
        for timers in batch.timers:
            self.checkers[timers.room_id].check_published(timers.number)
        for turn in batch.bot_turns:
            self.checkers[turn.update.room_id].check_published(turn.update.number)

    def _on_log(self, _: WrappedLogger, level: str, entry: EventDict) -> EventDict:
        machine = self.scheduler.running
        line = f"{machine.name if machine else ''} logs: {' '.join(map(str, entry.values()))}"
        self.scheduler.trace(line)
        if level not in ("info", "warning"):
            self.scheduler.fail(f"{line}\n{traceback.format_exc()}")
        raise structlog.DropEvent


def _trace_batch(tracer: Tracer, receiver: str, batch: Batch) -> None:
    for update in batch.updates:
        update.ClearField("public")
        update.ClearField("parts")
    for turn in batch.bot_turns:
        turn.update.CopyFrom(
            type(turn.update)(room_id=turn.update.room_id, number=turn.update.number)
        )
    sender = batch.sender
    for name in ("sender", "number", "previous"):
        batch.ClearField(name)
    if text := MessageToString(batch, as_one_line=True):
        tracer(f"{'':12}{sender} > {receiver}: {text}")
