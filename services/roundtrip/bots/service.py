"""Plays the seats that bots control, in the rooms that this replica owns.

After every step the engine sends a BotTurn for each such seat that has choices. The runner keeps
the latest, waits until people have seen the last move, and resends its command until the engine
answers. A command names the update that it was made for, and the engine takes no other, so a
duplicate or stale command does no harm. Nothing is stored: the engines resync a new runner.

Bots think one at a time, for a fraction of a millisecond, and the event loop turns between any
two. A hard bot that has waited too long for its place in that queue plays as a normal one.
"""

import asyncio
import time
from dataclasses import dataclass
from functools import partial
from random import Random

import structlog
from prometheus_client import Counter, Histogram

from roundtrip.bots.bot_cache import BotCache, Bots
from roundtrip.mesh.membership import ENGINE
from roundtrip.mesh.node import Listener, Node
from roundtrip.refusal import Refused
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.mesh_pb2 import Batch, BotTurn, CommandResult, RoutedCommand
from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD, BOT_LEVEL_NORMAL, BotLevel, Command, Update

log = structlog.get_logger()

PAUSE_MS = 700
"""Game time between the end of an animation and a bot's move."""
RETRY_S = 0.5
MOST_RETRIES = 120
"""An engine that comes back after longer than this resyncs its turns."""
_MOST_LATE_S = 0.25
_COMMANDS_IN_FLIGHT = 512
"""The rest wait here, so that an overloaded engine is not sent ever more repeats."""

DECISION_TIME = Histogram(
    "roundtrip_bot_decision_seconds",
    "CPU time of one decision, by the level that made it.",
    ["level"],
    buckets=(0.00003, 0.0001, 0.0003, 0.001, 0.002, 0.005, 0.02),
)
FALLBACKS = Counter(
    "roundtrip_bot_fallbacks",
    "Decisions left to a cheaper policy: the normal bot on overload, the default on an error.",
    ["cause"],
)
_OVERLOADS, _ERRORS = FALLBACKS.labels("overload"), FALLBACKS.labels("error")


@dataclass(frozen=True, slots=True)
class _Turn:
    number: int
    prompt: int
    """The seat's open prompt, or 0 if it has only asides to choose from."""
    moves_at: float
    command_id: str
    task: asyncio.Task[None]


class BotRunner(Listener):
    def __init__(
        self, node: Node, tasks: Tasks, bot_cache: BotCache, random: Random, time_scale: float
    ) -> None:
        self._node = node
        self._tasks = tasks
        self._bot_cache = bot_cache
        self._random = random
        self._seconds_per_ms = 0.001 / time_scale
        self._turns: dict[tuple[str, int], _Turn] = {}
        self._thinking = asyncio.Lock()
        self._in_flight = asyncio.Semaphore(_COMMANDS_IN_FLIGHT)

    def receive(self, batch: Batch) -> None:
        for result in batch.results:
            self._on_result(result)
        for turn in batch.bot_turns:
            if self._node.owns(turn.update.room_id):
                self._schedule(turn)

    def on_rebalance(self) -> None:
        for key in [key for key in self._turns if not self._node.owns(key[0])]:
            self._turns.pop(key).task.cancel()

    def _schedule(self, turn: BotTurn) -> None:
        update, prompt, now = turn.update, turn.update.table.prompt, self._node.now()
        key = update.room_id, update.own.seat
        own_prompt = prompt.id if prompt.seat == update.own.seat else 0
        moves_at = now + (prompt.allowance_left_ms + PAUSE_MS) * self._seconds_per_ms
        if earlier := self._turns.get(key):
            if earlier.number >= update.number:
                return
            earlier.task.cancel()
            if earlier.prompt == own_prompt:
                moves_at = max(now, earlier.moves_at)
        slack_s = now + prompt.left_ms * self._seconds_per_ms - moves_at
        late_at = moves_at + min(_MOST_LATE_S, slack_s / 2)
        task = self._tasks.spawn(self._play(turn, moves_at, late_at))
        task.add_done_callback(partial(self._forget, key))
        self._turns[key] = _Turn(update.number, own_prompt, moves_at, _command_id(update), task)

    def _on_result(self, result: CommandResult) -> None:
        command_id = result.answer.command_id
        key = result.room_id, _seat_in(command_id)
        turn = self._turns.get(key)
        if turn and turn.command_id == command_id and not result.retry:
            self._turns.pop(key).task.cancel()

    async def _play(self, turn: BotTurn, moves_at: float, late_at: float) -> None:
        """Runs until a result or a newer turn cancels it, or else until it gives up."""
        update = turn.update
        await asyncio.sleep(moves_at - self._node.now())
        if bots := await self._await_bots(update):
            async with self._thinking:
                await asyncio.sleep(0)
                move = self._think(bots, turn, is_late=self._node.now() > late_at)
            if move is None:
                # The turn is kept, so that the next one need not wait out another pause.
                await asyncio.sleep(RETRY_S * MOST_RETRIES)
            else:
                await self._send_with_retry(update, move)

    def _forget(self, key: tuple[str, int], task: asyncio.Task[None]) -> None:
        if key in self._turns and self._turns[key].task is task:
            del self._turns[key]

    async def _await_bots(self, update: Update) -> Bots | None:
        for _ in range(MOST_RETRIES):
            try:
                return await self._bot_cache.bots_for(update.table.setup.board_hash)
            except Refused as refused:
                log.warning("no board for a bot", room=update.room_id, cause=str(refused))
                await asyncio.sleep(RETRY_S)
        return None

    def _think(self, bots: Bots, turn: BotTurn, *, is_late: bool) -> Move | None:
        level, update = turn.level, turn.update
        if level == BOT_LEVEL_HARD and is_late:
            _OVERLOADS.inc()
            level = BOT_LEVEL_NORMAL
        began = time.thread_time()
        try:
            move = bots[level].choose(update, self._random)
        except Exception:
            log.exception("a bot failed", room=update.room_id)
            _ERRORS.inc()
            prompt = update.table.prompt
            return prompt.default_move if prompt.seat == update.own.seat else None
        name = BotLevel.Name(level).removeprefix("BOT_LEVEL_").lower()
        DECISION_TIME.labels(name).observe(time.thread_time() - began)
        return move

    async def _send_with_retry(self, update: Update, move: Move) -> None:
        command = Command(
            id=_command_id(update),
            room_id=update.room_id,
            seen=update.number,
            prompt=update.table.prompt.id,
            move=move,
        )
        log.debug("command", room=command.room_id, command=command.id)
        routed = RoutedCommand(bot_seat=update.own.seat, command=command)
        for _ in range(MOST_RETRIES):
            async with self._in_flight:
                self._node.to_owner(ENGINE, update.room_id).commands.append(routed)
                await asyncio.sleep(RETRY_S)


def _command_id(update: Update) -> str:
    return f"bot-{update.own.seat}-{update.number}"


def _seat_in(command_id: str) -> int:
    """0 if the id is not a bot's."""
    seat = command_id.removeprefix("bot-").partition("-")[0]
    return int(seat) if seat.isdecimal() else 0
