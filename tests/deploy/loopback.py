"""Runs containers' commands as plain processes, each on a loopback address of its own.

So each keeps the ports that it was given. Only what a container runtime would supply is changed
in its command, variables and files: the address for "everywhere", host names, and mount paths.
"""

import contextlib
import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil
import pytest
from tests.deploy.installation import ROOT
from tests.fixtures.postgres import find_programs

from roundtrip.bus.versions import SHIPPED
from roundtrip.tools.stack.nats_server import find_nats_server

OWN_ADMIN = "--server=0.0.0.0:8051"
"""For `roundtrip admin` within a container, whose 127.0.0.1 would be its own."""
_PATIENCE_S = 90
_AS_CONTAINERD_LIMITS_IT = ["sh", "-c", 'ulimit -S -n 1024 && exec "$@"', "sh"]


def entrypoint_of(image):
    if "/nats:" in image:
        return [str(find_nats_server(print, SHIPPED))]
    return re.search(r'(?m)^ENTRYPOINT \["(.*)"\]$', (ROOT / "Dockerfile").read_text()).groups()


def fetch(url, **headers):
    """A page's text, or None if it is not served."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(url, headers=headers)
    with contextlib.suppress(OSError), opener.open(request, timeout=5) as response:
        return response.read().decode()
    return None


class Loopback:
    def __init__(self, folder):
        self.processes = {}
        self.aliases = {}
        """From a HOST:PORT to the ADDRESS:PORT that it stands for."""
        self._folder = folder
        self._addresses = {}
        self._roots = {}
        self._contexts = {}

    def address(self, name):
        # The process id keeps two runs on one machine apart.
        network = f"127.{1 + os.getpid() // 256 % 250}.{os.getpid() % 256}"
        return self._addresses.setdefault(name, f"{network}.{len(self._addresses) + 1}")

    def start(self, name, command, environment, mounts, *, refuses_root=False):
        """`mounts` gives, by path, a file's text or a folder's files.

        One that refuses to run as root, as PostgreSQL does, runs as `nobody` under root.
        """
        if refuses_root and name not in self._roots:
            # Only its owner can enter the test's own folder.
            self._roots[name] = Path(tempfile.mkdtemp(prefix="roundtrip-"))
        root, address = self._roots.get(name, self._folder / name), self.address(name)
        user = pwd.getpwnam("nobody").pw_uid if refuses_root and os.geteuid() == 0 else None

        def relocate(text):
            for path in mounts:
                text = re.sub(rf"(?<![\w/]){re.escape(path)}\b", f"{root}{path}", text)
            text = re.sub(r"[\w.-]+:\d+\b", lambda it: self.aliases.get(it[0], it[0]), text)
            return re.sub(r"\b0\.0\.0\.0\b", address, text)

        for path, content in mounts.items():
            _lay_out(root / path.lstrip("/"), content, relocate)
        _lay_out(root / "bin/hostname", f"#!/bin/sh\necho {address}\n", str)
        (root / "bin/hostname").chmod(0o755)
        for path in [root, *root.rglob("*")] if user else ():
            os.chown(path, user, user)
        search = f"{root}/bin:{Path(sys.executable).parent}:{find_programs()}:{os.environ['PATH']}"
        variables = {"PATH": search} | {key: relocate(text) for key, text in environment.items()}
        self._contexts[name] = variables, relocate
        with (root / "log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*_AS_CONTAINERD_LIMITS_IT, *map(relocate, command)],
                env=variables,
                cwd=root,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=user,
                group=user,
            )

    def log(self, name):
        return (self._roots.get(name, self._folder / name) / "log").read_text()

    def execute(self, name, *command, **options):
        """Runs a command as if within a container, and returns it once it has ended."""
        environment, relocate = self._contexts[name]
        command = list(map(relocate, command))
        return subprocess.run(
            command, env=environment, capture_output=True, timeout=_PATIENCE_S, **options
        )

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
        for name, process in self.processes.items():
            # PostgreSQL must end its children itself.
            process.send_signal(signal.SIGQUIT if name in self._roots else signal.SIGKILL)
            process.wait()
        for root in self._roots.values():
            shutil.rmtree(root)


def _lay_out(path, content, relocate):
    if isinstance(content, str):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(relocate(content))
        return
    path.mkdir(parents=True, exist_ok=True)
    for name, text in content.items():
        (path / name).write_text(relocate(text))
