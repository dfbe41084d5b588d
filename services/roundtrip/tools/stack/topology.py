"""Which processes make up a stack, and how each is started."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from pydantic import SecretStr

from roundtrip.bus import versions
from roundtrip.mesh.membership import ADMIN, GATEWAY
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.process import host_port
from roundtrip.runtime.settings import Settings
from roundtrip.tools.stack.data_dir import DataDir
from roundtrip.tools.stack.nats_server import find_nats_server, version_of
from roundtrip.tools.stack.network import LOOPBACK, Ports, lan_address
from roundtrip.tools.stack.settings import StackSettings

NATS = "nats"
_PREFIX = "ROUNDTRIP_"
_NATS_GC = {"GOGC": "50"}
"""Most of its heap is write buffers, which cost Go's collector little to scan."""
_LEAST_STORE_BYTES = 2**30
"""NATS counts a stream's own limit, such as chat's, as if it were used."""

Via = Callable[[str, str, str], str | None]
"""Given a process's name, and a NATS node's name and address: the address by which the one reaches
the other, such as a proxy's. None if it is not to use that node."""


@dataclass(frozen=True)
class Role:
    """One process's part in the stack, which it keeps when it is restarted."""

    service: str
    name: str
    command: Sequence[str]
    address: str
    """Of a service's gRPC, or of NATS for its clients."""
    metrics: str
    web: str = ""
    console: str = ""
    environment: dict[str, str] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Endpoints:
    web: str
    grpc: str


