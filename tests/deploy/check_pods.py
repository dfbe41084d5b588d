"""Every pod of an overlay is started with the command, variables and files that it would get."""

import contextlib
import json
from functools import partial

import grpc
import nats
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from tests.deploy.installation import SITE
from tests.deploy.loopback import OWN_ADMIN, Loopback, entrypoint_of, fetch

from roundtrip.mesh.membership import ADMIN, GATEWAY, SERVICES
from roundtrip.runtime.settings import Settings

# The last value of a flag counts, so these shrink the Job's own command.
BRIEFLY = ["--rooms=12", "--rate=2", "--ramp=0", "--warmup=0", "--seconds=3", "--bots=1", "--json"]


class Cluster(Loopback):
    def __init__(self, folder, manifests):
        super().__init__(folder)
        self.pods = {
            f"{each.name}-{number}": each
            for each in manifests.workloads.values()
            for number in range(manifests.fewest_replicas(each))
        }
        for name, service in manifests.named("Service").items():
            is_headless = service["spec"].get("clusterIP") == "None"
            for port in (each["port"] for each in service["spec"]["ports"]):
                workload, target = manifests.behind(name, port)
                for pod in self.pods_of(workload.name):
                    host = f"{pod}.{workload.spec['serviceName']}" if is_headless else name
                    self.aliases[f"{host}:{port}"] = f"{self.address(pod)}:{target}"

    def pods_of(self, *names):
        return [pod for pod, workload in self.pods.items() if workload.name in names]

    def start_pod(self, pod, *more):
        workload = self.pods[pod]
        container = workload.container
        entrypoint = container.get("command") or entrypoint_of(container["image"])
        command = [*entrypoint, *container.get("args", ()), *more]
        environment = workload.environment(pod, self.address(pod))
        self.start(
            pod, command, environment, workload.mounts(), refuses_root=workload.name == "postgres"
        )

    def start_ready(self, *names):
        """All at once, as an apply starts them."""
        pods = self.pods_of(*names)
        for pod in pods:
            self.start_pod(pod)
        for pod in pods:
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                if probe in self.pods[pod].container:
                    self.wait_until(pod, partial(self.passes, pod, probe))

    def output_of(self, pod, *command, **options):
        done = self.execute(pod, *command, **options)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    def url(self, pod, port, path):
        return f"http://{self.address(pod)}:{self.pods[pod].port(port)}{path}"

    def passes(self, pod, probe):
        probe = self.pods[pod].container[probe]
        if asked := probe.get("exec"):
            return self.execute(pod, *asked["command"]).returncode == 0
        if asked := probe.get("httpGet"):
            return fetch(self.url(pod, asked["port"], asked["path"])) is not None
        target = f"{self.address(pod)}:{probe['grpc']['port']}"
        request = health_pb2.HealthCheckRequest(service=probe["grpc"].get("service", ""))
        with grpc.insecure_channel(target) as channel, contextlib.suppress(grpc.RpcError):
            response = health_pb2_grpc.HealthStub(channel).Check(request, timeout=5)
            return response.status == response.SERVING
        return False


@pytest.fixture(scope="module")
def cluster(manifests, tmp_path_factory):
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("pods"), manifests)) as cluster:
        cluster.start_ready("nats", "postgres", *SERVICES, ADMIN)
        yield cluster


@pytest.mark.parametrize("flags", [[], ["--transport=grpc"]], ids=["ws", "grpc"])
def test_the_load_job_plays_moves_over_calls_that_the_policies_allow(
    cluster, manifests, monkeypatch, flags
):
    if flags:  # A further --target would be added to the Job's, and not replace it.
        monkeypatch.setitem(cluster.aliases, "gateway:8080", cluster.aliases["gateway:8051"])
    cluster.start_pod("load-0", *BRIEFLY, *flags)
    assert cluster.moves_of_load_test("load-0") > 0

    calls = {(cluster.pods[a], cluster.pods[b], port) for a, b, port in cluster.calls()}
    pairs = {(caller.name, receiver.name) for caller, receiver, _ in calls}
    assert pairs >= {("nats", "nats"), (GATEWAY, "matchmaking"), ("matchmaking", "engine")}
    assert pairs >= {(ADMIN, "nats"), (ADMIN, "postgres")}
    for caller, receiver, port in calls:
        assert manifests.lets_through(caller, receiver, port), (caller.name, receiver.name, port)


