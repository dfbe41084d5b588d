import asyncio
import re
import sys
from pathlib import Path

from tests.client.scenarios.typescript_driver import bundle
from tests.services.connections import RawSocket
from tests.services.gameplay import table_of

from roundtrip.gateway.routes import SERVICES
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.socket_pb2 import SocketResponse

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/api.md").read_text(encoding="utf-8")
TYPESCRIPT_MANUAL = (ROOT / "docs/typescript.md").read_text(encoding="utf-8")


def printed_program():
    [printed] = re.findall(r"```js\n(.*?)```", TYPESCRIPT_MANUAL, re.DOTALL)
    return printed


def test_the_manual_names_every_call():
    calls = [method.name for service in SERVICES for method in service.methods]
    assert [name for name in calls if f"`{name}`" not in MANUAL] == []


async def test_the_manuals_python_client_plays_a_game_as_printed(fast_stack):
    [printed] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

    client = await asyncio.create_subprocess_exec(
        sys.executable, "-c", printed, fast_stack.grpc, stdout=asyncio.subprocess.PIPE
    )
    output = (await client.communicate())[0].decode()

    assert client.returncode == 0
    assert "Rank 1: seat" in output


async def test_the_manuals_typescript_client_plays_a_game_as_printed(fast_stack, tmp_path):
    example = ROOT / "examples/node/play.js"
    assert printed_program() == example.read_text(encoding="utf-8")
    assert len(printed_program().splitlines()) < 30
    # `ws` calls `require`, which a module lacks.
    require = "import { createRequire } from 'module'; const require = createRequire('/');"
    flags = ("--format=esm", f"--banner:js={require}")
    program = bundle(example, "node", tmp_path / "play.mjs", *flags)

    client = await asyncio.create_subprocess_exec(
        "node", program, fast_stack.web, stdout=asyncio.subprocess.PIPE
    )
    output = (await client.communicate())[0].decode()

    assert client.returncode == 0
    assert "Rank 1: seat" in output


async def test_an_update_needs_no_merging_which_some_protobuf_libraries_lack(stack, connect):
    client, _ = await table_of(connect, stack, 2)
    socket = await RawSocket.open(stack.web)
    socket.hello(client.token)
    update = await socket.next("update")
    socket.close()

    sent = [SocketResponse.FromString(frame).play for frame in socket.frames]
    assert update.own.seat == 1 and update.HasField("table")
    # A field that came twice would be written once, and so be shorter.
    assert [PlayResponse.FromString(each).ByteSize() for each in sent] == [*map(len, sent)]
