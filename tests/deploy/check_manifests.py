"""What an API server does not check: that the manifests agree with each other and with the code."""

import re
from ipaddress import ip_address

from tests.deploy.installation import ROOT, SITE, Installation
from tests.deploy.manifests import COMPONENT, Manifests

from roundtrip.gateway.routes import SERVICES as PUBLIC_SERVICES
from roundtrip.mesh.membership import ADMIN, GATEWAY, SERVICES
from roundtrip.runtime.process import LIVENESS
from roundtrip.runtime.settings import Settings

VARIABLES = {f"ROUNDTRIP_{name.upper()}" for name in Settings.model_fields}
HANDOVER_S = 3
LONG_GAME_S = 6 * 3600


def services_of(manifests):
    return [manifests.workloads[name] for name in (*SERVICES, ADMIN)]


def test_each_service_has_a_deployment_that_serves_it(manifests):
    assert set(manifests.named("Deployment")) == {*SERVICES, ADMIN}
    for each in services_of(manifests):
        assert each.container["args"] == ["serve", each.name]


def test_pods_carry_the_labels_by_which_they_are_scraped(manifests):
    for each in manifests.workloads.values():
        assert each.labels == {"app.kubernetes.io/name": "roundtrip", COMPONENT: each.name}


def test_the_image_and_the_host_come_from_the_one_file(manifests):
    assert not re.findall(rf"\b(?:{'|'.join(SITE)})\b", manifests.text)
    for each in [*services_of(manifests), *map(manifests.workloads.get, ("load", "restore"))]:
        assert each.container["image"] == SITE["IMAGE"]
    gateway = manifests.workloads[GATEWAY].environment()
    assert gateway["ROUNDTRIP_PUBLIC_URL"] == f"https://{SITE['HOST']}"
    assert gateway["ROUNDTRIP_TRUSTED_PROXIES"] == SITE["INGRESS_NETWORKS"]


def test_every_variable_is_a_setting_and_every_file_is_mounted(manifests):
    for each in [*services_of(manifests), *map(manifests.workloads.get, ("load", "restore"))]:
        environment = each.environment()
        assert environment.keys() - {"TMPDIR"} <= VARIABLES
        files = {f"{path}/{name}" for path, names in each.mounts().items() for name in names}
        assert {text for key, text in environment.items() if key.endswith("_FILE")} == files


def test_the_load_job_has_the_gateways_key(manifests):
    job, gateway = (manifests.workloads[name].environment() for name in ("load", GATEWAY))
    assert job["ROUNDTRIP_LOAD_KEY"] == gateway["ROUNDTRIP_LOAD_KEY"]


def test_the_declared_ports_are_those_that_the_settings_open(manifests):
    for each in services_of(manifests):
        environment = each.environment(address="192.0.2.7")
        names = ["grpc", "metrics", *{GATEWAY: ["web"], ADMIN: ["admin"]}.get(each.name, ())]
        opened = {name: int(environment[f"ROUNDTRIP_{name.upper()}_PORT"]) for name in names}
        assert each.ports == opened
        assert environment["ROUNDTRIP_HOST"] == environment["ROUNDTRIP_METRICS_HOST"] == "0.0.0.0"
        assert environment["ROUNDTRIP_ADVERTISE_HOST"] == "192.0.2.7"


def test_only_readiness_depends_on_whether_a_service_can_work(manifests):
    for each in services_of(manifests):
        port = {"port": each.ports["grpc"]}
        assert each.container["readinessProbe"]["grpc"] == port
        for probe in ("startupProbe", "livenessProbe"):
            assert each.container[probe]["grpc"] == port | {"service": LIVENESS}


def test_the_grace_period_leaves_twice_the_time_of_a_handover(manifests):
    for each in services_of(manifests):
        hook = each.container.get("lifecycle", {}).get("preStop")
        wait_s = hook["sleep"]["seconds"] if hook else 0
        assert each.pod["terminationGracePeriodSeconds"] >= wait_s + 2 * HANDOVER_S


def test_each_service_is_scaled_spread_and_guarded_from_disruption(manifests):
    for each in services_of(manifests):
        target = manifests.named("HorizontalPodAutoscaler")[each.name]["spec"]["scaleTargetRef"]
        assert (target["kind"], target["name"]) == (each.kind, each.name)
        assert "replicas" not in each.spec, "each apply would undo the autoscaler's work"
    for each in [*services_of(manifests), manifests.workloads["nats"]]:
        budget = manifests.named("PodDisruptionBudget")[each.name]["spec"]
        assert manifests.selected_by(budget["selector"]) == [each]
        assert each.container["resources"]["requests"].keys() == {"cpu", "memory"}
        for spread in each.pod["topologySpreadConstraints"]:
            own = {key: each.labels[key] for key in spread.get("matchLabelKeys", [])[:1]}
            selector = {"matchLabels": spread["labelSelector"]["matchLabels"] | own}
            assert manifests.selected_by(selector) == [each]


