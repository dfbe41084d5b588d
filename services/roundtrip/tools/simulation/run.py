"""One seed's run: a storm of faults under constant checks, then calm, in which every game ends."""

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
from roundtrip.tools.simulation.client import Client
from roundtrip.tools.simulation.cluster import SERVICES, Cluster
from roundtrip.tools.simulation.faults import Storm
from roundtrip.tools.simulation.ledger import Ledger
from roundtrip.tools.simulation.network import Network
from roundtrip.tools.simulation.scenario import Scenario, Table, choose_scenario
from roundtrip.tools.simulation.store import Store
from roundtrip.tools.simulation.timeline import Timeline, Violation
from roundtrip.v1.mesh_pb2 import Batch

Tell = Callable[[str], None]

_START_UP_S = 1
_SETTLE_S = 15
"""After the storm, until all must work as if there had been none."""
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


def run_seed(seed: int, tell: Tell | None = None) -> Report:
    """`tell` is given the trace, line by line."""
    random = Random(seed)
    world = World(random, choose_scenario(random), tell)
    violation = None
    with world.running():
        try:
            world.storm.brew(world.scenario.storm_s)
            world.play_out()
        except Violation as broken:
            violation = str(broken)
        except Exception:
            violation = traceback.format_exc()
    updates = (update for ledger in world.ledgers.values() for update in ledger.updates)
    events = Counter(str(event.WhichOneof("kind")) for each in updates for event in each.events)
    timeline = world.timeline
    return Report(seed, violation, timeline.digest, timeline.now, world.storm.counts, events)


class World:
    def __init__(self, random: Random, scenario: Scenario, tell: Tell | None = None) -> None:
        self.scenario = scenario
        self.timeline = timeline = Timeline(tell)
        self.ledgers = {each.room_id: Ledger(timeline, each.room_id) for each in scenario.tables}
        self.network = network = Network(timeline, random, self._inspect)
        self.store = store = Store(lambda room_id, data: self.ledgers[room_id].check_record(data))
        self.cluster = Cluster(timeline, random, network, store, scenario.settings, scenario.games)
        self.clients: list[Client] = []
        self.storm = Storm(timeline, random, network, store, self.cluster, self.clients)
        self._random = random
        self._tell = tell
        self._created: set[str] = set()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Starts two of each service, and has the tables opened. Their logs go to the trace."""
        usual = structlog.get_config()
        structlog.configure(
            processors=[self._hear_log],
            wrapper_class=structlog.make_filtering_bound_logger("info"),
            cache_logger_on_first_use=False,
        )
        try:
            self.timeline.note(f"time scale {self.scenario.settings.time_scale}")
            for service in SERVICES * 2:
                self.timeline.after(self._random.uniform(0, 0.2), self.cluster.start, service)
            self.timeline.run_until(_START_UP_S)
            for table in self.scenario.tables:
                self.timeline.after(table.opens_at, self._create, table)
            yield
        finally:
            for replica in self.cluster.replicas:
                replica.machine.kill()
            structlog.configure(**usual)

    def play_out(self) -> None:
        """Raises Violation."""
        timeline, scenario = self.timeline, self.scenario
        settled_at = _START_UP_S + scenario.storm_s + _SETTLE_S
        for ledger in self.ledgers.values():
            ledger.bots_answer_from = settled_at
        longest_game_s = (scenario.last_round_ms + HARD_STOP_AFTER_MS) / 1000
        give_up_at = settled_at + 1.5 * longest_game_s / scenario.settings.time_scale
        while waiting := self._unfinished():
            if timeline.now > give_up_at:
                raise Violation(f"stuck after the faults had ended: {', '.join(waiting)}")
            timeline.run_until(timeline.now + 0.5)
        for ledger in self.ledgers.values():
            ledger.check_end(self.store)
        timeline.run_until(timeline.now)

    def _unfinished(self) -> list[str]:
        rooms = [each.room_id for each in self.ledgers.values() if not each.is_put_away(self.store)]
        return rooms + [each.player_id for each in self.clients if not each.is_done]

    def _create(self, table: Table) -> None:
        """As matchmaking does: again and again, until some engine answers."""
        if table.room_id in self._created:
            return
        self.timeline.after(_CREATE_AGAIN_S, self._create, table)
        if engines := self.cluster.ready(ENGINE):
            engine = self._random.choice(engines)

            async def call() -> None:
                assert engine.room_api
                with contextlib.suppress(StoreUnavailable):
                    await engine.room_api.create_room(table.room_id, table.plan, table.seed)
                    self._seat(table)

            engine.machine.create_task(call())

    def _seat(self, table: Table) -> None:
        if table.room_id in self._created:
            return
        self._created.add(table.room_id)
        ledger, time_scale = self.ledgers[table.room_id], self.scenario.settings.time_scale
        for player_id, habit in table.habits.items():
            client = Client(
                self.timeline, self._random, self.cluster, ledger, player_id, habit, time_scale
            )
            self.clients.append(client)
            client.arrive(self.scenario.last_round_ms / 1000)

    def _inspect(self, sender: str, receiver: str, data: bytes) -> None:
        if self._tell:
            _tell_batch(self._tell, receiver, Batch.FromString(data))
        if not sender.startswith(ENGINE):
            return
        batch = Batch.FromString(data)
        for delivery in batch.updates:
            self.ledgers[delivery.room_id].check_told(delivery.number)
        for receipt in batch.results:
            self.ledgers[receipt.room_id].check_told(receipt.answer.update)
        for timers in batch.timers:
            self.ledgers[timers.room_id].check_told(timers.number)
        for turn in batch.bot_turns:
            self.ledgers[turn.update.room_id].check_told(turn.update.number)

    def _hear_log(self, _: WrappedLogger, level: str, entry: EventDict) -> EventDict:
        machine = self.timeline.running
        line = f"{machine.name if machine else ''} logs: {' '.join(map(str, entry.values()))}"
        self.timeline.note(line)
        if level not in ("info", "warning"):
            self.timeline.fail(f"{line}\n{traceback.format_exc()}")
        raise structlog.DropEvent


def _tell_batch(tell: Tell, receiver: str, batch: Batch) -> None:
    for delivery in batch.updates:
        delivery.ClearField("public")
        delivery.ClearField("parts")
    for turn in batch.bot_turns:
        turn.update.CopyFrom(
            type(turn.update)(room_id=turn.update.room_id, number=turn.update.number)
        )
    sender = batch.sender
    for name in ("sender", "number", "previous"):
        batch.ClearField(name)
    if text := MessageToString(batch, as_one_line=True):
        tell(f"{'':12}{sender} > {receiver}: {text}")