def test_an_operator_lists_the_rooms_from_within_an_engines_pod(cluster):
    cluster.start_pod("load-0", *BRIEFLY, "--seconds=1", "--idle")
    cluster.finish("load-0")
    assert b"travel" in cluster.output_of("engine-0", "roundtrip", "rooms", "list")


def test_an_operator_gets_a_link_to_the_console_from_within_an_admin_pod(cluster):
    link = cluster.output_of("admin-0", "roundtrip", "admin", "sign-in", OWN_ADMIN).decode()
    forwarded = f"127.0.0.1:{cluster.pods['admin-0'].port('admin')}"
    assert link.startswith(f"http://{forwarded}/")
    assert "<html" in fetch(cluster.url("admin-0", "admin", "/"), Host=forwarded)


def test_the_database_wants_its_password_and_gives_it_no_superuser(cluster):
    def ask(user, password):
        address = f"postgresql://{user}:{password}@postgres:5432/roundtrip"
        return cluster.execute("admin-0", "psql", "-XAtw", address, "-c", "SHOW is_superuser")

    password = cluster.pods["admin-0"].environment()["ROUNDTRIP_ADMIN_DATABASE_PASSWORD"]
    assert ask("roundtrip", password).stdout == b"off\n"
    assert b"password authentication failed" in ask("roundtrip", "roundtrip").stderr
    assert b"no pg_hba.conf entry" in ask("postgres", password).stderr


def test_the_page_names_the_host_and_every_replica_has_metrics(cluster):
    for pod in cluster.pods_of(GATEWAY):
        assert f"https://{SITE['HOST']}" in fetch(cluster.url(pod, "web", "/"))
    for pod in cluster.pods_of(*SERVICES, ADMIN):
        assert "\nroundtrip_ready " in fetch(cluster.url(pod, "metrics", "/metrics"))


def test_a_gateway_may_open_as_many_connections_as_it_admits(cluster):
    soft, hard = psutil.Process(cluster.processes["gateway-0"].pid).rlimit(psutil.RLIMIT_NOFILE)
    assert soft == hard or soft > Settings.model_fields["max_connections"].default


def test_every_nats_node_keeps_every_stream_on_its_volume_and_syncs_each_write(cluster):
    for pod in cluster.pods_of("nats"):
        state = json.loads(fetch(cluster.url(pod, "monitor", "/jsz?streams=1&config=1")))
        assert state["config"]["sync_always"]
        limit_gb = int(cluster.pods[pod].environment()["MAX_FILE_STORE"].removesuffix("Gi"))
        assert state["config"]["max_storage"] == limit_gb * 2**30
        assert f"/{pod}/data" in state["config"]["store_dir"]
        (account,) = state["account_details"]
        assert {each["config"]["num_replicas"] for each in account["stream_detail"]} == {3}


def test_the_exporter_beside_a_nats_node_reports_on_it(cluster, monkeypatch):
    exporter = cluster.pods["nats-0"].sidecar
    monkeypatch.setitem(cluster.aliases, "127.0.0.1:8222", f"{cluster.address('nats-0')}:8222")
    command = exporter.container["command"] + exporter.container["args"]
    cluster.start("exporter", command, exporter.environment(), exporter.mounts())
    try:
        url = f"http://{cluster.address('exporter')}:{exporter.port('metrics')}/metrics"
        cluster.wait_until("exporter", lambda: "\nnats_healthy 1\n" in (fetch(url) or ""))
    finally:
        cluster.processes["exporter"].terminate()
        cluster.finish("exporter")
        del cluster.processes["exporter"]


async def test_nats_refuses_a_client_without_the_password(cluster):
    url = f"nats://{cluster.aliases['nats-0.nats:4222']}"
    with pytest.raises(nats.errors.Error, match="Authorization Violation"):
        await nats.connect(url, allow_reconnect=False)


def test_every_service_stops_within_its_grace_period(cluster):
    """Last, since it leaves only NATS and PostgreSQL running."""
    for pod in cluster.pods_of(*SERVICES, ADMIN):
        cluster.processes[pod].terminate()
        cluster.finish(pod, cluster.pods[pod].pod["terminationGracePeriodSeconds"])
