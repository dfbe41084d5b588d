"""A deployment of the release: its NATS server, and two replicas of each service."""

import contextlib
import secrets
import socket

from tests.released.installations import RELEASE, Process, get, scrape

SERVICES = ("gateway", "matchmaking", "engine", "clock", "bots")
_FIND_NATS = "from roundtrip.tools.stack.nats_server import *; print(find_nats_server(str))"


class Replica:
    """Keeps its ports when it is replaced."""

    def __init__(self, service, number, flags, folder, reserve_port):
        grpc_port, metrics_port = reserve_port(), reserve_port()
        self.service = service
        self.number = number
        self.grpc = f"127.0.0.1:{grpc_port}"
        self._metrics = f"http://127.0.0.1:{metrics_port}/metrics"
        self._flags = [*flags, f"--grpc-port={grpc_port}", f"--metrics-port={metrics_port}"]
        self._folder = folder
        self._process = None
        self.name = ""

    def start(self, installation):
        self.name = f"{self.service}-{self.number}-{installation.name}"
        log = self._folder / f"{self.name}.log"
        self._process = installation.start("serve", self.service, *self._flags, log=log)

    def wait_until_ready(self):
        self._process.wait_until(lambda: self.metric("roundtrip_ready"))

    def replace(self, installation):
        self.close()
        self.start(installation)
        self.wait_until_ready()

    def metric(self, name):
        samples = [each for family in scrape(self._metrics) for each in family.samples]
        return sum(each.value for each in samples if each.name == name)

    def close(self):
        if self._process:
            self._process.close()


class Deployment:
    def __init__(self, folder, *flags):
        self._folder = folder
        self._cleanup = contextlib.ExitStack()
        self._nats_port, self._monitor_port = self._reserve_port(), self._reserve_port()
        self._nats = None
        self._nats_server = RELEASE.run("-c", _FIND_NATS, program="python").strip()
        key = folder / "signing.key"
        key.write_text(secrets.token_urlsafe(48))
        nats = f"nats://127.0.0.1:{self._nats_port}"
        flags = [*flags, f"--nats={nats}", f"--signing-key-file={key}", "--port=0"]
        self.replicas = [
            Replica(service, number, flags, folder, self._reserve_port)
            for number in (1, 2)
            for service in SERVICES
        ]
        self.gateways = [each.grpc for each in self.replicas if each.service == "gateway"]

    def start(self):
        self._cleanup.callback(self._stop_nats)
        self._start_nats()
        for replica in self.replicas:
            replica.start(RELEASE)
            self._cleanup.callback(replica.close)
        for replica in self.replicas:
            replica.wait_until_ready()

    def restart_nats(self):
        self._stop_nats()
        self._start_nats()
        for replica in self.replicas:
            replica.wait_until_ready()

    def close(self):
        self._cleanup.close()

    def _start_nats(self):
        command = [self._nats_server, "--jetstream", "--store_dir", self._folder / "nats"]
        command += ["--addr=127.0.0.1", f"--port={self._nats_port}", f"-m={self._monitor_port}"]
        self._nats = Process(command, self._folder / "nats.log")
        health = f"http://127.0.0.1:{self._monitor_port}/healthz"
        self._nats.wait_until(lambda: get(health)[0] == 200)

    def _stop_nats(self):
        if self._nats:
            self._nats.close()

    def _reserve_port(self):
        # Linux lets a server listen on a port that is only bound, and gives it to nobody else.
        holder = self._cleanup.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]
