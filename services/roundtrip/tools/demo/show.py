"""The show's acts. Every figure that it prints is measured, and every claim is checked."""

import asyncio
import contextlib
import signal
import time
from collections.abc import Callable, Sequence

from pydantic import SecretStr

from roundtrip.bus.operator_connection import OperatorConnection, connect_as_operator
from roundtrip.client import Client, has_ended
from roundtrip.mesh.membership import ENGINE
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.tools.delays import Delays
from roundtrip.tools.demo.table import DemoTable
from roundtrip.tools.rooms.operator import Operator
from roundtrip.tools.rooms.report import clock_face, name_of
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import PHASE_OVER, PHASE_PAUSED, Result

TIME_SCALE = 45
_HOLD_MS = 600_000
_GAMES = ("travel", "highway")
_NICKNAMES = ("Guest 1", "Guest 2")
_FIRST_ACT_MS = 180_000
_FIRST_ACT_STEP_MS = 60_000
_LAST_ACT_STEP_MS = 240_000
_PAUSE_S = 3
_POLL_S = 0.05
_PATIENCE_S = 180


async def run_show(stack: Stack, say: Callable[[str], None]) -> None:
    """Raises CannotRun if the stack does not do as the show says."""
    async with contextlib.AsyncExitStack() as cleanup:
        inside = await cleanup.enter_async_context(
            connect_as_operator(Settings(nats=SecretStr(stack.nats_url)))
        )
        tables = []
        for game in _GAMES:
            clients = [
                await cleanup.enter_async_context(Client(stack.gateways, nickname=nickname))
                for nickname in _NICKNAMES
            ]
            rules = LobbyRules(game=game, hold_ms=_HOLD_MS)
            tables.append(DemoTable(rules, clients))
        try:
            async with asyncio.timeout(_PATIENCE_S):
                await _Show(stack, inside, tables, say).run()
        except TimeoutError:
            raise CannotRun(f"The games did not end in {_PATIENCE_S} s.") from None


class _Show:
    def __init__(
        self,
        stack: Stack,
        inside: OperatorConnection,
        tables: Sequence[DemoTable],
        say: Callable[[str], None],
    ) -> None:
        self._stack = stack
        self._membership = inside.membership
        self._operator = Operator(inside)
        self._tables = tables
        self._say = say

    async def run(self) -> None:
        self._act(f"1. Both games begin, at {TIME_SCALE} times their real speed.")
        await asyncio.gather(*(table.sit_down() for table in self._tables))
        playing = asyncio.gather(*(table.play() for table in self._tables))
        try:
            await self._watch(_FIRST_ACT_MS, _FIRST_ACT_STEP_MS)
            self._act("2. Every human disconnects.")
            await self._desert()
            self._act("3. An engine is killed.")
            await self._kill_engine(self._tables[0])
            self._act("4. The games are played out.")
            await self._watch(self._tables[0].latest.table.setup.last_round_ms, _LAST_ACT_STEP_MS)
            await playing
        finally:
            playing.cancel()
        for table in self._tables:
            self._tell_result(table)
        self._act("5. What the players measured.")
        await self._tell_figures()

    async def _watch(self, until_ms: int, every_ms: int) -> None:
        now_ms = self._tables[0].latest.table.time_ms
        for due_ms in range(now_ms // every_ms * every_ms + every_ms, until_ms + 1, every_ms):
            for table in self._tables:
                await self._look(table, due_ms)

    async def _look(self, table: DemoTable, due_ms: int) -> None:
        update = await table.clients[0].wait_for_update(
            lambda each: each.table.time_ms >= due_ms or has_ended(each)
        )
        if not has_ended(update):
            view = update.table
            seats = zip(view.setup.plan.occupants, view.seats, strict=True)
            worths = ", ".join(f"{name_of(who)} {seat.worth:,}" for who, seat in seats)
            self._tell(table, f"{clock_face(view.time_ms):>5}  round {view.round:<2}  {worths}")

    async def _desert(self) -> None:
        async with contextlib.AsyncExitStack() as absence:
            for table in self._tables:
                await absence.enter_async_context(table.deserted())
            await asyncio.gather(*map(self._time_pause, self._tables))
        self._say("   They connect again, and the clocks run on.")
        for table in self._tables:
            await self._await_move(table)

    async def _time_pause(self, table: DemoTable) -> None:
        while (before := (await self._operator.inspect(table.room_id, 1)).table).HasField("prompt"):
            if before.phase == PHASE_PAUSED:
                break
            await asyncio.sleep(_POLL_S)
        await asyncio.sleep(_PAUSE_S)
        after = (await self._operator.inspect(table.room_id, 1)).table
        if after.time_ms != before.time_ms:
            raise CannotRun(f"The clock of {table.title} ran while nobody was there.")
        self._tell(
            table,
            f"stops at {clock_face(before.time_ms)}. {_PAUSE_S} s later, which is "
            f"{_PAUSE_S * TIME_SCALE} s at this speed, it shows {clock_face(after.time_ms)}.",
        )

    async def _kill_engine(self, table: DemoTable) -> None:
        owner = (await self._operator.inspect(table.room_id, 1)).owner
        address = self._membership.peers[owner].address
        member = next(each for each in self._stack.replicas(ENGINE) if each.role.address == address)
        self._tell(table, f"is on {owner}, which gets SIGKILL and stays down.")
        killed_at = time.monotonic()
        await asyncio.to_thread(member.hold, signal.SIGKILL)
        # The dead engine's last move may still be on its way, so the heir's word comes first.
        heir = (await self._operator.inspect(table.room_id, 1)).owner
        await self._await_move(table)
        stalled_s = time.monotonic() - killed_at
        self._tell(table, f"goes on {stalled_s:.1f} s later, on {heir}.")

    async def _await_move(self, table: DemoTable) -> None:
        prompt = table.latest.table.prompt.id
        await table.clients[0].wait_for_update(
            lambda update: has_ended(update) or update.table.prompt.id != prompt
        )

    def _tell_result(self, table: DemoTable) -> None:
        view = table.latest.table
        if view.phase != PHASE_OVER:
            raise CannotRun(f"{table.title} ended without a result.")
        best = view.result.standings[0]
        reason = Result.Reason.Name(view.result.reason).removeprefix("REASON_")
        self._tell(
            table,
            f"ends at {clock_face(view.time_ms)} ({reason.lower().replace('_', ' ')}): "
            f"{name_of(view.setup.plan.occupants[best.seat - 1])} wins, worth {best.worth:,}.",
        )

    async def _tell_figures(self) -> None:
        latency, lost, doubled = Delays(), 0, 0
        for table in self._tables:
            latency.add(table.latency)
            faults = await table.count_faults()
            lost, doubled = lost + faults[0], doubled + faults[1]
        moves = sum(len(table.taken) for table in self._tables)
        self._say(f"   Moves         {moves} acknowledged, {lost} lost, {doubled} doubled")
        p50, p90, most = (latency.percentile_ms(each) or 0 for each in (50, 90, 100))
        self._say(f"   Turn latency  p50 {p50:.1f} ms, p90 {p90:.1f} ms, at most {most:,.0f} ms")
        self._say("                 from sending a move to its answer, the kill included")
        if lost or doubled:
            raise CannotRun("The stored games differ from what the players were told.")

    def _act(self, title: str) -> None:
        self._say("")
        self._say(title)

    def _tell(self, table: DemoTable, line: str) -> None:
        self._say(f"   {table.title:<8} {line}")
