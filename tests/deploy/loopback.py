"""Runs containers' commands as plain processes, each on a loopback address of its own.

So each keeps the ports that it was given. Only what a container runtime would supply is changed
in its command, variables and files: the address for "everywhere", host names, and mount paths.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import psutil
import pytest
from tests.deploy.installation import ROOT

from roundtrip.bus.versions import SHIPPED
from roundtrip.tools.stack.nats_server import find_nats_server

_PATIENCE_S = 90
_AS_CONTAINERD_LIMITS_IT = ["sh", "-c", 'ulimit -S -n 1024 && exec "$@"', "sh"]


def entrypoint_of(image):
    if "/nats:" in image:
        return [str(find_nats_server(print, SHIPPED))]
    return re.search(r'(?m)^ENTRYPOINT \["(.*)"\]$', (ROOT / "Dockerfile").read_text()).groups()


def fetch(url):
    """A page's text, or None if it is not served."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with contextlib.suppress(OSError), opener.open(url, timeout=5) as response:
        return response.read().decode()
    return None


class Loopback:
    def __init__(self, folder):
        self.processes = {}
        self.aliases = {}
        """From a HOST:PORT to the ADDRESS:PORT that it stands for."""
        self._folder = folder
        self._addresses = {}

    def address(self, name):
        # The process id keeps two runs on one machine apart.
        network = f"127.{1 + os.getpid() // 256 % 250}.{os.getpid() % 256}"
        return self._addresses.setdefault(name, f"{network}.{len(self._addresses) + 1}")

    def start(self, name, command, environment, mounts):
        """`mounts` gives, by path, a file's text or a folder's files."""
        root, address = self._folder / name, self.address(name)

        def relocate(text):
            for path in mounts:
                text = re.sub(rf"(?<![\w/]){re.escape(path)}\b", f"{root}{path}", text)
            text = re.sub(r"[\w.-]+:\d+\b", lambda it: self.aliases.get(it[0], it[0]), text)
            return re.sub(r"\b0\.0\.0\.0\b", address, text)

        for path, content in mounts.items():
            _lay_out(root / path.lstrip("/"), content, relocate)
        _lay_out(root / "bin/hostname", f"#!/bin/sh\necho {address}\n", str)
        (root / "bin/hostname").chmod(0o755)
        search = f"{root}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
        with (root / "log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*_AS_CONTAINERD_LIMITS_IT, *map(relocate, command)],
                env={"PATH": search} | {key: relocate(text) for key, text in environment.items()},
                cwd=root,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def log(self, name):
        return (self._folder / name / "log").read_text()

    def wait_until(self, name, condition):
        deadline = time.monotonic() + _PATIENCE_S
        while not condition():
            if self.processes[name].poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{name} did not come up:\n{self.log(name)[-3000:]}")
            time.sleep(0.2)

    def finish(self, name, within_s=_PATIENCE_S):
        """The log of a process, which must end well."""
        assert self.processes[name].wait(within_s) == 0, self.log(name)[-3000:]
        return self.log(name)

    def moves_of_load_test(self, name):
        (line,) = [line for line in self.finish(name).splitlines() if line.startswith("{")]
        return json.loads(line)["moves"]

    def calls(self):
        """Each open connection, as its caller's name, its receiver's and the port."""
        names = {address: name for name, address in self._addresses.items()}
        return {
            (name, names[address], each.raddr.port)
            for name, process in self.processes.items()
            if process.poll() is None
            for each in psutil.Process(process.pid).net_connections()
            if each.raddr and (address := each.raddr.ip.removeprefix("::ffff:")) in names
        }

    def close(self):
        for process in self.processes.values():
            process.kill()
            process.wait()


def _lay_out(path, content, relocate):
    if isinstance(content, str):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(relocate(content))
        return
    path.mkdir(parents=True, exist_ok=True)
    for name, text in content.items():
        (path / name).write_text(relocate(text))
