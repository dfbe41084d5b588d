"""A store as a file: every message of every stream, whatever the server keeps them in.

`python -m tests.stored.snapshots FILE` plays a little and writes one. A release adds a file of its
own and never rewrites an earlier one.
"""

import asyncio
import base64
import contextlib
import gzip
import json
import sys
import tempfile
from pathlib import Path

import nats
from nats.js.errors import NotFoundError
from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, choices, offer, play_until, sit_down

from roundtrip.client import Client
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.supervisor import Stack


async def read_store(url):
    messages = []
    async with await nats.connect(url) as connection:
        jetstream = connection.jetstream()
        for stream in await jetstream.streams_info():
            for sequence in range(max(stream.state.first_seq, 1), stream.state.last_seq + 1):
                with contextlib.suppress(NotFoundError):
                    message = await jetstream.get_msg(stream.config.name, sequence)
                    messages.append(
                        [message.subject, base64.b64encode(message.data or b"").decode()]
                    )
    return messages


async def fill_store(url, messages):
    async with await nats.connect(url) as connection:
        for subject, data in messages:
            await connection.jetstream().publish(subject, base64.b64decode(data))


def load(file):
    return json.loads(gzip.decompress(file.read_bytes()))


async def _play(stack):
    """A finished quick match, and then a running game of each kind."""
    async with contextlib.AsyncExitStack() as open_clients:
        clients = [
            await open_clients.enter_async_context(Client(stack.gateways, nickname=name))
            for name in ("민아", "Guest 2", "Guest 3", "Guest 4")
        ]
        pair = clients[:2]
        for client in pair:
            await client.join_queue("travel", 2, humans_only=True)
        for client in pair:
            await client.wait_for_update(lambda it: all(seat.connected for seat in it.table.seats))
        pair.sort(key=lambda client: client.state.update.own.seat)
        finished = pair[0].state.room_id
        await finish(pair)
        profile = await eventually(lambda: _profile_with_a_game(clients[0]))
        running = {}
        for game, table in (("travel", clients[:2]), ("highway", clients[2:])):
            room_id = await sit_down(table, game=game)
            await play_until(table, lambda update: update.table.round == 3)
            await table[0].say("안녕")
            running[room_id] = {
                "players": [client.player.id for client in table],
                "worths": [seat.worth for seat in table[0].state.update.table.seats],
                "prompt": table[0].state.update.table.prompt.id,
            }
        return {
            "finished": {"room_id": finished, "updates": len(await pair[0].get_history(finished))},
            "profile": {"player_id": profile.player.id, "points": profile.ratings[0].points},
            "running": running,
            "messages": await read_store(stack.nats_url),
        }


async def finish(pair):
    """The first seat gives all its cash away, so the game is soon over."""
    while (update := pair[0].state.update).table.HasField("prompt"):
        cash = update.game.travel.players[0].cash
        if cash and update.table.prompt.kind == "roll":
            await catch_up(pair, await pair[0].move(offer(2, give_cash=cash), aside=True))
            await catch_up(pair, await pair[1].choose(choices(pair[1].state.update, "accept")[0]))
        mover = pair[update.table.prompt.seat - 1]
        await catch_up(pair, await mover.move(update.table.prompt.default_move))


async def _profile_with_a_game(client):
    profile = await client.get_profile()
    return profile.games and profile


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as data,
        Stack(StackSettings(data=Path(data), web_port=0)) as stack,
    ):
        snapshot = json.dumps(asyncio.run(_play(stack)), indent=1)
    Path(sys.argv[1]).write_bytes(gzip.compress(snapshot.encode(), mtime=0))
