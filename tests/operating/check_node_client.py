"""`make check-node`: the client's tarball and the two examples, against real stacks."""

import asyncio
import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from tests.client.backups import back_up, restore
from tests.client.scenarios.typescript_driver import WEB
from tests.operating.test_examples import TYPESCRIPT_MANUAL, printed_program
from tests.services.gameplay import events

from roundtrip.v1.table_pb2 import PHASE_OVER

ROOT = Path(__file__).parents[2]
TOOLS = WEB / "node_modules/.bin"
DECLARED = """
import { Client } from "@roundtrip/client";
declare const address: string, friend: Client;
"""
MISUSE = """
const client = new Client(address);
// @ts-expect-error
await client.api.createLobby({ rules: { gaem: "travel" } });
// @ts-expect-error
(await client.nextTurn())?.tabel;
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A project outside the checkout, which has installed the tarball and saved the program."""
    folder = tmp_path_factory.mktemp("app")
    version = json.loads((WEB / "client/package.json").read_text())["version"]
    tarball = f"roundtrip-client-{version}.tgz"
    assert tarball in TYPESCRIPT_MANUAL
    assert tarball in (ROOT / "examples/node/package.json").read_text()
    shutil.copy(ROOT / "dist" / tarball, folder)
    for command in (["init", "--yes"], ["install", "--no-audit", "--no-fund", f"./{tarball}"]):
        subprocess.run(["npm", *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (folder / "play.mjs").write_text(printed_program())
    return folder


@pytest.fixture(params=["package", "grpc"])
def example(request, app):
    """The command that has an example play on a stack."""
    if request.param == "package":
        return lambda stack: ("node", app / "play.mjs", stack.web)
    return lambda stack: ("node", ROOT / "examples/grpc/play.js", stack.grpc)


@pytest.mark.parametrize(("module", "resolution"), [("nodenext",) * 2, ("esnext", "bundler")])
def test_the_manual_has_the_tarballs_types(app, module, resolution):
    snippets = re.findall(r"```ts\n(.*?)```", TYPESCRIPT_MANUAL, re.DOTALL)
    blocks = "".join(f"{{\n{each}}}\n" for each in (*snippets, MISUSE))
    (app / "snippets.mts").write_text(f"{DECLARED}declare const client: Client;\n{blocks}")
    (app / "play.mts").write_text(
        f"declare const process: {{ argv: string[] }};\n{printed_program()}"
    )
    flags = ["--strict", "--noEmit", "--target", "es2022", "--module", module]
    command = [TOOLS / "tsc", *flags, "--moduleResolution", resolution, "snippets.mts", "play.mts"]
    subprocess.run(command, cwd=app, check=True)


@pytest.mark.parametrize("conditions", ["browser", "react-native"])
def test_a_bundle_has_nothing_of_nodes(app, conditions):
    flags = ["--bundle", "--format=esm", f"--conditions={conditions}"]
    script = subprocess.check_output([TOOLS / "esbuild", "play.mjs", *flags], cwd=app, text=True)
    assert "node_modules/ws/" not in script
    assert ("client/dist/utf8.js" in script) == (conditions == "react-native")


@pytest.mark.parametrize(
    ("game", "number"), [("travel", signal.SIGKILL), ("highway", signal.SIGTERM)]
)
async def test_it_finishes_a_game_across_a_gateway_restart(
    start_stack, connect, example, game, number
):
    stack = start_stack(time_scale=60, commands_per_minute=100_000, messages_per_minute=100_000)
    node = await asyncio.create_subprocess_exec(
        *example(stack), game, stdout=asyncio.subprocess.PIPE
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


async def test_it_finishes_a_game_that_goes_back_to_an_older_store(start_stack, example, tmp_path):
    stack = start_stack(time_scale=60, commands_per_minute=100_000, messages_per_minute=100_000)
    node = await asyncio.create_subprocess_exec(*example(stack), stdout=asyncio.subprocess.PIPE)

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
