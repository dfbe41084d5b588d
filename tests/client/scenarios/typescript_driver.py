"""Has a Node process do a scenario's actions with the TypeScript client."""

import asyncio
import contextlib
import itertools
import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
WEB = HERE.parents[2] / "services/web"
ENVIRONMENT = os.environ | {"NODE_PATH": str(WEB / "node_modules")}


def bundle(program, platform, target, *flags):
    """Joins a program with the client's source, from its entry point for that platform."""
    entry = WEB / f"client/src/{platform}.ts"
    command = [WEB / "node_modules/.bin/esbuild", program, "--bundle", f"--outfile={target}"]
    command += [f"--alias:@roundtrip/client={entry}", "--log-level=warning", *flags]
    # Like Metro, React Native's bundle runs every module that is imported.
    command.append("--platform=node" if platform == "node" else "--ignore-annotations")
    subprocess.run(command, env=ENVIRONMENT, check=True)
    return target


class TypeScriptDriver:
    def __init__(self, process):
        self._process = process
        self._ids = itertools.count(1)
        self._outcomes = {}

    @classmethod
    @contextlib.asynccontextmanager
    async def start(cls, bundled, platform):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "limit": 2**20}
        process = await asyncio.create_subprocess_exec(
            "node", HERE / "host.cjs", bundled, platform, env=ENVIRONMENT, **pipes
        )
        driver = cls(process)
        reading = asyncio.create_task(driver._read())
        try:
            yield driver
            process.stdin.close()
            # A client that is closed leaves no timer or socket to keep Node running.
            assert await process.wait() == 0
        finally:
            reading.cancel()
            if process.returncode is None:
                process.kill()
                await process.wait()

    async def do(self, action, argument, provide_token):
        self._provide_token = provide_token
        assert self._process.returncode is None, "Node has exited"
        number = next(self._ids)
        outcome = self._outcomes[number] = asyncio.get_running_loop().create_future()
        self._write({"id": number, "action": action, "argument": argument})
        return await outcome

    def _write(self, message):
        self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def _read(self):
        async for line in self._process.stdout:
            message = json.loads(line)
            if message.get("wantsToken"):
                self._write({"token": await self._provide_token()})
            else:
                self._outcomes.pop(message.pop("id")).set_result(message)
        for outcome in self._outcomes.values():
            outcome.set_exception(AssertionError("Node has exited"))