class Topology:
    def __init__(
        self,
        settings: StackSettings,
        services: Sequence[str],
        data_dir: DataDir,
        ports: Ports,
        report: Callable[[str], None],
        via: Via | None = None,
        python: str = sys.executable,
    ) -> None:
        self._settings = settings
        self._data_dir = data_dir
        self._ports = ports
        self._via = via
        self._python = python
        self._gateway_host = "0.0.0.0" if settings.lan else settings.host
        self._scheme = "https" if settings.tls_cert_file else "http"
        self.lan: Endpoints | None = None
        # These come first, so that a port in use is reported before anything is fetched.
        self._first_gateway = self._take_asked_ports() if GATEWAY in services else {}
        self._first_console_port = self._take_console_port() if ADMIN in services else 0
        self.roles = self._nats_roles(report) if settings.runs_nats else []
        self.nats_url = (
            ",".join(f"nats://{role.address}" for role in self.roles)
            or settings.nats.get_secret_value()
        )
        shared = self._shared_settings()
        for service in services:
            self.roles += [self._role(service, each, shared) for each in range(settings.replicas)]

    def _take_asked_ports(self) -> dict[str, int]:
        settings, take = self._settings, self._ports.take
        all_free = settings.web_port == 0 and "grpc_port" not in settings.model_fields_set
        ports = {
            "web_port": take(self._gateway_host, settings.web_port, "--port"),
            "grpc_port": take(
                self._gateway_host, 0 if all_free else settings.grpc_port, "--grpc-port"
            ),
            "metrics_port": take(settings.metrics_host, settings.metrics_port, "--metrics-port"),
        }
        if settings.lan:
            host = lan_address()
            self.lan = Endpoints(
                f"{self._scheme}://{host}:{ports['web_port']}", f"{host}:{ports['grpc_port']}"
            )
        return ports

    def _take_console_port(self) -> int:
        """A free one by default, since stacks with different --port run side by side."""
        is_asked = "admin_port" in self._settings.model_fields_set
        return self._ports.take(
            LOOPBACK, self._settings.admin_port if is_asked else 0, "--admin-port"
        )

    def _nats_roles(self, report: Callable[[str], None]) -> list[Role]:
        settings = self._settings
        needed = max(
            versions.OLDEST,
            versions.OLDEST_THAT_SYNCS if settings.sync_writes else (0, 0),
            versions.OLDEST_THAT_REPLICATES if settings.nats_nodes > 1 else (0, 0),
        )
        program = (settings.nats_server or find_nats_server(report, needed)).absolute()
        if (version := version_of(program)) < needed:
            raise CannotRun(
                f"{program} is version {versions.dotted(version)}, and these settings need "
                f"{versions.dotted(needed)} or later: name a newer one with --nats-server."
            )
        nodes = range(settings.nats_nodes)
        routes = [f"{LOOPBACK}:{self._ports.take()}" for _ in nodes if len(nodes) > 1]
        return [self._nats_role(program, node, routes) for node in nodes]

    def _nats_role(self, program: Path, node: int, routes: list[str]) -> Role:
        name = f"{NATS}-{node + 1}"
        address, monitor = (f"{LOOPBACK}:{self._ports.take()}" for _ in range(2))
        store = {
            "store_dir": str(self._data_dir.nats_store(node + 1, self._settings.nats_nodes)),
            # Unset, it is a share of the free space, which a store outgrows on a half-empty disk.
            "max_file_store": max(shutil.disk_usage(self._data_dir.path).total, _LEAST_STORE_BYTES),
        }
        if self._settings.sync_writes:
            store["sync_interval"] = "always"
        config: dict[str, object] = {
            "server_name": name,
            "listen": address,
            "http": monitor,
            "jetstream": store,
        }
        if routes:
            others = {f"{NATS}-{at + 1}": route for at, route in enumerate(routes) if at != node}
            cluster: dict[str, object] = {
                "name": "roundtrip",
                "listen": routes[node],
                "routes": self._urls(name, others),
            }
            if self._via:
                # Nodes tell each other and their clients where the rest are, which would bypass
                # it. So clients are told nothing, and nodes a port on which nobody listens.
                cluster |= {"no_advertise": True, "advertise": f"{LOOPBACK}:{self._ports.take()}"}
            config["cluster"] = cluster
        path = self._data_dir.path / f"{name}.conf"
        path.write_text(json.dumps(config, indent=2, ensure_ascii=False), encoding="utf-8")
        command, metrics = [str(program), "-c", str(path)], f"http://{monitor}/varz"
        return Role(NATS, name, command, address, metrics, environment=_NATS_GC | os.environ)

    def _urls(self, source: str, nodes: dict[str, str]) -> list[str]:
        via = self._via
        addresses = (via(source, *node) for node in nodes.items()) if via else nodes.values()
        return [f"nats://{address}" for address in addresses if address]

    def _shared_settings(self) -> dict[str, object]:
        settings = self._settings
        shared: dict[str, object] = {"store_replicas": settings.nats_nodes}
        if settings.runs_nats:
            shared["store_folder"] = self._data_dir.path
        if self.lan:
            shared["public_url"] = self.lan.web
        for name in settings.model_fields_set & Settings.model_fields.keys():
            shared[name] = getattr(settings, name)
        shared["signing_key_file"] = settings.signing_key_file or self._data_dir.signing_key_file()
        return shared | {"nats": self.nats_url}

    def _role(self, service: str, replica: int, shared: dict[str, object]) -> Role:
        host = self._gateway_host if service == GATEWAY else LOOPBACK
        metrics_host = self._settings.metrics_host
        if service == GATEWAY and replica == 0:
            ports = self._first_gateway
        else:
            ports = {
                "web_port": self._ports.take(host) if service == GATEWAY else 0,
                "grpc_port": self._ports.take(host),
                "metrics_port": self._ports.take(metrics_host),
            }
        values = shared | ports | {"host": host, "advertise_host": _local_host(host)}
        name, console = f"{service}-{replica + 1}", ""
        if service == ADMIN:
            values |= self._admin_settings(replica)
            console = f"http://{LOOPBACK}:{values['admin_port']}"
        if nodes := {role.name: role.address for role in self.roles if role.service == NATS}:
            values["nats"] = ",".join(self._urls(name, nodes))
        inherited = {key: text for key, text in os.environ.items() if not key.startswith(_PREFIX)}
        own = {
            _PREFIX + key.upper(): _text(each) for key, each in values.items() if each is not None
        }
        web = f"{self._scheme}://{host_port(_local_host(host), ports['web_port'])}"
        return Role(
            service=service,
            name=name,
            # -P: a folder called `roundtrip` in the current one is not this package.
            command=[self._python, "-P", "-m", "roundtrip", "serve", service],
            address=host_port(_local_host(host), ports["grpc_port"]),
            metrics=f"http://{host_port(_local_host(metrics_host), ports['metrics_port'])}/metrics",
            web=web if ports["web_port"] else "",
            console=console,
            environment=inherited | own,
        )

    def _admin_settings(self, replica: int) -> dict[str, object]:
        settings, file = self._settings, self._data_dir.admin_database
        if not (database := settings.admin_database.get_secret_value()):
            if not file.exists():
                file.touch(mode=0o600)  # It will hold chat.
            database = f"sqlite:///{quote(str(file))}"
        return {
            "admin_port": self._ports.take() if replica else self._first_console_port,
            "admin_database": database,
            "admin_key_file": settings.admin_key_file or self._data_dir.admin_key_file(),
        }


def _local_host(host: str) -> str:
    """Where this machine reaches what listens on `host`."""
    return LOOPBACK if host == "0.0.0.0" else "::1" if host == "::" else host


def _text(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, list | tuple):
        return json.dumps([_text(each) for each in value])
    return str(value)
