"""One room of the load test: its players start a game, play it, and start another.

One move is in flight at a time, and it is done when its answer has come and every player has the
update that shows it. Moves fall due at a fixed pace whatever became of the ones before, so a stall
counts against every move that it held up, even one that is never done.
"""

import asyncio
import math
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from roundtrip.client.protocol import new_command
from roundtrip.client.state import has_ended
from roundtrip.ids import new_id
from roundtrip.refusal import Refused
from roundtrip.tools.load.config import SEATS, LoadConfig, Target
from roundtrip.tools.load.moves import choose, next_mover
from roundtrip.tools.load.player import LoadPlayer, link_to
from roundtrip.tools.load.stats import Counters, Window
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.gateway_pb2 import PlayRequest, Say
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Command

TIMEOUT_S = 30
"""For a connection, a new game, or the next message from a game."""
_FILLING_AT_ONCE = 32
_WAITING_PERIOD_S = 14
"""Between a room's moves while others are being filled, so that no prompt runs out."""
_RETRY_S = 1
_MOST_OVERDUE_SAMPLES = 100


@dataclass
class WorkerState:
    """What the rooms of one process share."""

    load: LoadConfig
    counters: Counters = field(default_factory=Counters)
    window: Window | None = None
    began_at: float | None = None
    """When the warm-up began."""
    is_stopping: bool = False
    fill_slots: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(_FILLING_AT_ONCE)
    )


