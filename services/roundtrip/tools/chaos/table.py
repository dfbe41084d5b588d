"""A table of real clients that plays one game after another, and keeps its own history."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence

from roundtrip.client import Client
from roundtrip.client.state import has_ended
from roundtrip.refusal import Refused
from roundtrip.tools.chaos.checker import Findings, History, check
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_GAME_ENDED
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Command, Update

_PATIENCE_S = 180
_STUCK_S = 90
"""Longer than a whole turn of defaults."""


class ChaosTable:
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
        """If `silent`, the second player never answers.

        `on_stall` hears how long after the move before it each move is acknowledged, less its
        player's pause. A table with a bot or a silent player waits for other reasons too, and
        does not report.
        """
        self._clients = [
            Client(rng.sample(gateways, len(gateways)), patience_s=_PATIENCE_S) for _ in range(2)
        ]
        self._attentive = self._clients[:1] if silent else self._clients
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

    async def sit_down(self) -> None:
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

    async def play(self, findings: Findings) -> None:
        """Plays from `sit_down` until `end`, and checks each game against the store."""
        while True:
            async with asyncio.TaskGroup() as players:
                for client in self._attentive:
                    players.create_task(self._play_seat(client))
            stored = await self._clients[0].get_history(self._history.room_id)
            check(self._history, stored, findings)
            if self._is_ending:
                return
            await self.sit_down()

    async def end(self, findings: Findings) -> None:
        """Once all is healed: requires the game to move, and then leaves it."""
        self._is_ending = True
        host = self._clients[0]
        try:
            async with asyncio.timeout(_STUCK_S):
                await host.wait_for_update(lambda update: update.room_id == self._history.room_id)
                now = await host.wait_for_update()
                await host.wait_for_update(lambda update: _has_moved(now, update))
                for client in self._clients:
                    await _leave(client)
        except TimeoutError:
            check(self._history, await host.get_history(self._history.room_id), findings)
            raise TimeoutError(f"{self._history.room_id} did not move in {_STUCK_S} s") from None

    async def close(self) -> None:
        for client in self._clients:
            await client.close()

    async def _play_seat(self, client: Client) -> None:
        while update := await client.next_turn():
            pause_s = self._pause_s * self._rng.uniform(0.5, 1.5)
            await asyncio.sleep(pause_s)
            # A sale leaves its prompt open, so a run of them could outlast it.
            answers = [each for each in update.own.choices if not each.aside and not each.proceeds]
            move = self._rng.choice(answers).move if answers else update.table.prompt.default_move
            answer = await client.submit(client.command(Command(move=move), update))
            self._history.answers.append(answer)
            before, self._moved_at = self._moved_at, time.monotonic()
            if self._on_stall:
                self._on_stall(self._moved_at - before - pause_s)

    def _observe(self, message: PlayResponse) -> None:
        if message.update.room_id == self._history.room_id != "":
            self._history.see(message.update)


def _has_moved(before: Update, after: Update) -> bool:
    return has_ended(after) or after.table.prompt.id > before.table.prompt.id


async def _leave(client: Client) -> None:
    try:
        await client.leave()
    except Refused as refused:
        if refused.code != REFUSAL_CODE_GAME_ENDED:
            raise