def test_the_store_is_copied_to_every_node_and_fills_under_half_a_volume(manifests):
    nats, settings = manifests.workloads["nats"], manifests.workloads["engine"].environment()
    assert int(settings["ROUNDTRIP_STORE_REPLICAS"]) == nats.spec["replicas"] == 3
    (claim,) = nats.spec["volumeClaimTemplates"]
    volume_mb = 1024 * int(claim["spec"]["resources"]["requests"]["storage"].removesuffix("Gi"))
    assert int(settings["ROUNDTRIP_STORE_BUDGET_MB"]) < volume_mb / 2
    limit_mb = 1024 * int(nats.environment()["MAX_FILE_STORE"].removesuffix("Gi"))
    assert 2 * int(settings["ROUNDTRIP_STORE_BUDGET_MB"]) <= limit_mb <= volume_mb * 0.8
    assert Settings.model_fields["events_budget_mb"].default < limit_mb / 8


def test_spreading_needs_zone_labels_only_where_it_is_asked_to(manifests, customized):
    def keys(manifests):
        return {
            tuple(spread["topologyKey"] for spread in each.pod["topologySpreadConstraints"])
            for each in [*services_of(manifests), manifests.workloads["nats"]]
        }

    assert keys(manifests) == {("kubernetes.io/hostname",)}
    zoned = Manifests(customized.render("production"))
    assert keys(zoned) == {("kubernetes.io/hostname", "topology.kubernetes.io/zone")}


def test_the_routes_lead_every_public_service_to_the_port_that_speaks_its_protocol(manifests):
    ports, (listener,) = (
        manifests.workloads[GATEWAY].ports,
        manifests.named("Gateway")["roundtrip"]["spec"]["listeners"],
    )
    assert listener["port"] == int(SITE["GATEWAY_PORT"])
    for kind, port in (("HTTPRoute", "web"), ("GRPCRoute", "grpc")):
        (route,) = manifests.named(kind).values()
        (rule,) = route["spec"]["rules"]
        (backend,) = rule["backendRefs"]
        workload, target = manifests.behind(backend["name"], backend["port"])
        assert (workload.name, target) == (GATEWAY, ports[port])
        assert route["spec"]["hostnames"] == [SITE["HOST"]]
    routed = {match["method"]["service"] for match in rule["matches"]}
    assert routed >= {each.full_name for each in PUBLIC_SERVICES}


def test_the_ingress_leads_each_path_to_the_port_that_speaks_its_protocol(customized):
    manifests, routes = Manifests(customized.render("production")), {}
    assert not re.findall(rf"\b(?:{'|'.join(SITE)})\b", manifests.text)
    for port in (8080, 8051):
        assert manifests.lets_through(SITE["INGRESS_NAMESPACE"], manifests.workloads[GATEWAY], port)
    for ingress in manifests.named("Ingress").values():
        notes = {key.split("/")[1]: it for key, it in ingress["metadata"]["annotations"].items()}
        assert min(int(notes[f"proxy-{way}-timeout"]) for way in ("read", "send")) > LONG_GAME_S
        (tls,), (rule,) = ingress["spec"]["tls"], ingress["spec"]["rules"]
        assert tls["hosts"] == [rule["host"]] == [SITE["HOST"]]
        assert manifests.data("Secret", tls["secretName"]).keys() == {"tls.crt", "tls.key"}
        for path in rule["http"]["paths"]:
            backend = path["backend"]["service"]
            workload, port = manifests.behind(backend["name"], backend["port"]["name"])
            routes[path["path"]] = (workload.name, port, notes.get("backend-protocol"))

    def route(path):
        return routes[max(filter(path.startswith, routes), key=len)]

    ports = manifests.workloads[GATEWAY].ports
    assert route("/") == route("/socket") == (GATEWAY, ports["web"], None)
    for name in [*(each.full_name for each in PUBLIC_SERVICES), "grpc.reflection.v1alpha"]:
        assert route(f"/{name}/") == (GATEWAY, ports["grpc"], "GRPC")


