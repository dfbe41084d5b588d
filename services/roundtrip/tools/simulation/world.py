"""A cluster, its clients and the checkers, on one scheduler."""

import contextlib
import traceback
from collections.abc import Callable, Iterator
from random import Random

import structlog
from google.protobuf.text_format import MessageToString
from structlog.typing import EventDict, WrappedLogger

from roundtrip.mesh.membership import ENGINE, GATEWAY, MATCHMAKING
from roundtrip.mesh.node import PEER_TIMEOUT_S
from roundtrip.runtime.tasks import Tasks
from roundtrip.table.timing import HARD_STOP_AFTER_MS
from roundtrip.tools.simulation.checker import Checker, Excuses
from roundtrip.tools.simulation.client import ClientContext
from roundtrip.tools.simulation.cluster import Cluster
from roundtrip.tools.simulation.faults import FaultInjector
from roundtrip.tools.simulation.matchmaking_checker import MatchmakingChecker
from roundtrip.tools.simulation.network import Network
from roundtrip.tools.simulation.party import SimulatedParty
from roundtrip.tools.simulation.resync_checker import ResyncChecker
from roundtrip.tools.simulation.scenario import Scenario
from roundtrip.tools.simulation.scheduler import Scheduler, Violation, seeded
from roundtrip.tools.simulation.store import SimulatedStore
from roundtrip.v1.mesh_pb2 import Batch

Tracer = Callable[[str], None]

_START_UP_S = 1.2
_SETTLE_S = 15
"""After the faults, until all must work as if there had been none."""
_RESYNC_S = 1.0
_KEEPALIVE_BYTES = 10
"""Besides its sender's name. Most batches are these, and none that names a room is as short."""
_LOST_MEMBERSHIP = ("replica has gone", "cut off from the other replicas")


