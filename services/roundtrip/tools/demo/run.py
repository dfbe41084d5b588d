"""The demo's steps. Every figure that it prints is measured, and every claim is checked."""

import asyncio
import contextlib
import signal
import time
from collections.abc import Callable, Sequence

from pydantic import SecretStr

from roundtrip.bus.operator_connection import OperatorConnection, connect_as_operator
from roundtrip.bus.room_operator import Operator
from roundtrip.client import Client, has_ended
from roundtrip.mesh.membership import ENGINE
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.tools.demo.room import DemoRoom
from roundtrip.tools.histogram import LatencyHistogram
from roundtrip.tools.rooms.report import format_time, name_of
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import PHASE_OVER, PHASE_PAUSED, Result

TIME_SCALE = 45
_HOLD_MS = 600_000
_GAMES = ("travel", "highway")
_NICKNAMES = ("Guest 1", "Guest 2")
_OPENING_MS = 180_000
_OPENING_STEP_MS = 60_000
_ENDING_STEP_MS = 240_000
_PAUSE_S = 3
_POLL_S = 0.05
_TIMEOUT_S = 180


async def run_demo(stack: Stack, say: Callable[[str], None]) -> None:
    """Raises CannotRun if the stack does not do as the demo says."""
    async with contextlib.AsyncExitStack() as cleanup:
        connection = await cleanup.enter_async_context(
            connect_as_operator(Settings(nats=SecretStr(stack.nats_url)))
        )
        rooms = []
        for game in _GAMES:
            clients = [
                await cleanup.enter_async_context(Client(stack.gateways, nickname=nickname))
                for nickname in _NICKNAMES
            ]
            rules = LobbyRules(game=game, hold_ms=_HOLD_MS)
            rooms.append(DemoRoom(rules, clients))
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                await _Demo(stack, connection, rooms, say).run()
        except TimeoutError:
            raise CannotRun(f"The games did not end in {_TIMEOUT_S} s.") from None


class _Demo:
    def __init__(
        self,
        stack: Stack,
        connection: OperatorConnection,
        rooms: Sequence[DemoRoom],
        say: Callable[[str], None],
    ) -> None:
        self._stack = stack
        self._membership = connection.membership
        self._operator = Operator(connection)
        self._rooms = rooms
        self._say = say

    async def run(self) -> None:
        self._heading(f"1. Both games begin, at {TIME_SCALE} times their real speed.")
        await asyncio.gather(*(room.start() for room in self._rooms))
        playing = asyncio.gather(*(room.play() for room in self._rooms))
        try:
            await self._watch(_OPENING_MS, _OPENING_STEP_MS)
            self._heading("2. Every human disconnects.")
            await self._disconnect_all()
            self._heading("3. An engine is killed.")
            await self._kill_engine(self._rooms[0])
            self._heading("4. The games are played out.")
            await self._watch(self._rooms[0].latest.table.setup.last_round_ms, _ENDING_STEP_MS)
            await playing
        finally:
            playing.cancel()
        for room in self._rooms:
            self._print_result(room)
        self._heading("5. What the players measured.")
        await self._print_figures()

    async def _watch(self, until_ms: int, every_ms: int) -> None:
        now_ms = self._rooms[0].latest.table.time_ms
        for due_ms in range(now_ms // every_ms * every_ms + every_ms, until_ms + 1, every_ms):
            for room in self._rooms:
                await self._print_scores(room, due_ms)

    async def _print_scores(self, room: DemoRoom, due_ms: int) -> None:
        update = await room.clients[0].wait_for_update(
            lambda each: each.table.time_ms >= due_ms or has_ended(each)
        )
        if not has_ended(update):
            view = update.table
            seats = zip(view.setup.plan.occupants, view.seats, strict=True)
            worths = ", ".join(f"{name_of(who)} {seat.worth:,}" for who, seat in seats)
            self._print(room, f"{format_time(view.time_ms):>5}  round {view.round:<2}  {worths}")

    async def _disconnect_all(self) -> None:
        async with contextlib.AsyncExitStack() as absence:
            for room in self._rooms:
                await absence.enter_async_context(room.disconnected())
            await asyncio.gather(*map(self._time_pause, self._rooms))
        self._say("   They connect again, and the clocks run on.")
        for room in self._rooms:
            await self._await_move(room)

    async def _time_pause(self, room: DemoRoom) -> None:
        while (before := (await self._operator.inspect(room.room_id, 1)).table).HasField("prompt"):
            if before.phase == PHASE_PAUSED:
                break
            await asyncio.sleep(_POLL_S)
        await asyncio.sleep(_PAUSE_S)
        after = (await self._operator.inspect(room.room_id, 1)).table
        if after.time_ms != before.time_ms:
            raise CannotRun(f"The clock of {room.title} ran while nobody was there.")
        self._print(
            room,
            f"stops at {format_time(before.time_ms)}. {_PAUSE_S} s later, which is "
            f"{_PAUSE_S * TIME_SCALE} s at this speed, it shows {format_time(after.time_ms)}.",
        )

    async def _kill_engine(self, room: DemoRoom) -> None:
        owner = (await self._operator.inspect(room.room_id, 1)).owner
        address = self._membership.peers[owner].address
        process = next(it for it in self._stack.replicas(ENGINE) if it.role.address == address)
        self._print(room, f"is on {owner}, which gets SIGKILL and stays down.")
        killed_at = time.monotonic()
        await asyncio.to_thread(process.stop, signal.SIGKILL)
        # The dead engine's last move may still be on its way, so ask the new owner first.
        new_owner = (await self._operator.inspect(room.room_id, 1)).owner
        await self._await_move(room)
        stalled_s = time.monotonic() - killed_at
        self._print(room, f"goes on {stalled_s:.1f} s later, on {new_owner}.")

    async def _await_move(self, room: DemoRoom) -> None:
        prompt = room.latest.table.prompt.id
        await room.clients[0].wait_for_update(
            lambda update: has_ended(update) or update.table.prompt.id != prompt
        )

    def _print_result(self, room: DemoRoom) -> None:
        view = room.latest.table
        if view.phase != PHASE_OVER:
            raise CannotRun(f"{room.title} ended without a result.")
        best = view.result.standings[0]
        reason = Result.Reason.Name(view.result.reason).removeprefix("REASON_")
        self._print(
            room,
            f"ends at {format_time(view.time_ms)} ({reason.lower().replace('_', ' ')}): "
            f"{name_of(view.setup.plan.occupants[best.seat - 1])} wins, worth {best.worth:,}.",
        )

    async def _print_figures(self) -> None:
        latency, lost, doubled = LatencyHistogram(), 0, 0
        for room in self._rooms:
            latency += room.latency
            faults = await room.count_faults()
            lost, doubled = lost + faults[0], doubled + faults[1]
        moves = sum(len(room.taken) for room in self._rooms)
        self._say(f"   Moves         {moves} acknowledged, {lost} lost, {doubled} doubled")
        p50, p90, most = (latency.percentile_ms(each) or 0 for each in (50, 90, 100))
        self._say(f"   Turn latency  p50 {p50:.1f} ms, p90 {p90:.1f} ms, at most {most:,.0f} ms")
        self._say("                 from sending a move to its answer, the kill included")
        if lost or doubled:
            raise CannotRun("The stored games differ from what the players were told.")

    def _heading(self, title: str) -> None:
        self._say("")
        self._say(title)

    def _print(self, room: DemoRoom, line: str) -> None:
        self._say(f"   {room.title:<8} {line}")
