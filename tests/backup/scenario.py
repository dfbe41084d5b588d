"""Backs up a stack while people play, and plays on in the restored one."""

import asyncio
import os
import subprocess
import sys
from dataclasses import dataclass

from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, choices, offer, playing, table_of

from roundtrip.client import has_ended
from roundtrip.tools.verify.check import check

UNHURRIED = {"commands_per_minute": 10**6, "messages_per_minute": 10**6, "batch_window_ms": 0}


async def roundtrip(*arguments, stdin=b"", **variables):
    command = [sys.executable, "-m", "roundtrip", *map(str, arguments)]
    return await asyncio.to_thread(
        subprocess.run, command, input=stdin, capture_output=True, env=os.environ | variables
    )


async def succeed(*arguments, **options):
    done = await roundtrip(*arguments, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done


@dataclass
class Game:
    room_id: str
    tokens: list[str]
    least_updates: int
    """As many as it had when the backup began."""

    @classmethod
    def of(cls, table):
        update = table[0].state.update
        return cls(update.room_id, [each.token for each in table], update.number)


async def finish(pair):
    """The first seat gives all its cash away, so the game is soon over."""
    await catch_up(pair, max(client.state.update.number for client in pair))
    while not has_ended(update := pair[0].state.update):
        cash = update.game.travel.players[0].cash
        if cash and update.table.prompt.kind == "roll":
            await catch_up(pair, await pair[0].move(offer(2, give_cash=cash), aside=True))
            await catch_up(pair, await pair[1].choose(choices(pair[1].state.update, "accept")[0]))
        mover = pair[update.table.prompt.seat - 1]
        buying = mover is pair[1] and choices(mover.state.update, "buy")
        move = buying[0].move if buying else update.table.prompt.default_move
        await catch_up(pair, await mover.move(move))


async def play_during(back_up, stack, connect, tables):
    """Returns what `back_up` does, a game that had ended, and those that were being played."""
    ended, *running = [await table_of(connect, stack, 2) for _ in range(1 + tables)]
    await finish(ended)
    clients = [client for table in running for client in table]
    async with playing(clients, pause_s=0.1):
        await catch_up(clients, 8)
        games = [Game.of(table) for table in running]
        result = await back_up()
        assert all(
            table[0].state.update.number > game.least_updates
            for table, game in zip(running, games, strict=True)
        )
    for client in (*ended, *clients):
        await client.close()
    return result, Game.of(ended), games


async def play_on(stack, connect, ended, games):
    """Finishes every game. Each must verify, and be in its players' profiles once."""
    for game in games:
        pair = [await connect(stack, token=token) for token in game.tokens]
        for client in pair:
            update = await client.wait_for_update(
                lambda it: all(s.connected for s in it.table.seats)
            )
            assert update.room_id == game.room_id and update.number >= game.least_updates
        await finish(pair)
    for game in (ended, *games):
        for token in game.tokens:
            client = await connect(stack, token=token)

            async def past_games(client=client):
                return [each.room_id for each in (await client.get_profile()).games]

            assert await eventually(past_games) == [game.room_id]
        replay = await client.replay(game.room_id)
        assert check(replay).rolls > 0
