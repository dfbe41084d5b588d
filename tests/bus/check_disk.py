"""`make check-nats`: `roundtrip up` on a small disk, which is mounted in a namespace of its own."""

import asyncio
import contextlib
import json
import os
import signal
import sys
import time
from pathlib import Path

import nats
import pytest
from tests.bus.check_versions import SUITES, server
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal, sit_down, table_of

from roundtrip.bus.store import Store
from roundtrip.refusal import Refused
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_SERVICE_FULL

DISK_MB = 48
MOUNT = f'mount -t tmpfs -o size={DISK_MB}m tmpfs "$0" && exec "$@"'


@contextlib.asynccontextmanager
async def up_on_a_small_disk(folder, version):
    """Yields the disk as it is seen from outside, and run.json."""
    flags = [f"--data={folder}", "--port=0", f"--nats-server={server(version)}"]
    command = [sys.executable, "-m", "roundtrip", "up", "--no-admin", *flags]
    up = await asyncio.create_subprocess_exec(
        "unshare", "-Urm", "sh", "-c", MOUNT, folder, *command
    )
    try:
        disk = Path(f"/proc/{up.pid}/root{folder}")
        await eventually((disk / "run.json").exists, 120)
        yield disk, json.loads((disk / "run.json").read_text())
    finally:
        up.terminate()
        await up.wait()


def fill(disk, megabytes):
    with contextlib.suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        for _ in range(megabytes):
            filler.write(bytes(2**20))


async def play(clients, moves):
    async def answer(client):
        while True:
            update = await client.next_turn()
            with contextlib.suppress(Refused, TimeoutError):
                await client.choose(update.own.choices[0])

    goal = clients[0].state.update.number + moves
    players = [asyncio.create_task(answer(client)) for client in clients]
    try:
        await eventually(lambda: clients[0].state.update.number >= goal, 90)
    finally:
        for player in players:
            player.cancel()


@pytest.mark.parametrize("version", SUITES, ids=str)
async def test_a_full_disk_refuses_new_games_and_play_resumes_once_it_is_freed(
    tmp_path, connect, version
):
    async with up_on_a_small_disk(tmp_path, version) as (disk, run):
        clients, late = await table_of(connect, run["grpc"], 2), await connect(run["grpc"])
        await play(clients, 5)

        fill(disk, DISK_MB)
        began = time.monotonic()
        refused = await refusal(late.create_lobby(LobbyRules(game="travel")))
        print(f"refused in {time.monotonic() - began:.2f} s")
        assert refused.code == REFUSAL_CODE_SERVICE_FULL
        playing = asyncio.create_task(play(clients, 20))
        await asyncio.sleep(10)
        assert not playing.done()

        (disk / "filler").unlink()
        began = time.monotonic()
        await playing
        print(f"played on in {time.monotonic() - began:.2f} s")
        await sit_down([late], bots=1)


async def test_games_go_on_after_a_restart_with_the_store_filling_most_of_the_disk(
    tmp_path, connect
):
    async with up_on_a_small_disk(tmp_path, max(SUITES)) as (_, run):
        clients = await table_of(connect, run["grpc"], 2)
        async with await nats.connect(run["nats"]) as client:
            for page in range(DISK_MB * 6):
                await Store(client, 1).append(f"roundtrip.archive.old.{page}", bytes(100_000))
        [pid] = [each["pid"] for each in run["processes"] if each["service"] == "nats"]
        os.kill(pid, signal.SIGKILL)
        await play(clients, 20)