class LoadRoom:
    def __init__(self, worker: WorkerState, target: Target, index: int) -> None:
        self._worker = worker
        self._target = target
        self._phase = index / worker.load.rooms
        """Where in each period its moves fall, so that the rooms' moves are evenly spread."""
        self._players: list[LoadPlayer] = []
        self._room_id = ""
        self._due_at: float | None = None
        """Of the first move that is not done."""
        self._has_no_mover = False
        self._error: Exception | None = None
        self._condition: Callable[[], object] = bool
        self._waiter: asyncio.Future[None] | None = None

    async def run(self) -> None:
        """Until the worker stops. After an error it begins again with new players."""
        worker, load = self._worker, self._worker.load
        await self._wait(lambda: worker.is_stopping, load.ramp_s * self._phase)
        while not worker.is_stopping:
            self._error = None
            self._players = [
                LoadPlayer(link_to(self._target, load.transport), worker.counters, self.notify)
                for _ in range(load.humans)
            ]
            try:
                await self._fill()
                while not worker.is_stopping:
                    await self._take_turn()
                return
            except TimeoutError:
                worker.counters.count_error(
                    f"no answer from {self._target.address} in {TIMEOUT_S} s"
                )
            except Refused as refused:
                is_network = isinstance(cause := refused.__cause__, ConnectionError)
                worker.counters.count_error(str(cause) if is_network else f"refused: {refused}")
            self.record_overdue()
            self._due_at = None
            for player in self._players:
                await player.disconnect()
            await asyncio.sleep(_RETRY_S)

    def record_overdue(self) -> None:
        """Counts the move in flight, and those due behind it, as late as they are by now."""
        window, period_s = self._worker.window, self._period_s()
        if not window or not self._due_at or self._has_no_mover:
            return
        if (late_s := time.monotonic() - self._due_at) < 0:
            return
        moves = int(late_s / period_s) + 1 if period_s else 1
        stride = math.ceil(moves / _MOST_OVERDUE_SAMPLES)
        for move in range(0, moves, stride):
            window.since_due.record(late_s - move * period_s, min(stride, moves - move))

    def notify(self, error: Refused | None = None) -> None:
        self._error = self._error or error
        if self._waiter and (self._error or self._condition()):
            self._wake()

    async def _fill(self) -> None:
        worker = self._worker
        async with worker.fill_slots, asyncio.timeout(TIMEOUT_S):
            for player in self._players:
                await player.create_guest()
            await self._start_game()
            for player in self._players:
                await player.connect(self._room_id)
            await self._until(self._all_connected)
        if worker.began_at is None:
            for _ in range(worker.load.head_start):
                if mover := await self._await_mover():
                    await self._move(mover)
            worker.counters.rooms_filled += 1

    async def _start_game(self) -> None:
        load, (host, *guests) = self._worker.load, self._players
        request = api.CreateLobbyRequest(
            request_id=new_id(),
            rules=api.LobbyRules(game=load.game, seats=SEATS),
            bots=[BOT_LEVEL_NORMAL] * load.bots,
        )
        lobby = (await host.call(request, api.CreateLobbyResponse)).place.lobby
        for guest in guests:
            joining = api.JoinLobbyRequest(code=lobby.code)
            await guest.call(joining, api.JoinLobbyResponse)
        await host.call(api.StartGameRequest(), api.StartGameResponse)
        self._room_id = lobby.room_id

    async def _take_turn(self) -> None:
        worker, load = self._worker, self._worker.load
        if not await self._await_due() or not (mover := await self._await_mover()):
            return
        sent_at = time.monotonic()
        if self._due_at and not load.rate:
            self._due_at = sent_at
        await self._move(mover)
        if self._due_at:
            if worker.window:
                now = time.monotonic()
                worker.window.since_sent.record(now - sent_at)
                worker.window.since_due.record(now - self._due_at)
            self._due_at += self._period_s()
        if load.chat and random.random() < load.chat:
            await self._chat(mover)
        if load.reconnects and random.random() < load.reconnects:
            await self._reconnect(random.choice(self._players))

    def _period_s(self) -> float:
        load = self._worker.load
        if load.is_idle:
            return load.warmup_s + load.seconds + TIMEOUT_S
        return 1 / load.rate if load.rate else 0

    async def _await_due(self) -> bool:
        """False if the worker's state has changed meanwhile, and no move is due."""
        worker, load = self._worker, self._worker.load
        if worker.began_at is None:
            period_s = _WAITING_PERIOD_S / self._players[0].protocol.state.welcome.time_scale
            return not await self._wait(lambda: worker.began_at or worker.is_stopping, period_s)
        if self._due_at is None:
            spread_s = min(1 / load.rate, _WAITING_PERIOD_S) if load.rate else 0
            self._due_at = max(worker.began_at + spread_s * self._phase, time.monotonic())
        if (wait_s := self._due_at - time.monotonic()) > 0:
            await self._wait(lambda: worker.is_stopping, wait_s)
            if worker.window:
                worker.window.timer_lag.record(time.monotonic() - self._due_at)
        return not worker.is_stopping

    async def _await_mover(self) -> LoadPlayer | None:
        """Waits out the bots' turns, and replaces a game that has ended. None on stopping."""
        worker, host = self._worker, self._players[0]
        while not (mover := next_mover(self._players)) and not worker.is_stopping:
            self._has_no_mover = True
            if has_ended(host.update):
                worker.counters.games_ended += 1
                if worker.window:
                    worker.window.games_ended += 1
                async with asyncio.timeout(TIMEOUT_S):
                    await self._start_game()
                await self._until(self._all_connected)
            else:
                await self._await_update()
            if self._due_at:  # No move was ours to make meanwhile.
                self._due_at = max(self._due_at, time.monotonic())
        self._has_no_mover = False
        return mover

    async def _await_update(self) -> None:
        numbers = [player.number for player in self._players]
        await self._until(lambda: [player.number for player in self._players] != numbers)

    async def _move(self, mover: LoadPlayer, *, may_trade: bool = True) -> None:
        trades = self._worker.load.trades if may_trade else 0
        counters, move = self._worker.counters, choose(mover.update, trades)
        submission = mover.protocol.submit(new_command(Command(move=move), mover.update))
        await mover.flush()
        await self._until(lambda: submission.answer)
        answer = submission.answer
        assert answer
        if answer.refusal.arguments.get("limit") == "offers":
            # Without the load key, players wait between offers like anybody else.
            await self._move(mover, may_trade=False)
            return
        if not (number := answer.update):
            raise Refused.of(answer.refusal)
        counters.commands += 1
        counters.trades += move.travel.HasField("offer")
        await self._until(lambda: all(player.number >= number for player in self._players))

    async def _chat(self, speaker: LoadPlayer) -> None:
        say = Say(id=new_id(), text="Good luck, everybody!")
        await speaker.flush(PlayRequest(say=say))
        key = (speaker.protocol.state.welcome.player.id, say.id)
        await self._until(lambda: all(key in each.protocol.state.chat for each in self._players))
        for player in self._players:
            player.protocol.state.chat.clear()  # Or each would hold hundreds of lines.
        self._worker.counters.chat_lines += 1

    async def _reconnect(self, player: LoadPlayer) -> None:
        await player.disconnect()
        async with asyncio.timeout(TIMEOUT_S):
            await player.connect(self._room_id)
        await self._until(self._all_connected)
        self._worker.counters.reconnections += 1

    def _all_connected(self) -> bool:
        return all(
            update.room_id == self._room_id
            and (update.table.seats[update.own.seat - 1].connected or has_ended(update))
            for update in (player.update for player in self._players)
        )

    async def _until(self, condition: Callable[[], object]) -> None:
        if not await self._wait(condition, TIMEOUT_S):
            raise TimeoutError

    async def _wait(self, condition: Callable[[], object], most_s: float) -> bool:
        """Whether it held in time. Raises what has gone wrong meanwhile."""
        if not self._error and not condition():
            loop = asyncio.get_running_loop()
            waiter = self._waiter = loop.create_future()
            self._condition = condition
            timer = loop.call_later(most_s, self._wake)
            try:
                await waiter
            finally:
                timer.cancel()
        if self._error:
            raise self._error
        return bool(condition())

    def _wake(self) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter and not waiter.done():
            waiter.set_result(None)
