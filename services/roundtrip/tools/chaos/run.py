"""One chaos run: a stack, its rooms, the faults, and the checks."""

import asyncio
import contextlib
import random
import signal
import time
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from roundtrip.games.registry import GAMES
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.chaos.checker import CheckResults
from roundtrip.tools.chaos.disk import Disk
from roundtrip.tools.chaos.faults import Faults
from roundtrip.tools.chaos.network import Network
from roundtrip.tools.chaos.room import ChaosRoom
from roundtrip.tools.chaos.rounds import Rounds
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1.matchmaking_pb2 import LobbyRules

_RECOVERY_S = 2.0
_LONGEST_RECOVERY_S = 30.0
_ONE_IN_WITH_BOT = 5
_ONE_IN_SILENT = 25
_SEATED_AT_ONCE = 8


@dataclass(frozen=True)
class ChaosConfig:
    rooms: int
    faults: int
    moves: int
    """The run goes on until it has this many, and that many faults."""
    pause_s: float
    seed: int
    kinds: Collection[str]
    """Of the rounds."""


@dataclass
class Report:
    results: CheckResults = field(default_factory=CheckResults)
    faults: Counter[str] = field(default_factory=Counter)
    faults_by_round: Counter[str] = field(default_factory=Counter)
    longest_stall_s: dict[str, float] = field(default_factory=dict)
    seconds: float = 0


class _Stalls:
    """Puts each room's wait down to the round of faults in which it ended."""

    def __init__(self, report: Report) -> None:
        self.waiting_since: dict[int, float] = {}
        self._report = report
        self._kind = ""
        self.longest_s = 0.0
        """In this round."""

    def begin(self, kind: str) -> None:
        self._kind, self.longest_s = kind, 0

    def note(self, room: int, stall_s: float) -> None:
        self.waiting_since[room] = time.monotonic()
        self.longest_s = max(stall_s, self.longest_s)
        if self._kind:
            longest = self._report.longest_stall_s
            longest[self._kind] = max(stall_s, longest.get(self._kind, 0))

    async def await_recovery(self) -> None:
        """Waits until every room has moved again, so that no stall spans two rounds."""
        healed_at = time.monotonic()
        await asyncio.sleep(_RECOVERY_S)
        while time.monotonic() - healed_at < _LONGEST_RECOVERY_S:
            if min(self.waiting_since.values(), default=healed_at) >= healed_at:
                return
            await asyncio.sleep(0.1)


async def run_chaos(
    stack: Stack, network: Network, disk: Disk, config: ChaosConfig, say: Callable[[str], None]
) -> Report:
    rng, report = random.Random(config.seed), Report()
    began_at = time.monotonic()
    stalls = _Stalls(report)
    async with contextlib.AsyncExitStack() as cleanup:
        rooms = [_room(stack, at, config.pause_s, rng, stalls) for at in range(config.rooms)]
        games: list[asyncio.Task[None]] = []
        cleanup.callback(lambda: [game.cancel() for game in games])
        for start in range(0, config.rooms, _SEATED_AT_ONCE):
            batch = rooms[start : start + _SEATED_AT_ONCE]
            for room in batch:
                cleanup.push_async_callback(room.close)
            await asyncio.gather(*(room.start() for room in batch))
            games += (asyncio.create_task(room.play(report.results)) for room in batch)
        await stalls.await_recovery()

        rng = random.Random(config.seed)
        rounds = Rounds(stack, Faults(stack, network, disk, rng), rng).of_kinds(config.kinds)
        moves, shown, interrupted = 0, set[str](), _interruption(say)
        while report.faults.total() < config.faults or moves < config.moves:
            if interrupted.is_set():
                break
            each = next(rounds)
            say(f"{each.kind}: {each.detail}")
            stalls.begin(each.kind)
            report.faults.update(each.faults)
            report.faults_by_round[each.kind] += len(each.faults)
            try:
                await asyncio.to_thread(each.inject)
                await asyncio.to_thread(stack.await_ready)
            except CannotRun as failure:
                report.results.stuck.append(f"after {each.detail}: {failure}")
                break
            await stalls.await_recovery()
            before, moves = moves, sum(room.moves for room in rooms)
            say(
                f"  stalled {stalls.longest_s:.1f} s; so far {report.faults.total()} faults, "
                f"{moves} moves, {len(report.results.failures)} failures"
            )
            for case in report.results.failures:
                if case not in shown:
                    shown.add(case)
                    say(f"  FAILED {case.splitlines()[0]}")
            if moves == before and report.faults.total() >= config.faults:
                break
        stalls.begin("")

        await asyncio.gather(*(_end(*pair, report) for pair in zip(rooms, games, strict=True)))
    report.seconds = time.monotonic() - began_at
    return report


def _interruption(say: Callable[[str], None]) -> asyncio.Event:
    """Set by the first Ctrl-C or SIGTERM. A second one ends the run at once."""
    loop, interrupted = asyncio.get_running_loop(), asyncio.Event()
    run = asyncio.current_task()

    def interrupt() -> None:
        if interrupted.is_set() and run:
            run.cancel()
        else:
            say("Ending after this round, with the usual checks. Interrupt again to stop at once.")
        interrupted.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, interrupt)
    return interrupted


def _room(
    stack: Stack, number: int, pause_s: float, rng: random.Random, stalls: _Stalls
) -> ChaosRoom:
    info = list(GAMES.values())[number % len(GAMES)].info
    # Games are as short as can be, so that rooms also end and begin.
    options = {each.name: str(each.least) for each in info.options if each.name == "minutes"}
    return ChaosRoom(
        stack.gateways,
        LobbyRules(game=info.game, options=options),
        random.Random(rng.random()),
        pause_s=pause_s,
        bots=int(number % _ONE_IN_WITH_BOT == 1),
        silent=number % _ONE_IN_SILENT == 0,
        on_stall=lambda stall_s: stalls.note(number, stall_s),
    )


async def _end(room: ChaosRoom, game: asyncio.Task[None], report: Report) -> None:
    try:
        if not game.done():
            await room.end(report.results)
        await game
    except Exception as error:
        causes = error.exceptions if isinstance(error, ExceptionGroup) else [error]
        said = "; ".join(f"{type(cause).__name__}: {cause}" for cause in causes)
        report.results.stuck.append(f"{room.room_id} could not go on: {said}")
