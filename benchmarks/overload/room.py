"""Four players who play one game after another, at a pace that can change."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.overload.player import TRANSIENT, Player, retry_delay_s

from roundtrip.client.protocol import new_command
from roundtrip.client.state import has_ended
from roundtrip.ids import new_id
from roundtrip.refusal import code_name
from roundtrip.tools.chaos.history import History
from roundtrip.tools.load.config import SEATS, Target
from roundtrip.tools.load.moves import choose
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Answer, Command, Update

MARGIN_S = 6.0
"""Of game time. Whatever the pace, a player moves at least this long before the deadline."""


@dataclass
class Tally:
    """What all the rooms have counted."""

    latencies_s: list[float] = field(default_factory=list)
    """From each move to its answer, in the order of the answers."""
    refused_moves: Counter[str] = field(default_factory=Counter)


class Room:
    def __init__(self, target: Target, tally: Tally, period_s: float) -> None:
        self.players = [Player(target, self._on_response) for _ in range(SEATS)]
        self.games: list[History] = []
        self.moved_at = 0.0
        """When the latest move to be accepted was sent."""
        self._tally = tally
        self._period_s = period_s
        self._due_at = 0.0
        self._prompt = 0
        """The latest that a player has taken up."""
        self._next: tuple[Player, Update, float] | None = None
        """Who is about to move, on what view, and by when at the latest."""
        self._timer: asyncio.TimerHandle | None = None
        self._sent: dict[str, tuple[Command, float]] = {}
        self._ended = asyncio.Event()

    async def start(self) -> None:
        for player in self.players:
            await player.create_guest()
        await self._start_game()

    async def play(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                for player in self.players:
                    tasks.create_task(player.stay_connected(self.games[-1].room_id))
                while True:
                    await self._ended.wait()
                    await self._start_game()
        finally:
            if self._timer:
                self._timer.cancel()

    def set_pace(self, period_s: float, phase: float) -> None:
        """`phase` is the share of a period until the next move."""
        self._period_s, self._due_at = period_s, time.monotonic() + period_s * phase
        self._schedule()

    async def _start_game(self) -> None:
        host, *guests = self.players
        rules = api.LobbyRules(game="travel", seats=SEATS)
        creating = api.CreateLobbyRequest(request_id=new_id(), rules=rules)
        lobby = (await host.call(creating, api.CreateLobbyResponse)).place.lobby
        for guest in guests:
            await guest.call(api.JoinLobbyRequest(code=lobby.code), api.JoinLobbyResponse)
        self.games.append(History(lobby.room_id, set(range(1, SEATS + 1))))
        self._prompt = 0
        self._ended.clear()
        await host.call(api.StartGameRequest(), api.StartGameResponse)

    def _on_response(self, player: Player, kind: str, response: PlayResponse) -> None:
        if kind == "update":
            self._on_update(player, response.update)
        elif kind == "answer":
            self._on_answer(player, response.answer)

    def _on_update(self, player: Player, update: Update) -> None:
        if update.room_id != self.games[-1].room_id:
            return
        table = update.table
        prompt = table.prompt
        if table.phase != PHASE_RUNNING:
            if has_ended(update):
                self._ended.set()
        elif prompt.seat == update.own.seat and prompt.id > self._prompt:
            self._prompt = prompt.id
            spare_s = (prompt.left_ms / 1000 - MARGIN_S) / player.protocol.state.welcome.time_scale
            self._next = player, update, time.monotonic() + spare_s
            self._schedule()

    def _schedule(self) -> None:
        if self._timer:
            self._timer.cancel()
        if not self._next:
            return
        if (wait_s := min(self._due_at, self._next[2]) - time.monotonic()) > 0:
            self._timer = asyncio.get_running_loop().call_later(wait_s, self._move)
        else:
            self._move()

    def _move(self) -> None:
        assert self._next
        (player, update, _), self._next, now = self._next, None, time.monotonic()
        # Moves that overload held up are not made up for later.
        self._due_at = max(min(self._due_at, now) + self._period_s, now)
        command = new_command(Command(move=choose(update, trades=0)), update)
        self._sent[command.id] = command, now
        self._record(player, command, command)
        player.submit(command)

    def _on_answer(self, player: Player, answer: Answer) -> None:
        if not (sent := self._sent.pop(answer.command_id, None)):
            return
        command, sent_at = sent
        if answer.update:
            self.moved_at = sent_at
            self._tally.latencies_s.append(time.monotonic() - sent_at)
        else:
            self._tally.refused_moves[code_name(answer.refusal.code)] += 1
            delay_s = retry_delay_s(1, answer.refusal.retry_after_ms)
            if answer.refusal.code in TRANSIENT:
                self._sent[command.id] = sent
                asyncio.get_running_loop().call_later(delay_s, player.submit, command)
                return
            asyncio.get_running_loop().call_later(delay_s, self._choose_again, player, command)
        self._record(player, command, answer)

    def _record(self, player: Player, command: Command, message: Command | Answer) -> None:
        game = next(each for each in reversed(self.games) if each.room_id == command.room_id)
        game.record(self.players.index(player) + 1, message)

    def _choose_again(self, player: Player, refused: Command) -> None:
        if self._prompt == refused.prompt and (update := player.protocol.state.update):
            self._prompt, self._due_at = refused.prompt - 1, 0
            self._on_update(player, update)
