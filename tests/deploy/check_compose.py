"""The Compose file, held against the code and run without a container engine."""

import contextlib
import json
from functools import partial
from pathlib import Path

import pytest
import yaml
from tests.deploy.installation import SITE, Installation
from tests.deploy.loopback import OWN_ADMIN, Loopback, entrypoint_of, fetch

from roundtrip.mesh.membership import ADMIN, GATEWAY, SERVICES
from roundtrip.runtime.settings import Settings


@pytest.fixture(scope="module")
def compose(installation):
    return installation.compose()


def mounts_of(compose, name):
    """By path, a file's text or a folder's files. Raises if a source is missing."""

    def read(path):
        if path.is_dir():
            files = (each for each in path.rglob("*") if each.is_file())
            return {str(each.relative_to(path)): each.read_text() for each in files}
        return path.read_text()

    service = compose["services"][name]
    return (
        {
            each["target"]: read(Path(each["source"])) if each["type"] == "bind" else {}
            for each in service.get("volumes", [])
        }
        | {
            each["target"]: read(Path(compose["secrets"][each["source"]]["file"]))
            for each in service.get("secrets", [])
        }
        | {each.partition(":")[0]: {} for each in service.get("tmpfs", [])}
    )


def test_each_service_runs_the_one_image_with_settings_that_exist(compose):
    variables = {f"ROUNDTRIP_{name.upper()}" for name in Settings.model_fields}
    for name in (*SERVICES, ADMIN):
        service = compose["services"][name]
        assert (service["image"], service["command"]) == (SITE["IMAGE"], ["serve", name])
        assert service["environment"].keys() <= variables
    public_url = compose["services"][GATEWAY]["environment"]["ROUNDTRIP_PUBLIC_URL"]
    assert public_url == f"https://{SITE['HOST']}"


@pytest.mark.parametrize("name", ["nats", "postgres"])
def test_compose_runs_the_servers_that_kubernetes_runs(compose, manifests, name):
    assert compose["services"][name]["image"] == manifests.workloads[name].container["image"]


def test_only_admin_shares_a_network_with_the_database_and_nothing_waits_for_either(compose):
    services = compose["services"]
    [network] = services["postgres"]["networks"]
    assert compose["networks"][network]["internal"]
    assert {name for name in services if network in services[name]["networks"]} == {
        ADMIN,
        "postgres",
    }
    for name in services.keys() - {ADMIN}:
        assert not {ADMIN, "postgres"} & services[name].get("depends_on", {}).keys()


def test_only_the_gateway_is_published_beyond_the_host(compose):
    published = {
        (name, port["published"]): str(port["target"])
        for name, service in compose["services"].items()
        for port in service.get("ports", [])
        if port.get("host_ip") != "127.0.0.1"
    }
    settings = compose["services"][GATEWAY]["environment"]
    assert published == {
        (GATEWAY, "443"): settings["ROUNDTRIP_WEB_PORT"],
        (GATEWAY, "8051"): settings["ROUNDTRIP_GRPC_PORT"],
    }


def test_prometheus_finds_its_rules_and_every_service(compose):
    mounts = mounts_of(compose, "prometheus")
    config = yaml.safe_load(mounts["/etc/prometheus/prometheus.yml"])
    assert {str(Path("/etc/prometheus", each)) for each in config["rule_files"]} <= mounts.keys()
    scraped = {
        (name, str(found["port"]))
        for job in config["scrape_configs"]
        for found in job.get("dns_sd_configs", [])
        for name in found["names"]
    }
    assert scraped == {
        (name, compose["services"][name]["environment"]["ROUNDTRIP_METRICS_PORT"])
        for name in (*SERVICES, ADMIN)
    } | {("nats-exporter", "9100")}


def test_grafana_finds_prometheus_and_the_dashboard(compose):
    mounts = mounts_of(compose, "grafana")
    provided = {}
    for text in mounts["/etc/grafana/provisioning"].values():
        provided |= yaml.safe_load(text)
    (source,), (provider,) = provided["datasources"], provided["providers"]
    (port,) = compose["services"]["prometheus"]["ports"]
    assert source["url"] == f"http://prometheus:{port['target']}"
    assert any(name.endswith(".json") for name in mounts[provider["options"]["path"]])


def test_the_services_become_healthy_and_play_moves_over_tls(tmp_path):
    with contextlib.closing(Loopback(tmp_path)) as loopback:
        gateway, nats = loopback.address(GATEWAY), loopback.address("nats")
        installation = Installation(tmp_path / "installation")
        installation.make_secrets().check_returncode()
        installation.bring_certificate(f"IP:{gateway}")
        compose = installation.compose()
        services = compose["services"]
        loopback.aliases["nats:4222"] = f"{nats}:4222"
        loopback.aliases["postgres:5432"] = f"{loopback.address('postgres')}:5432"

        def is_healthy(name):
            _, *command = services[name]["healthcheck"]["test"]
            command = [each.replace("127.0.0.1", loopback.address(name)) for each in command]
            if command[0] == "wget":  # The image has it, and this machine may not.
                return fetch(command[-1]) is not None
            return loopback.execute(name, *command).returncode == 0

        for names in (["nats", "postgres"], [*SERVICES, ADMIN]):
            for name in names:
                service = services[name]
                entrypoint = service.get("entrypoint") or entrypoint_of(service["image"])
                command = [*entrypoint, *service["command"]]
                mounts = mounts_of(compose, name)
                loopback.start(
                    name, command, service["environment"], mounts, refuses_root=name == "postgres"
                )
            for name in names:
                loopback.wait_until(name, partial(is_healthy, name))

        assert json.loads(fetch(f"http://{nats}:8222/jsz"))["config"]["sync_always"]
        loopback.aliases["nats:8222"] = f"{nats}:8222"
        command = services["nats-exporter"]["entrypoint"] + services["nats-exporter"]["command"]
        loopback.start("exporter", command, {}, mounts_of(compose, "nats-exporter"))
        url = f"http://{loopback.address('exporter')}:9100/metrics"
        limit = f"\nnats_store_limit_bytes {16 * 2**30}\n"
        loopback.wait_until("exporter", lambda: limit in (fetch(url) or ""))

        trust = f"--ca-file={installation.secrets}/tls.crt"
        for transport, port in (("ws", 8080), ("grpc", 8051)):
            load = f"roundtrip load --rooms=2 --rate=5 --warmup=0 --seconds=2 --json {trust}"
            where = [f"--transport={transport}", f"--target={gateway}:{port}"]
            loopback.start(transport, [*load.split(), *where], {}, {})
            assert loopback.moves_of_load_test(transport) > 0
        done = loopback.execute(ADMIN, "roundtrip", "admin", "stats", OWN_ADMIN)
        assert done.returncode == 0, done.stderr
