"""The same scenarios for every client: Python's, and TypeScript's on two platforms."""

import contextlib

import pytest
import yaml
from tests.client.scenarios.python_driver import PythonDriver
from tests.client.scenarios.relay import Relay
from tests.client.scenarios.runner import Runner
from tests.client.scenarios.typescript_driver import HERE, TypeScriptDriver, bundle
from tests.services.test_identity import APP_KEY, ISSUER, write_key_set

from roundtrip.client import Client
from roundtrip.tools.stack.network import Ports

SHARED, TYPESCRIPT = (
    yaml.safe_load((HERE / name).read_text("utf-8")) for name in ("shared.yaml", "typescript.yaml")
)
BARE = [name for name in SHARED if "chat" in name or "answer is lost" in name or "app's" in name]
"""Text, random ids and timers: all that differs where there are only React Native's globals."""
CASES = [
    *(("python", name) for name in SHARED),
    *(("node", name) for name in SHARED | TYPESCRIPT),
    *(("react-native", name) for name in BARE),
]


@pytest.fixture(scope="module")
def issuer_stack(stack_factory, tmp_path_factory):
    keys = write_key_set(tmp_path_factory.mktemp("issuer") / "jwks.json", APP_KEY)
    with stack_factory(issuer=ISSUER, issuer_keys_file=keys) as stack:
        yield stack


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    return {
        platform: bundle(HERE / "driver.js", platform, folder / f"{platform}.cjs")
        for platform in ("node", "react-native")
    }


@pytest.mark.parametrize(("platform", "name"), CASES)
async def test_scenario(issuer_stack, bundles, platform, name):
    async with contextlib.AsyncExitStack() as running:
        relay, ports = Relay(), running.enter_context(contextlib.closing(Ports()))
        gateways = {"dead": f"http://127.0.0.1:{ports.take()}"}
        for each in ("first", "second"):
            gateways[each] = await running.enter_async_context(relay.serve(each, issuer_stack.web))
        witness = Client(issuer_stack.web)
        running.push_async_callback(witness.close)
        if platform == "python":
            driver = PythonDriver()
        else:
            node = TypeScriptDriver.start(bundles[platform], platform)
            driver = await running.enter_async_context(node)

        await Runner(driver, relay, gateways, witness).run((SHARED | TYPESCRIPT)[name])
