"""A room of real clients that plays one game after another, and keeps its own history."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from roundtrip.client import Client
from roundtrip.client.state import has_ended
from roundtrip.refusal import Refused
from roundtrip.tools.chaos.checker import CheckResults, check
from roundtrip.tools.chaos.history import History
from roundtrip.tools.choices import is_away, random_answer
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_GAME_ENDED, REFUSAL_CODE_SERVICE_FULL
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Command, Update

_TIMEOUT_S = 180
_STUCK_S = 90
"""Longer than a whole turn of defaults."""
_SILENT_SEAT = 2
_RETRY_S = 1

Result = TypeVar("Result")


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
        self.moves = 0
        for seat, client in enumerate(self._clients, 1):
            client.observers.append(partial(self._observe, seat))

    @property
    def room_id(self) -> str:
        return self._history.room_id

    async def start(self) -> None:
        host, guest = self._clients
        for client in self._clients:
            await client.connect()
        lobby = (await _once_not_full(partial(host.create_lobby, self._rules))).lobby
        self._history = History(lobby.room_id, set(range(1, len(self._attentive) + 1)))
        await _once_not_full(partial(guest.join_lobby, lobby.code))
        for _ in range(self._bots):
            await _once_not_full(partial(host.add_bot, BOT_LEVEL_NORMAL))
        await _once_not_full(host.start_game)
        for client in self._clients:
            await client.wait_for_update(lambda update: update.room_id == lobby.room_id)
        self._moved_at = time.monotonic()

    async def play(self, results: CheckResults) -> None:
        """Plays from `start` until `end`, and checks each game against the store."""
        while True:
            async with asyncio.TaskGroup() as players:
                for seat, client in enumerate(self._attentive, 1):
                    players.create_task(self._play_seat(seat, client))
                if self._silent:
                    players.create_task(_keep_resuming(self._silent))
            await self._check(results)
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
            stored = await self._check(results)
            sides = self._history.beside(stored, self._history.last_number, len(stored))
            raise TimeoutError(f"{self.room_id} did not {what} in {within_s} s\n{sides}") from None

    async def _check(self, results: CheckResults) -> list[Update]:
        # What arrives while the store is read may be newer than what is read.
        so_far = replace(self._history, entries=self._history.entries[:])
        stored = await self._clients[0].get_history(self.room_id)
        check(so_far, stored, results)
        return stored

    async def _play_seat(self, seat: int, client: Client) -> None:
        while update := await client.next_turn():
            pause_s = self._pause_s * self._rng.uniform(0.5, 1.5)
            await asyncio.sleep(pause_s)
            command = client.command(Command(move=random_answer(update, self._rng)), update)
            self._history.record(seat, command)
            answer = await client.submit(command)
            self._history.record(seat, answer)
            self.moves += answer.HasField("update")
            before, self._moved_at = self._moved_at, time.monotonic()
            if self._on_stall:
                self._on_stall(self._moved_at - before - pause_s)

    def _observe(self, seat: int, message: PlayResponse) -> None:
        if message.WhichOneof("kind") in ("stalled", "unfollowed", "goodbye"):
            self._history.record(seat, message)
        elif message.update.room_id == self._history.room_id != "":
            self._history.record(seat, message.update)
            if any(event.timed_out.seat == _SILENT_SEAT for event in message.update.events):
                self._silent_timed_out.set()


async def _once_not_full(call: Callable[[], Awaitable[Result]]) -> Result:
    """A full disk rightly refuses a new game. One that is still refused long after is a failure."""
    give_up_at = time.monotonic() + _STUCK_S
    while True:
        try:
            return await call()
        except Refused as refused:
            if refused.code != REFUSAL_CODE_SERVICE_FULL or time.monotonic() > give_up_at:
                raise
        await asyncio.sleep(_RETRY_S)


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
