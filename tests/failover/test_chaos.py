"""`roundtrip chaos`, in small."""

import asyncio
import json
import random
import re

import pytest
from tests.cli.commands import run
from tests.fixtures.stacks import eventually
from tests.services.gameplay import events

from roundtrip.tools.chaos.checker import CheckResults
from roundtrip.tools.chaos.room import ChaosRoom
from roundtrip.v1.matchmaking_pb2 import LobbyRules


def test_a_small_run_loses_nothing_and_prints_each_stall_beside_its_bound(tmp_path):
    # The seed picks two rounds: an engine and a gateway are killed, then a NATS node stopped.
    flags = ("--rooms", 8, "--faults", 3, "--pause", 0.2, "--seed", 382)
    only = ("--only", "kill replicas", "--only", "stop a NATS node")
    ended = run("chaos", *flags, *only, ROUNDTRIP_TIME_SCALE=2, TMPDIR=tmp_path)

    assert ended.returncode == 0, ended.stdout + ended.stderr
    for row in (
        r"kill replicas +2 +[\d.]+ s +5 s +(yes|NO)",
        r"stop a NATS node +1 +[\d.]+ s +15 s +(yes|NO)",
        r"Moves +[1-9]",
        r"Defaults of silent players +[1-9]",
    ):
        assert re.search(row, ended.stdout), ended.stdout
    totals = json.loads(ended.stdout.splitlines()[-1])
    assert totals["faults_by_kind"] == {"kill a replica": 2, "stop a NATS node": 1}
    assert list(tmp_path.iterdir()) == []


async def test_a_silent_player_resumes_and_must_time_out_after_the_last_fault(start_stack, connect):
    stack, rules = start_stack(time_scale=20), LobbyRules(game="travel")
    table = ChaosRoom(
        stack.gateways, rules, random.Random(0), pause_s=0, bots=0, silent=True, on_stall=print
    )
    await table.start()
    playing = asyncio.create_task(table.play(CheckResults()))
    spectator = await connect(stack)

    async def has_timed_out_since_resuming():
        history = await spectator.get_history(table.room_id)
        resumed = [at for at, update in enumerate(history) if events([update], "resumed")]
        return resumed and 2 in [each.seat for each in events(history[resumed[0] :], "timed_out")]

    try:
        await eventually(has_timed_out_since_resuming, 60)
        await asyncio.to_thread(stack.process("clock").stop)
        await spectator.follow(
            table.room_id
        )  # The engine has then had the clock's last timer event.

        with pytest.raises(TimeoutError, match="did not time out its silent player"):
            await table.end(CheckResults(), within_s=2)
    finally:
        playing.cancel()
        await table.close()
