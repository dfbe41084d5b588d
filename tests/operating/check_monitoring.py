"""`make check-monitoring`: a real Prometheus scrapes a stack under load.

It runs the shipped configurations. Only their discovery is replaced, by the stack's addresses under
the labels that discovery would give them, and their intervals are shortened.
"""

import asyncio
import contextlib
import json
import math
import re
import shutil
import subprocess
import sys
import urllib.parse
import urllib.request
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from tests.fixtures.stacks import eventually

from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.tools.stack.network import Ports
from roundtrip.tools.stack.topology import NATS
from roundtrip.v1.table_pb2 import Command

MONITORING = Path(__file__).parents[2] / "deploy/monitoring"
EXPORTER = MONITORING.parent / "kubernetes/base/nats_exporter.py"
DASHBOARD = json.loads((MONITORING / "grafana/dashboards/roundtrip.json").read_text())
SCRAPED = (*SERVICES, ADMIN)
LOAD_KEY = "the-monitoring-check's-key"
READY = "sum(service:roundtrip_ready:sum) + sum(nats_healthy)"
POD = "__meta_kubernetes_pod_"


def under_compose(role):
    return [{"__meta_dns_name": "nats-exporter" if role.service == NATS else role.service}]


def under_kubernetes(role):
    pod = {
        f"{POD}name": role.name,
        f"{POD}phase": "Running",
        f"{POD}label_app_kubernetes_io_name": "roundtrip",
        f"{POD}label_app_kubernetes_io_component": role.service,
    }
    return [pod | {f"{POD}container_port_name": port} for port in ("metrics", "grpc")]


@pytest.fixture(scope="module")
def stack(stack_factory):
    with stack_factory(SCRAPED, replicas=2, load_key=LOAD_KEY) as stack:
        yield stack


@pytest.fixture(scope="module")
def roles(stack):
    """Of all that is scraped. The shipped exporter stands beside NATS."""
    nats = stack.process(NATS).role
    with contextlib.closing(Ports()) as ports:
        port = ports.take()
    monitor = urllib.parse.urlsplit(nats.metrics).netloc
    flags = [f"--monitor={monitor}", f"--store={stack.data_dir.path}", f"--port={port}"]
    with subprocess.Popen([sys.executable, "-S", EXPORTER, *flags]) as exporter:
        services = [each.role for service in SCRAPED for each in stack.replicas(service)]
        yield [*services, replace(nats, metrics=f"http://127.0.0.1:{port}/metrics")]
        exporter.terminate()


@contextlib.asynccontextmanager
async def prometheus(roles, folder, file, discover):
    """Yields a function that asks its API, once every replica and NATS have been scraped."""
    config = yaml.safe_load((MONITORING / file).read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(MONITORING / each) for each in config["rule_files"]]
    for job in config["scrape_configs"]:
        [discovery] = [key for key in job if key.endswith("_sd_configs")]
        [asked] = job.pop(discovery)
        job["static_configs"] = [
            {"targets": [urllib.parse.urlsplit(role.metrics).netloc], "labels": labels}
            for role in roles
            for labels in discover(role)
            if discovery != "dns_sd_configs" or labels["__meta_dns_name"] in asked["names"]
        ]
    (folder / file).write_text(yaml.safe_dump(config))
    with contextlib.closing(Ports()) as ports:
        address = f"127.0.0.1:{ports.take()}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(path, **arguments):
        url = f"http://{address}/api/v1/{path}?{urllib.parse.urlencode(arguments)}"
        with opener.open(url, timeout=10) as reply:
            return json.load(reply)["data"]

    def sees_everybody():
        with contextlib.suppress(OSError):
            return values(ask, READY) == [len(roles)]

    server = await asyncio.create_subprocess_exec(
        "prometheus",
        f"--config.file={folder / file}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={address}",
        "--log.level=error",
    )
    try:
        await eventually(sees_everybody)
        yield ask
    finally:
        server.terminate()
        await server.wait()


def values(ask, query):
    found = (float(each["value"][1]) for each in ask("query", query=query)["result"])
    return [value for value in found if math.isfinite(value)]


async def test_every_query_of_the_dashboard_returns_data(stack, roles, connect, tmp_path):
    async with prometheus(roles, tmp_path, "prometheus.yml", under_compose) as ask:
        # The load test never queues, is never refused and never lets a deadline pass. These do.
        idlers = [await connect(stack) for _ in range(2)]
        for idler in idlers:
            await idler.join_queue("highway", 2)
        assert (await idlers[0].submit(await illegal_command(idlers[0]))).HasField("refusal")
        stats = [
            sys.executable,
            "-m",
            "roundtrip",
            "admin",
            "stats",
            f"--data={stack.data_dir.path}",
        ]
        await asyncio.to_thread(subprocess.run, stats, check=True, stdout=subprocess.DEVNULL)
        load = [sys.executable, "-m", "roundtrip", "load", "--rooms=50", "--bots=1"]
        load += ["--seconds=25", f"--target={stack.web}", f"--load-key={LOAD_KEY}"]
        await asyncio.to_thread(subprocess.run, load, check=True)
        await eventually(lambda: any(values(ask, "roundtrip_defaults_total")))
        await asyncio.to_thread(subprocess.run, stats, check=True, stdout=subprocess.DEVNULL)
        await eventually(lambda: values(ask, "sum(roundtrip_admin_calls_total) >= 2"))

        found = {
            f"{panel['title']}: {target['legendFormat']}": values(
                ask, target["expr"].replace("$__rate_interval", "2m")
            )
            for panel in DASHBOARD["panels"]
            for target in panel.get("targets", ())
        }
        for name, figures in found.items():
            print(f"{name:<65}", *(f"{figure:.4g}" for figure in figures))
        assert [name for name, figures in found.items() if not figures] == []
        assert found["Unowned partitions: unowned"] == [0]
        assert found["Moves a second: moves"][0] > 0
        assert found["Events a second: indexed"][0] > 0
        assert found["Admin calls and database: replicas that reach the database"] == [2]

        # A rule that names a metric wrongly would pass its own test, and never fire.
        rules = [rule for group in ask("rules")["groups"] for rule in group["rules"]]
        named = {
            name
            for rule in rules
            for name in re.findall(r"[\w:]*(?:roundtrip|nats)_[\w:]+", rule["query"])
        }
        assert named - set(ask("label/__name__/values")) == set()
        assert [rule["name"] for rule in rules if rule["health"] != "ok"] == []
        assert [rule["name"] for rule in rules if rule.get("state") == "firing"] == []

        assert values(ask, "nats_store_bytes") >= values(ask, "max(roundtrip_store_bytes)") > [0]
        assert values(ask, "nats_disk_bytes") == [shutil.disk_usage(stack.data_dir.path).total]
        async with stack.down(NATS):
            await eventually(lambda: values(ask, 'ALERTS{alertname="RoundtripNatsUnhealthy"}'))
            assert values(ask, "nats_disk_free_bytes") > [0]


async def illegal_command(client):
    await client.wait_for_update()
    return client.command(Command(resume=Command.Plain()))


async def test_the_kubernetes_jobs_keep_each_pods_metrics_port(roles, tmp_path):
    async with prometheus(roles, tmp_path, "kubernetes.yml", under_kubernetes) as ask:
        targets = [each["labels"] for each in ask("targets")["activeTargets"]]
    assert sorted((each["job"], each.get("service"), each["instance"]) for each in targets) == [
        *(("roundtrip", each, f"{each}-{number}") for each in sorted(SCRAPED) for number in "12"),
        ("roundtrip-nats", None, "nats-1"),
    ]
