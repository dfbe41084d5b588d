"""One chaos run: a stack, its rooms, the faults, and the checks."""

import asyncio
import contextlib
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from roundtrip.games.registry import GAMES
from roundtrip.tools.chaos.checker import CheckResults
from roundtrip.tools.chaos.faults import rounds
from roundtrip.tools.chaos.room import ChaosRoom
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1.matchmaking_pb2 import LobbyRules

_RECOVERY_S = 2.0
_LONGEST_RECOVERY_S = 30.0
_ONE_IN_WITH_BOT = 5
_ONE_IN_SILENT = 25
_SEATED_AT_ONCE = 8


@dataclass
class Report:
    results: CheckResults = field(default_factory=CheckResults)
    faults: Counter[str] = field(default_factory=Counter)
    longest_stall_s: dict[str, float] = field(default_factory=dict)


class _Stalls:
    """Puts each room's wait down to the round of faults in which it ended."""

    def __init__(self, report: Report) -> None:
        self.waiting_since: dict[int, float] = {}
        self._report = report
        self._kind = ""

    def begin(self, kind: str) -> None:
        self._kind = kind

    def note(self, room: int, stall_s: float) -> None:
        self.waiting_since[room] = time.monotonic()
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
    stack: Stack, count: int, faults: int, pause_s: float, seed: int, say: Callable[[str], None]
) -> Report:
    rng, report = random.Random(seed), Report()
    stalls = _Stalls(report)
    async with contextlib.AsyncExitStack() as cleanup:
        rooms = [_room(stack, number, pause_s, rng, stalls) for number in range(count)]
        games: list[asyncio.Task[None]] = []
        cleanup.callback(lambda: [game.cancel() for game in games])
        for start in range(0, count, _SEATED_AT_ONCE):
            batch = rooms[start : start + _SEATED_AT_ONCE]
            for room in batch:
                cleanup.push_async_callback(room.close)
            await asyncio.gather(*(room.start() for room in batch))
            games += (asyncio.create_task(room.play(report.results)) for room in batch)
        await stalls.await_recovery()

        for each in rounds(stack, random.Random(seed)):
            if report.faults.total() >= faults:
                break
            names = ", ".join(process.role.name for process in each.victims)
            say(f"{time.strftime('%H:%M:%S')} {each.kind}: {names}")
            stalls.begin(each.kind)
            report.faults[each.kind] += len(each.victims)
            await asyncio.to_thread(each.inject)
            await stalls.await_recovery()
        stalls.begin("")

        await asyncio.gather(*(_end(*pair, report) for pair in zip(rooms, games, strict=True)))
    return report


def _room(
    stack: Stack, number: int, pause_s: float, rng: random.Random, stalls: _Stalls
) -> ChaosRoom:
    info = list(GAMES.values())[number % len(GAMES)].info
    # The least of every number makes for short games, so that rooms also end and begin.
    options = {option.name: str(option.least) for option in info.options if not option.choices}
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
        report.results.stuck.append(f"a table could not go on: {error!r}")
