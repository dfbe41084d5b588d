"""A room of real clients that plays one game after another, and keeps its own history."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence

from roundtrip.client import Client
from roundtrip.client.state import has_ended
from roundtrip.refusal import Refused
from roundtrip.tools.chaos.checker import CheckResults, History, check
from roundtrip.tools.choices import is_away, random_answer
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_GAME_ENDED
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Command, Update

_TIMEOUT_S = 180
_STUCK_S = 90
"""Longer than a whole turn of defaults."""
_SILENT_SEAT = 2


class ChaosRoom:
    def __init__(
        self,
        gateways: Sequence[str],
        rules: LobbyRules,
        rng: random.Random,
        *,
        pause_s: float,
        bots: int,
        silent: bool,
        on_stall: Callable[[float], None],
    ) -> None:
        """If `silent`, the second player never answers, and takes the seat back from each stand-in.

        `on_stall` hears how long after the move before it each move is acknowledged, less its
        player's pause. A room with a bot or a silent player waits for other reasons too, and
        does not report.
        """
        self._clients = [
            Client(rng.sample(gateways, len(gateways)), patience_s=_TIMEOUT_S) for _ in range(2)
        ]
        self._attentive = self._clients[:1] if silent else self._clients
        self._silent = self._clients[1] if silent else None
        self._silent_timed_out = asyncio.Event()
        self._rules = rules
        self._rng = rng
        self._pause_s = pause_s
        self._bots = bots
        self._on_stall = None if bots or silent else on_stall
        self._history = History("", set())
        self._moved_at = 0.0
        self._is_ending = False
        for client in self._clients:
            client.observers.append(self._observe)

    @property
    def room_id(self) -> str:
        return self._history.room_id

    async def start(self) -> None:
        host, guest = self._clients
        for client in self._clients:
            await client.connect()
        lobby = (await host.create_lobby(self._rules)).lobby
        self._history = History(lobby.room_id, set(range(1, len(self._attentive) + 1)))
        await guest.join_lobby(lobby.code)
        for _ in range(self._bots):
            await host.add_bot(BOT_LEVEL_NORMAL)
        await host.start_game()
        for client in self._clients:
            await client.wait_for_update(lambda update: update.room_id == lobby.room_id)
        self._moved_at = time.monotonic()

    async def play(self, results: CheckResults) -> None:
        """Plays from `start` until `end`, and checks each game against the store."""
        while True:
            async with asyncio.TaskGroup() as players:
                for client in self._attentive:
                    players.create_task(self._play_seat(client))
                if self._silent:
                    players.create_task(_keep_resuming(self._silent))
            stored = await self._clients[0].get_history(self._history.room_id)
            check(self._history, stored, results)
            if self._is_ending:
                return
            await self.start()

    async def end(self, results: CheckResults, within_s: float = _STUCK_S) -> None:
        """Once all is healed: requires the game to go on, and then leaves it.

        Raises TimeoutError unless it moves. With a silent player, that move must be their default.
        """
        host = self._clients[0]
        if self._silent:
            self._silent_timed_out.clear()
            async with self._required("time out its silent player", within_s, results):
                await self._silent_timed_out.wait()
        self._is_ending = True
        async with self._required("move", within_s, results):
            now = await host.wait_for_update(lambda update: update.room_id == self.room_id)
            if not self._silent:  # Its default was a move.
                await host.wait_for_update(lambda update: _has_moved(now, update))
            for client in self._clients:
                with _unless_ended():
                    await client.leave()

    async def close(self) -> None:
        for client in self._clients:
            await client.close()

    @contextlib.asynccontextmanager
    async def _required(
        self, what: str, within_s: float, results: CheckResults
    ) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(within_s):
                yield
        except TimeoutError:
            check(self._history, await self._clients[0].get_history(self.room_id), results)
            raise TimeoutError(f"{self.room_id} did not {what} in {within_s} s") from None

    async def _play_seat(self, client: Client) -> None:
        while update := await client.next_turn():
            pause_s = self._pause_s * self._rng.uniform(0.5, 1.5)
            await asyncio.sleep(pause_s)
            move = random_answer(update, self._rng)
            answer = await client.submit(client.command(Command(move=move), update))
            self._history.answers.append(answer)
            before, self._moved_at = self._moved_at, time.monotonic()
            if self._on_stall:
                self._on_stall(self._moved_at - before - pause_s)

    def _observe(self, message: PlayResponse) -> None:
        if message.update.room_id == self._history.room_id != "":
            self._history.see(message.update)
            if any(event.timed_out.seat == _SILENT_SEAT for event in message.update.events):
                self._silent_timed_out.set()


def _has_moved(before: Update, after: Update) -> bool:
    return has_ended(after) or after.table.prompt.id > before.table.prompt.id


async def _keep_resuming(client: Client) -> None:
    """After three misses a stand-in would answer for the player, and no more would time out."""
    while not has_ended(await client.wait_for_update(lambda it: has_ended(it) or is_away(it))):
        with _unless_ended():
            await client.resume()


@contextlib.contextmanager
def _unless_ended() -> Iterator[None]:
    try:
        yield
    except Refused as refused:
        if refused.code != REFUSAL_CODE_GAME_ENDED:
            raise