def test_other_namespaces_reach_only_the_gateway_and_the_metrics(manifests):
    def reached_from(caller):
        return {
            (each.name, name)
            for each in manifests.workloads.values()
            for name, port in each.ports.items()
            if manifests.lets_through(caller, each, port)
        }

    public = {(GATEWAY, "web"), (GATEWAY, "grpc")}
    assert reached_from(SITE["GATEWAY_NAMESPACE"]) == public
    assert reached_from(manifests.workloads["load"]) == public
    assert reached_from(SITE["PROMETHEUS_NAMESPACE"]) == {
        (name, "metrics") for name in (*SERVICES, ADMIN, "nats")
    }
    assert reached_from("default") == set()


def test_pods_call_out_only_for_dns(manifests):
    for each in manifests.workloads.values():
        assert manifests.lets_through(each, "kube-system", 53)
        assert not manifests.lets_through(each, "default", 443)


def test_no_pod_reaches_admin_and_only_admin_and_a_restore_reach_the_database(manifests):
    def callers_of(name):
        receiver = manifests.workloads[name]
        return {
            each.name
            for each in manifests.workloads.values()
            for port in receiver.ports.values()
            if manifests.lets_through(each, receiver, port)
        }

    assert callers_of(ADMIN) == set()
    assert callers_of("postgres") == {ADMIN, "restore"}
    assert callers_of("engine") & callers_of("matchmaking") & callers_of("bots") >= {ADMIN}
    assert callers_of("nats") >= {ADMIN, "restore"}
    for service in manifests.named("Service").values():
        assert service["spec"]["selector"][COMPONENT] != ADMIN
        assert service["spec"].get("type", "ClusterIP") == "ClusterIP"


def test_the_services_that_players_reach_have_none_of_admins_secrets(manifests):
    secrets = [
        *manifests.data("Secret", "postgres").values(),
        *manifests.data("Secret", "admin-key").values(),
    ]
    for each in map(manifests.workloads.get, (*SERVICES, "load")):
        given = f"{each.environment()} {each.mounts()}"
        assert not any(secret.strip() in given for secret in secrets)


def test_the_image_has_the_pg_dump_of_the_databases_version(manifests):
    version = re.search(r"postgres:(\d+)", manifests.workloads["postgres"].container["image"])[1]
    assert (
        f" postgresql-client-{version} " in (ROOT / "Dockerfile").read_text().split("\nFROM ")[-1]
    )


def test_without_admin_the_five_services_are_all_that_is_left(tmp_path):
    installation = Installation(tmp_path)
    installation.make_secrets().check_returncode()
    installation.turn_on("small", "../without-admin")
    manifests = Manifests(installation.render("small"))
    assert manifests.workloads.keys() == {*SERVICES, "nats", "restore"}
    assert manifests.named("HorizontalPodAutoscaler").keys() == set(SERVICES)
    for name in (GATEWAY, "restore"):
        assert manifests.workloads[name].environment()["ROUNDTRIP_ADMIN_DATABASE"] == ""


def test_a_backend_reaches_admin_alone_and_webhooks_get_out(tmp_path):
    installation = Installation(tmp_path)
    installation.make_secrets().check_returncode()
    installation.turn_on("small", "../../site/backend")
    manifests = Manifests(installation.render("small"))
    for port in (8081, 8051):
        admin, target = manifests.behind(ADMIN, port)
        assert (admin.name, target) == (ADMIN, port)
        assert manifests.lets_through("app", admin, port)
        assert not manifests.lets_through("default", admin, port)
    for each in manifests.workloads.values():
        for receiver, port in (("app", 3000), (ip_address("203.0.113.7"), 443)):
            assert manifests.lets_through(each, receiver, port) == (each.name == ADMIN)
        assert not manifests.lets_through(each, ip_address("10.1.2.3"), 443)
        assert manifests.lets_through("app", each, 8051) == (each.name == ADMIN)


def test_the_components_give_each_service_what_it_needs(customized):
    manifests = Manifests(customized.render("production"))
    issuers = {
        manifests.workloads[name].environment()["ROUNDTRIP_ISSUER"] for name in (GATEWAY, ADMIN)
    }
    assert issuers == {"https://accounts.example.com"}
    for each in services_of(manifests):
        traces = each.name in (GATEWAY, "engine")
        assert ("ROUNDTRIP_OTLP_ENDPOINT" in each.environment()) == traces
        assert manifests.lets_through(each, "monitoring", 4317) == traces
