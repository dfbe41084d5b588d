"""Many rooms on one gateway, and what their stored games say afterwards."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import replace

from benchmarks.overload.player import Player
from benchmarks.overload.room import MARGIN_S, Room, Tally

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.chaos.checker import CheckResults, check
from roundtrip.tools.chaos.history import History
from roundtrip.tools.load.config import Target, Transport
from roundtrip.tools.load.run import Figures, targets_of
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1.gateway_pb2 import GetHistoryRequest, GetHistoryResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_GONE
from roundtrip.v1.table_pb2 import Update

USUAL_PERIOD_S = 8.0
"""Between a room's moves."""

_FILLING_AT_ONCE = 32
_READING_AT_ONCE = 8
_STEP_S = 300
_MOVE_S = 45
_SLICES = 10
_MOST_FAILURES_SHOWN = 5


class Crowd:
    def __init__(self, target: Target, rooms: int) -> None:
        self.target = target
        self.tally = Tally()
        self.rooms = [Room(target, self.tally, USUAL_PERIOD_S) for _ in range(rooms)]
        self.players = [player for room in self.rooms for player in room.players]
        self.lags_s: list[float] = []
        """How late the generator's event loop has run, ten times a second."""
        self._tasks: list[asyncio.Task[None]] = []

    async def fill(self) -> None:
        self._tasks.append(asyncio.create_task(self._check_silences()))
        waiting = iter(self.rooms)

        async def seat() -> None:
            for room in waiting:
                await room.start()
                self._tasks.append(asyncio.create_task(room.play()))

        async with _step("seat the players"):
            await asyncio.gather(*(seat() for _ in range(_FILLING_AT_ONCE)))
            await self.wait_until(lambda: all(each.viewing_since for each in self.players), _STEP_S)
        self.set_period(USUAL_PERIOD_S)
        self.lags_s.clear()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for player in self.players:
            await player.close()

    def set_period(self, period_s: float) -> None:
        for index, room in enumerate(self.rooms):
            room.set_pace(period_s, index / len(self.rooms))

    def reconnections(self) -> int:
        return sum(player.streams - 1 for player in self.players)

    async def wait_until(self, condition: Callable[[], bool], most_s: float) -> None:
        """Returns after `most_s` in any case."""
        ends_at = time.monotonic() + most_s
        while time.monotonic() < ends_at:
            if condition():
                return
            await asyncio.sleep(0.25)

    async def audit(self) -> Figures:
        """Has every room move once more, so that no loss is still to come, and reads the store."""
        now = time.monotonic()
        await self.wait_until(lambda: all(room.moved_at > now for room in self.rooms), _MOVE_S)
        stuck = [room.games[-1].room_id for room in self.rooms if room.moved_at <= now]
        lag_s, results = max(self.lags_s, default=0), CheckResults()
        self.set_period(USUAL_PERIOD_S)
        games = iter([game for room in self.rooms for game in room.games])
        async with _step("read the stored games"):
            await asyncio.gather(*(self._check(games, results) for _ in range(_READING_AT_ONCE)))
        errors = [task.exception() for task in self._tasks if task.done()]
        failures = [
            *(f"a room could not go on: {error!r}" for error in errors),
            *results.failures,
            *(f"{room_id} did not move in {_MOVE_S} s" for room_id in stuck),
        ]
        return {
            "moves": results.moves,
            "turns_lost": len(results.turns_lost),
            "seats_lost": len(results.seats_lost),
            "moves_lost_or_doubled": len(results.lost) + len(results.doubled),
            "rooms_stuck": len(stuck),
            "refused_moves": dict(self.tally.refused_moves),
            "generator_lag_s": round(lag_s, 2),
            # It may be late twice for one move: in reading the prompt, and in answering it.
            "generator_kept_up": 2 * lag_s < MARGIN_S,
            "failures": failures[:_MOST_FAILURES_SHOWN],
        }

    async def _check(self, games: Iterator[History], results: CheckResults) -> None:
        reader = Player(self.target, lambda *_: None)
        for game in games:
            so_far = replace(game, entries=game.entries[:])  # The game goes on meanwhile.
            check(so_far, await _stored(reader, game.room_id), results)
        await reader.close()

    async def _check_silences(self) -> None:
        while True:
            for first in range(_SLICES):
                due_at = time.monotonic() + 1 / _SLICES
                await asyncio.sleep(1 / _SLICES)
                self.lags_s.append(time.monotonic() - due_at)
                for player in self.players[first::_SLICES]:
                    player.check_silence()


@contextlib.asynccontextmanager
async def seated_crowd(stack: Stack, rooms: int) -> AsyncIterator[Crowd]:
    crowd = Crowd(targets_of(stack, Transport.WS)[0], rooms)
    try:
        await crowd.fill()
        yield crowd
    finally:
        await crowd.close()


@contextlib.asynccontextmanager
async def _step(what: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_STEP_S):
            yield
    except TimeoutError:
        raise CannotRun(f"Could not {what} in {_STEP_S} s.") from None


async def _stored(reader: Player, room_id: str) -> list[Update]:
    updates: list[Update] = []
    while True:
        request = GetHistoryRequest(room_id=room_id, after=len(updates))
        try:
            page = await reader.call(request, GetHistoryResponse)
        except Refused as refused:
            if refused.code != REFUSAL_CODE_ROOM_GONE:  # As a game is that has yet to start.
                raise
            return updates
        updates += page.updates
        if not (page.more and page.updates):
            return updates
