"""One room of the load test: its players sit down, play, and sit down again when the game ends.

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

from roundtrip.client.state import has_ended
from roundtrip.ids import new_id
from roundtrip.refusal import Refused
from roundtrip.tools.load.lines import LineDown
from roundtrip.tools.load.load import SEATS, Load, Target
from roundtrip.tools.load.moves import choose, next_mover
from roundtrip.tools.load.player import Player
from roundtrip.tools.load.tally import Tally, Window
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.gateway_pb2 import PlayRequest, Say
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Answer, Command

PATIENCE_S = 30
"""For a connection, a new game, or the next word from a game."""
_MATCHMAKING = "MatchmakingService"
_FILLING_AT_ONCE = 16
_WAITING_PERIOD_S = 14
"""Between a room's moves while others are being filled, so that no prompt runs out."""
_REST_S = 1
_MOST_OVERDUE_SAMPLES = 100


@dataclass
class Hall:
    """What the rooms of one process share."""

    load: Load
    tally: Tally = field(default_factory=Tally)
    window: Window | None = None
    began_at: float | None = None
    """When the warm-up began."""
    is_closing: bool = False
    door: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_FILLING_AT_ONCE))


class Room:
    def __init__(self, hall: Hall, target: Target, index: int) -> None:
        self._hall = hall
        self._target = target
        self._phase = index / hall.load.rooms
        """Where in each period its moves fall, so that the rooms' moves are evenly spread."""
        self._players: list[Player] = []
        self._room_id = ""
        self._due_at: float | None = None
        """Of the first move that is not done."""
        self._has_no_mover = False
        self._error: Exception | None = None
        self._is_awaited: Callable[[], object] = bool
        self._waiter: asyncio.Future[None] | None = None

    async def run(self) -> None:
        """Until the hall closes. After an error it begins again with new players."""
        hall, load = self._hall, self._hall.load
        await self._wait(lambda: hall.is_closing, load.ramp_s * self._phase)
        while not hall.is_closing:
            self._error = None
            self._players = [Player(load.transport, self._target, self) for _ in range(load.humans)]
            try:
                await self._fill()
                while not hall.is_closing:
                    await self._take_turn()
                return
            except TimeoutError:
                self.count_error(f"no answer from {self._target.address} in {PATIENCE_S} s")
            except Refused as refused:
                self.count_error(f"refused: {refused}")
            except LineDown as error:
                self.count_error(str(error))
            self.record_overdue()
            self._due_at = None
            await self.leave()
            await asyncio.sleep(_REST_S)

    async def leave(self) -> None:
        for player in self._players:
            await player.disconnect()

    def record_overdue(self) -> None:
        """Counts the move in flight, and those due behind it, as late as they are by now."""
        window, period_s = self._hall.window, self._period_s()
        if not window or not self._due_at or self._has_no_mover:
            return
        if (late_s := time.monotonic() - self._due_at) < 0:
            return
        moves = int(late_s / period_s) + 1 if period_s else 1
        stride = math.ceil(moves / _MOST_OVERDUE_SAMPLES)
        for move in range(0, moves, stride):
            window.since_due.record(late_s - move * period_s, min(stride, moves - move))

    def notice(self) -> None:
        if self._waiter and (self._error or self._is_awaited()):
            self._wake()

    def fail(self, error: Exception) -> None:
        self._error = self._error or error
        self.notice()

    def count_error(self, cause: str) -> None:
        self._hall.tally.count_error(cause)

    async def _fill(self) -> None:
        hall = self._hall
        async with hall.door, asyncio.timeout(PATIENCE_S):
            for player in self._players:
                await player.connect()
            await self._start_game()
            for player in self._players:
                await player.greet(self._room_id)
            await self._until(self._is_everybody_here)
        if hall.began_at is None:
            for _ in range(hall.load.head_start):
                if mover := await self._await_mover():
                    await self._move(mover)
            hall.tally.rooms_filled += 1

    async def _start_game(self) -> None:
        load, (host, *guests) = self._hall.load, self._players
        request = api.CreateLobbyRequest(
            request_id=new_id(),
            rules=api.LobbyRules(game=load.game, seats=SEATS),
            bots=[BOT_LEVEL_NORMAL] * load.bots,
        )
        lobby = (await host.call(_MATCHMAKING, request, api.CreateLobbyResponse)).place.lobby
        for guest in guests:
            joining = api.JoinLobbyRequest(code=lobby.code)
            await guest.call(_MATCHMAKING, joining, api.JoinLobbyResponse)
        await host.call(_MATCHMAKING, api.StartGameRequest(), api.StartGameResponse)
        self._room_id = lobby.room_id

    async def _take_turn(self) -> None:
        hall, load = self._hall, self._hall.load
        if not await self._await_due() or not (mover := await self._await_mover()):
            return
        sent_at = time.monotonic()
        if self._due_at and not load.rate:
            self._due_at = sent_at
        await self._move(mover)
        if self._due_at:
            if hall.window:
                now = time.monotonic()
                hall.window.since_sent.record(now - sent_at)
                hall.window.since_due.record(now - self._due_at)
            self._due_at += self._period_s()
        if load.chat and random.random() < load.chat:
            await self._chat(mover)
        if load.reconnects and random.random() < load.reconnects:
            await self._reconnect(random.choice(self._players))

    def _period_s(self) -> float:
        load = self._hall.load
        if load.is_idle:
            return load.warmup_s + load.seconds + PATIENCE_S
        return 1 / load.rate if load.rate else 0

    async def _await_due(self) -> bool:
        """False if the hall's state has changed meanwhile, and no move is due."""
        hall, load = self._hall, self._hall.load
        if hall.began_at is None:
            period_s = _WAITING_PERIOD_S / self._players[0].time_scale
            return not await self._wait(lambda: hall.began_at or hall.is_closing, period_s)
        if self._due_at is None:
            spread_s = min(1 / load.rate, _WAITING_PERIOD_S) if load.rate else 0
            self._due_at = max(hall.began_at + spread_s * self._phase, time.monotonic())
        if (wait_s := self._due_at - time.monotonic()) > 0:
            await self._wait(lambda: hall.is_closing, wait_s)
            if hall.window:
                hall.window.overslept.record(time.monotonic() - self._due_at)
        return not hall.is_closing

    async def _await_mover(self) -> Player | None:
        """Waits out the bots' turns, and replaces a game that has ended. None at closing time."""
        hall, host = self._hall, self._players[0]
        while not (mover := next_mover(self._players)) and not hall.is_closing:
            self._has_no_mover = True
            if has_ended(host.update):
                hall.tally.games_ended += 1
                async with asyncio.timeout(PATIENCE_S):
                    await self._start_game()
                await self._until(self._is_everybody_here)
            else:
                await self._await_news()
            if self._due_at:  # No move was ours to make meanwhile.
                self._due_at = max(self._due_at, time.monotonic())
        self._has_no_mover = False
        return mover

    async def _await_news(self) -> None:
        heard = [player.number for player in self._players]
        await self._until(lambda: [player.number for player in self._players] != heard)

    async def _move(self, mover: Player) -> None:
        update, tally = mover.update, self._hall.tally
        command = Command(
            id=new_id(),
            room_id=self._room_id,
            seen=update.number,
            prompt=update.table.prompt.id,
            move=choose(update, self._hall.load.trades),
        )
        mover.answer = None
        await mover.send(PlayRequest(command=command))
        await self._until(lambda: mover.answer)
        answer = mover.answer or Answer()
        if not (number := answer.update):
            raise Refused.of(answer.refusal)
        tally.commands += 1
        tally.trades += command.move.travel.HasField("offer")
        await self._until(lambda: all(player.number >= number for player in self._players))

    async def _chat(self, speaker: Player) -> None:
        say = Say(id=new_id(), text="Good luck, everybody!")
        await speaker.send(PlayRequest(say=say))
        await self._until(lambda: all(say.id in each.chat_line_ids for each in self._players))
        self._hall.tally.chat_lines += 1

    async def _reconnect(self, player: Player) -> None:
        await player.disconnect()
        async with asyncio.timeout(PATIENCE_S):
            await player.connect()
        await player.greet(self._room_id)
        await self._until(self._is_everybody_here)
        self._hall.tally.reconnections += 1

    def _is_everybody_here(self) -> bool:
        return all(
            update.room_id == self._room_id
            and (update.table.seats[update.own.seat - 1].connected or has_ended(update))
            for update in (player.update for player in self._players)
        )

    async def _until(self, is_so: Callable[[], object]) -> None:
        if not await self._wait(is_so, PATIENCE_S):
            raise TimeoutError

    async def _wait(self, is_so: Callable[[], object], most_s: float) -> bool:
        """Whether it came to be so in time. Raises what has gone wrong meanwhile."""
        if not self._error and not is_so():
            loop = asyncio.get_running_loop()
            waiter = self._waiter = loop.create_future()
            self._is_awaited = is_so
            timer = loop.call_later(most_s, self._wake)
            try:
                await waiter
            finally:
                timer.cancel()
        if self._error:
            raise self._error
        return bool(is_so())

    def _wake(self) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter and not waiter.done():
            waiter.set_result(None)
