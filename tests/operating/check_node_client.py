"""`make check-node`: the Node example against a real stack."""

import asyncio
import re
import signal
from pathlib import Path

import pytest
from tests.client.backups import back_up, restore
from tests.services.gameplay import events

from roundtrip.v1.table_pb2 import PHASE_OVER

EXAMPLE = Path(__file__).parents[2] / "examples/node/play.js"


@pytest.mark.parametrize(
    ("game", "number"), [("travel", signal.SIGKILL), ("highway", signal.SIGTERM)]
)
async def test_it_finishes_a_game_across_a_gateway_restart(start_stack, connect, game, number):
    stack = start_stack(time_scale=60, commands_per_minute=100_000, messages_per_minute=100_000)
    node = await asyncio.create_subprocess_exec(
        "node", EXAMPLE, stack.grpc, game, stdout=asyncio.subprocess.PIPE
    )
    before = ""
    try:
        while before.count("Moved") < 5:
            line = await node.stdout.readline()
            assert line, before
            before += line.decode()
        await stack.kill("gateway", number=number)
        output = before + (await node.communicate())[0].decode()
    finally:
        if node.returncode is None:
            node.kill()

    assert node.returncode == 0
    assert output.count("Connected") >= 2
    assert re.search(r"Moved.*Rank 1", output.rpartition("Connected")[2], re.DOTALL)
    history = await (await connect(stack)).get_history(re.search(r"Room (\S+)", output)[1])
    assert history[-1].table.phase == PHASE_OVER
    ids = [each.command_id for each in events(history, "answered")]
    assert len(ids) == len(set(ids))
    acknowledged = [history[int(at) - 1] for at in re.findall(r"Moved: (\d+)", output)]
    for update in acknowledged:
        assert events([update], "answered") or events([update], "asked_to_resume")
    print(f"{game}: {len(acknowledged)} moves on {output.count('Connected')} streams")


async def test_it_finishes_a_game_that_goes_back_to_an_older_store(start_stack, tmp_path):
    stack = start_stack(time_scale=60, commands_per_minute=100_000, messages_per_minute=100_000)
    node = await asyncio.create_subprocess_exec(
        "node", EXAMPLE, stack.grpc, stdout=asyncio.subprocess.PIPE
    )

    async def moves(count):
        numbers = []
        while len(numbers) < count:
            line = (await node.stdout.readline()).decode()
            assert line
            numbers += map(int, re.findall(r"Moved: (\d+)", line))
        return numbers

    try:
        await moves(1)
        await back_up(stack, tmp_path / "backup")
        before = await moves(12)
        await restore(stack, tmp_path / "backup")
        output = (await node.communicate())[0].decode()
    finally:
        if node.returncode is None:
            node.kill()

    assert node.returncode == 0
    assert min(map(int, re.findall(r"Moved: (\d+)", output))) < before[-1]
    assert "Rank 1" in output