class World:
    def __init__(self, random: Random, scenario: Scenario, tracer: Tracer | None = None) -> None:
        self.scenario = scenario
        self.scheduler = scheduler = Scheduler(tracer)
        self.checkers: dict[str, Checker] = {}
        self.network = network = Network(scheduler, random, self._inspect)
        self.store = store = SimulatedStore(self._check_record)
        games = scenario.games()
        self.cluster = cluster = Cluster(
            scheduler, random, network, store, scenario.settings, games
        )
        self.resync_checker = ResyncChecker(scheduler)
        self._excuses = excuses = Excuses()
        self._matchmaking_checker = MatchmakingChecker(scheduler, cluster.buckets, excuses)
        context = ClientContext(scheduler, random, scenario, cluster, self.checkers, excuses)
        self._parties = [SimulatedParty(context, party) for party in scenario.parties]
        self.clients = [client for party in self._parties for client in party.clients]
        self.injector = FaultInjector(scheduler, random, network, store, cluster, self.clients)
        self._clients_by_id = {client.player_id: client for client in self.clients}
        self._random = random
        self._tracer = tracer

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Starts the replicas, whose logs go to the trace, and sends the parties on their way."""
        scheduler, usual = self.scheduler, structlog.get_config()
        structlog.configure(
            processors=[self._on_log],
            wrapper_class=structlog.make_filtering_bound_logger("info"),
            cache_logger_on_first_use=False,
        )
        try:
            with seeded(self._random), contextlib.closing(scheduler):
                scheduler.trace(f"time scale {self.scenario.settings.time_scale}")
                for service, count in self.scenario.replicas.items():
                    for _ in range(count):
                        scheduler.after(self._random.uniform(0, 0.2), self.cluster.start, service)
                scheduler.run_until(_START_UP_S)
                for party in self._parties:
                    scheduler.after(0, Tasks().spawn, party.find_game())
                yield
        finally:
            structlog.configure(**usual)

    def change_membership(self, service: str, change: str) -> None:
        """Has one replica "start", "stop" or "crash" on a sound cluster, and checks the cost."""
        scheduler, cluster = self.scheduler, self.cluster
        before, replica = self._locations(service), self._random.choice(cluster.ready(service))
        self.resync_checker.repeats.clear()
        scheduler.trace(f"CHANGE: a {service} replica is to {change}")
        if change == "start":
            cluster.start(service)
        else:
            self.injector.expect_membership_changes(0)
            (cluster.stop if change == "stop" else cluster.kill)(replica)
        noticed_s = {"start": _START_UP_S, "stop": 0, "crash": PEER_TIMEOUT_S + 0.5}[change]
        scheduler.run_until(scheduler.now + noticed_s + _RESYNC_S)
        after = self._locations(service)
        moved = {room_id for room_id in after if before.get(room_id) != after[room_id]}
        self.resync_checker.check(f"a {service}'s {change}", moved, len(cluster.ready(GATEWAY)))
        scheduler.run_until(scheduler.now)

    def play_out(self) -> None:
        """Runs until every game has ended, given that the faults begin now. Raises Violation."""
        scheduler, scenario = self.scheduler, self.scenario
        self.resync_checker.is_counting = False
        settled_at = self._excuses.bots_until = scheduler.now + scenario.faults_s + _SETTLE_S
        longest_game_s = (scenario.last_round_ms + HARD_STOP_AFTER_MS) / 1000
        give_up_at = settled_at + 1.5 * longest_game_s / scenario.settings.time_scale
        while next(self._unfinished(), None):
            if scheduler.now > give_up_at:
                raise Violation(f"stuck after the faults had ended: {[*self._unfinished()]}")
            scheduler.run_until(scheduler.now + 1)
        for checker in self.checkers.values():
            checker.check_end(self.store)
        self._matchmaking_checker.check_end(self.store.outcomes)
        scheduler.run_until(scheduler.now)

    def _unfinished(self) -> Iterator[str]:
        yield from (key for key, each in self.checkers.items() if not each.is_archived(self.store))
        yield from (each.player_id for each in self.clients if not each.is_done)
        yield from self._matchmaking_checker.left_behind()
        yield from (f"outcome {index}" for index in self.store.unacknowledged)

    def _locations(self, service: str) -> dict[str, object]:
        """Which of a service's replicas serve each room."""
        if service == GATEWAY:
            return {
                room_id: [each.gateway for each in self.clients if each.room_id == room_id]
                for room_id in self.checkers
            }
        membership = self.cluster.ready(service)[0].node.membership
        return {
            room_id: service != MATCHMAKING and membership.owner(service, room_id)
            for room_id in self.checkers
        }

    def _check_record(self, room_id: str, data: bytes) -> None:
        if room_id not in self.checkers:
            self.checkers[room_id] = Checker(self.scheduler, room_id, self._excuses)
            self.injector.on_room_created()
        checker = self.checkers[room_id]
        checker.check_record(data)
        self._matchmaking_checker.check_room(checker.room)
        for occupant in checker.room.setup.plan.occupants if checker.room.number == 1 else ():
            if occupant.HasField("player"):
                self._clients_by_id[occupant.player.id].room_id = room_id

    def _inspect(self, sender: str, receiver: str, data: bytes) -> None:
        if len(data) <= len(sender) + _KEEPALIVE_BYTES:
            return
        if self._tracer:
            _trace_batch(self._tracer, receiver, Batch.FromString(data))
        if self.resync_checker.is_counting:
            self.resync_checker.note(Batch.FromString(data))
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
        scheduler = self.scheduler
        line = f"{scheduler.running.name} logs: {' '.join(map(str, entry.values()))}"
        scheduler.trace(line)
        if level not in ("info", "warning"):
            error = entry.get("exc_info")
            is_given = isinstance(error, BaseException)
            cause = (
                "".join(traceback.format_exception(error)) if is_given else traceback.format_exc()
            )
            scheduler.fail(f"{line}\n{cause}")
        is_expected = scheduler.now < self.injector.membership_changes_until
        if entry["event"] in _LOST_MEMBERSHIP and not is_expected:
            scheduler.fail(f"a replica that was at worst slow lost its membership: {line}")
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
