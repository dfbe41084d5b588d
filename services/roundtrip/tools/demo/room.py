"""A room of two real clients and two bots, which plays one game and keeps its own figures."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator, Sequence

from roundtrip.client import Client
from roundtrip.tools.chaos.checker import applied_commands
from roundtrip.tools.choices import random_answer
from roundtrip.tools.histogram import LatencyHistogram
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD, BOT_LEVEL_NORMAL, Command, Update

_THINK_S = 0.03


class DemoRoom:
    def __init__(self, rules: LobbyRules, clients: Sequence[Client]) -> None:
        self.title = rules.game.title()
        self.clients = clients
        self.room_id = ""
        self.latency = LatencyHistogram()
        self.taken: dict[str, int] = {}
        """Each acknowledged move's id, and the number of the update that showed it."""
        self._rules = rules
        self._rng = random.Random()

    @property
    def latest(self) -> Update:
        return self.clients[0].state.update or Update()

    async def start(self) -> None:
        host, *guests = self.clients
        lobby = (await host.create_lobby(self._rules)).lobby
        self.room_id = lobby.room_id
        for guest in guests:
            await guest.join_lobby(lobby.code)
        for level in (BOT_LEVEL_NORMAL, BOT_LEVEL_HARD):
            await host.add_bot(level)
        await host.start_game()
        await host.wait_for_update()

    async def play(self) -> None:
        await asyncio.gather(*map(self._play_seat, self.clients))

    @contextlib.asynccontextmanager
    async def disconnected(self) -> AsyncIterator[None]:
        await asyncio.gather(*(client.disconnect() for client in self.clients))
        yield
        await asyncio.gather(*(client.connect() for client in self.clients))

    async def count_faults(self) -> tuple[int, int]:
        """How many acknowledged moves the stored game has lost, and how many it has twice."""
        stored = applied_commands(await self.clients[0].get_history(self.room_id))
        return len(self.taken.items() - set(stored)), len(stored) - len(dict(stored))

    async def _play_seat(self, client: Client) -> None:
        while update := await client.next_turn():
            await asyncio.sleep(_THINK_S)
            move = random_answer(update, self._rng, spending=1)
            command = client.command(Command(move=move), update)
            was_connected, sent_at = client.state.connected, time.monotonic()
            answer = await client.submit(command)
            if answer.update:
                self.taken[command.id] = answer.update
                if was_connected:
                    self.latency.record(time.monotonic() - sent_at)
