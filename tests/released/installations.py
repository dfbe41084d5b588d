"""The release and today's code, each run through its own `roundtrip` command."""

import contextlib
import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

TIMEOUT_S = 120


@dataclass(frozen=True)
class Installation:
    name: str
    root: Path
    variables: dict[str, str]

    def run(self, *arguments, program="roundtrip", **variables):
        """What the command prints. It must succeed."""
        ended = subprocess.run(
            self._command(program, arguments),
            env=self._environment(variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_S,
        )
        assert ended.returncode == 0, f"{self.name}: {ended.stdout[-2000:]}{ended.stderr}"
        return ended.stdout

    def start(self, *arguments, log):
        return Process(self._command("roundtrip", arguments), log, self._environment({}))

    @contextlib.contextmanager
    def up(self, data, *flags):
        """Runs `roundtrip up` for a block, and gives its run.json."""
        log = data.with_name(f"{data.name}-{self.name}.log")
        with contextlib.closing(
            self.start("up", "--data", data, "--port=0", *flags, log=log)
        ) as up:
            up.wait_until((data / "run.json").exists)
            yield json.loads((data / "run.json").read_text())

    def _command(self, program, arguments):
        return [self.root / ".venv/bin" / program, *arguments]

    def _environment(self, variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("ROUNDTRIP_")}
        return inherited | {"LC_ALL": "C.UTF-8"} | self.variables | variables


# The release has a cache of its own, so that it never takes the nats-server that today's fetched.
RELEASE = Installation(
    "release", Path(sys.prefix).parent, {"XDG_CACHE_HOME": str(Path(sys.prefix).parent / "cache")}
)
TODAY = Installation("today", Path(__file__).parents[2], {})


class Process:
    def __init__(self, command, log, environment=None):
        self.log = log
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    def wait_until(self, is_ready):
        deadline = time.monotonic() + TIMEOUT_S
        while not is_ready():
            is_starting = self._process.poll() is None and time.monotonic() < deadline
            assert is_starting, f"Not ready. {self.log} ends:\n{self.log.read_text()[-2000:]}"
            time.sleep(0.1)

    def close(self):
        self._process.terminate()
        try:
            self._process.wait(TIMEOUT_S)
        finally:
            self._process.kill()


def get(url):
    """The status, media type and body. The status is 0 if nothing answers."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(url, timeout=10)
    except urllib.error.HTTPError as error:
        response = error
    except OSError:
        return 0, "", b""
    with response:
        return response.status, response.headers.get_content_type(), response.read()


def scrape(url):
    return list(text_string_to_metric_families(get(url)[2].decode()))
