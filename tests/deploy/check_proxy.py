"""Traefik reads our routes from a real API server, and carries players to the pods over TLS."""

import asyncio
import contextlib
import http.client
import json
import re
import signal
import socket
import ssl
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import grpc
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from tests.deploy import frozen_client
from tests.deploy.check_pods import Cluster
from tests.deploy.control_plane import control_plane
from tests.deploy.installation import LISTED_WORD, ROOT, SITE, Installation
from tests.deploy.manifests import Manifests
from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, mover, play_on, refusal, sit_down

from roundtrip.games.registry import load_game
from roundtrip.mesh.membership import SERVICES
from roundtrip.v1.gateway_pb2 import PlayRequest
from roundtrip.v1.gateway_pb2_grpc import GatewayServiceStub
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NICKNAME_NOT_ALLOWED
from roundtrip.v1.table_pb2 import PHASE_OVER, PHASE_RUNNING

NOTICED_S = 10
IDLE_S = 5
"""The proxy's idle timeout, far below its default so that a check can outlast it."""
APP_KEY = ec.generate_private_key(ec.SECP256R1())


@dataclass
class Proxy:
    port: int
    ca_file: Path
    cluster: Cluster
    kubectl: object
    boards: Path

    @property
    def addresses(self):
        return {"ws": f"https://localhost:{self.port}", "grpc": f"localhost:{self.port}"}

    def links(self, transport):
        return [frozen_client.link_to(self.addresses[transport], self.ca_file)]

    def ask(self, method, path, **headers):
        trust = ssl.create_default_context(cafile=self.ca_file)
        connection = http.client.HTTPSConnection("localhost", self.port, context=trust, timeout=10)
        with contextlib.closing(connection):
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()

    def is_up(self):
        with contextlib.suppress(OSError):
            return self.ask("GET", "/healthz")[0] == 200


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    installation, folder = (
        _install(tmp_path_factory.mktemp("site"), port),
        tmp_path_factory.mktemp("proxy"),
    )
    cluster = Cluster(folder, Manifests(installation.render("small")))
    # The control plane's programs take the same addresses as the first pods, but other ports.
    with control_plane(folder) as kubectl, contextlib.closing(cluster):
        pods = cluster.pods_of("nats", *SERVICES)
        for pod in pods:
            cluster.start_pod(pod)
        applied = kubectl("apply", "-k", installation.deploy / "kubernetes/small")
        assert applied.returncode == 0, applied.stderr
        resources = _what_a_cluster_would_add(cluster.address("gateway-0"))
        added = kubectl("apply", "--warnings-as-errors=false", "--filename=-", text=resources)
        assert added.returncode == 0, added.stderr
        timeouts = "--entrypoints.websecure.transport.respondingTimeouts"
        traefik = [
            "traefik",
            "--global.checkNewVersion=false",
            "--providers.kubernetesGateway",
            f"--entrypoints.websecure.address=127.0.0.1:{port}",
            f"{timeouts}.readTimeout=0",
            f"{timeouts}.idleTimeout={IDLE_S}",
        ]
        cluster.start("traefik", traefik, {"KUBECONFIG": str(folder / "kubeconfig")}, {})
        for pod in pods:
            cluster.wait_until(pod, partial(cluster.passes, pod, "readinessProbe"))
        boards = installation.deploy / "site/boards"
        proxy = Proxy(port, installation.secrets / "tls.crt", cluster, kubectl, boards)
        cluster.wait_until("traefik", proxy.is_up)
        yield proxy


def _install(folder, port):
    installation = Installation(folder)
    installation.set_site(HOST="localhost", GATEWAY_PORT=port, INGRESS_NETWORKS="127.0.0.0/8")
    installation.make_secrets().check_returncode()
    key = jwt.algorithms.ECAlgorithm.to_jwk(APP_KEY.public_key(), as_dict=True)
    board = (ROOT / "services/roundtrip/games/travel/board.json").read_text(encoding="utf-8")
    installation.add_components(
        "small", json.dumps({"keys": [key]}), board.replace("Taipei", "Tainan")
    )
    installation.turn_on("small", "../without-admin")
    with (installation.deploy / "kubernetes/base/settings.env").open("a") as settings:
        settings.write(
            "ROUNDTRIP_COMMANDS_PER_MINUTE=100000\nROUNDTRIP_MESSAGES_PER_MINUTE=100000\n"
        )
    return installation


def _what_a_cluster_would_add(gateway_address):
    gateway_class = {
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "GatewayClass",
        "metadata": {"name": SITE["GATEWAY_CLASS"]},
        "spec": {"controllerName": "traefik.io/gateway-controller"},
    }
    endpoints = {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": {
            "name": "gateway",
            "namespace": "roundtrip",
            "labels": {"kubernetes.io/service-name": "gateway"},
        },
        "addressType": "FQDN",  # The type IPv4 takes no loopback address.
        "endpoints": [{"addresses": [gateway_address], "conditions": {"ready": True}}],
        "ports": [{"name": "web", "port": 8080}, {"name": "grpc", "port": 8051}],
    }
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": [gateway_class, endpoints]})


async def move_once(clients):
    await eventually(
        lambda: all(each.state.update.table.phase == PHASE_RUNNING for each in clients)
    )
    await catch_up(clients, max(each.state.update.number for each in clients))
    client = mover(clients)[0]
    number = await client.move(client.state.update.table.prompt.default_move)
    await catch_up(clients, number)
    return number


async def test_traefik_accepts_both_routes(proxy):
    def conditions():
        listed = proxy.kubectl("get", "httproute,grpcroute", "--namespace=roundtrip", "-o=json")
        return {
            (route["kind"], condition["type"], condition["status"])
            for route in json.loads(listed.stdout)["items"]
            for parent in route.get("status", {}).get("parents", [])
            for condition in parent["conditions"]
        }

    kinds, types = ("HTTPRoute", "GRPCRoute"), ("Accepted", "ResolvedRefs")
    await eventually(lambda: conditions() == {(k, each, "True") for k in kinds for each in types})


def test_the_page_and_its_script_are_served(proxy):
    status, headers, document = proxy.ask("GET", "/r/K7M2QX")

    assert (status, "https://localhost/r/K7M2QX" in document) == (200, True)
    assert proxy.ask("HEAD", re.search(r'src="([^"]+)"', document)[1])[0] == 200
    assert proxy.ask("GET", "/r/K7M2QX", **{"If-None-Match": headers["ETag"]})[0] == 304


async def test_the_mounted_word_list_is_used(proxy, connect):
    client = await connect(proxy.links("grpc"), nickname="Blueberry")
    assert (
        await refusal(client.renew_guest(LISTED_WORD))
    ).code == REFUSAL_CODE_NICKNAME_NOT_ALLOWED


async def test_the_mounted_issuer_and_board_are_used(proxy, connect):
    claims = {"iss": "https://accounts.example.com", "aud": "roundtrip", "sub": "7", "name": "Mina"}
    token = jwt.encode(claims | {"exp": time.time() + 600}, APP_KEY, "ES256")

    client = await connect(proxy.links("grpc"), token=token)

    (travel,) = [each for each in await client.list_games() if each.game == "travel"]
    assert client.player.nickname == "Mina"
    assert await client.get_board(travel.board_hash) == load_game("travel", proxy.boards).board
    assert load_game("travel", proxy.boards).board != load_game("travel").board


@pytest.mark.parametrize(("transport", "game"), [("ws", "travel"), ("grpc", "highway")])
async def test_a_whole_game_is_played(proxy, connect, transport, game):
    clients = [await connect(proxy.links(transport)) for _ in range(2)]
    await sit_down(clients, game=game)

    ends = await asyncio.gather(*(play_on(client, seed) for seed, client in enumerate(clients)))

    assert [each.table.phase for each in ends] == [PHASE_OVER] * 2


async def test_a_spectator_that_never_pings_is_kept(proxy, connect):
    clients = [await connect(proxy.links("grpc")) for _ in range(2)]
    room_id, guest = await sit_down(clients), await connect(proxy.links("grpc"))
    trust = grpc.ssl_channel_credentials(proxy.ca_file.read_bytes())
    async with grpc.aio.secure_channel(proxy.addresses["grpc"], trust) as channel:
        stream = GatewayServiceStub(channel).Play()
        await stream.write(PlayRequest(hello=PlayRequest.Hello(token=guest.token, room_id=room_id)))
        began = time.monotonic()

        while not (await stream.read()).HasField("pong"):
            pass
        assert time.monotonic() - began > max(IDLE_S, NOTICED_S)
        number = await move_once(clients)

        while (await stream.read()).update.number < number:
            pass


@pytest.mark.parametrize("transport", ["ws", "grpc"])
async def test_a_frozen_client_is_noticed_and_comes_back(proxy, connect, transport):
    watcher, player = [await connect(proxy.links(transport)) for _ in range(2)]
    await sit_down([watcher, player])

    def shows(connected):
        return watcher.wait_for_update(lambda each: each.table.seats[1].connected == connected)

    await player.close()
    await shows(False)
    arguments = [proxy.addresses[transport], proxy.ca_file, player.token]
    process = subprocess.Popen([sys.executable, frozen_client.__file__, *arguments])  # noqa: ASYNC220
    try:
        await shows(True)
        process.send_signal(signal.SIGSTOP)
        began = time.monotonic()
        await asyncio.wait_for(shows(False), NOTICED_S)
        print(f"A frozen {transport} client was noticed in {time.monotonic() - began:.1f} s.")
        process.send_signal(signal.SIGCONT)
        await shows(True)
    finally:
        process.kill()
        process.wait()


async def test_a_frozen_gateway_is_noticed_and_play_goes_on(proxy, connect):
    clients = [await connect(proxy.links(transport)) for transport in ("ws", "grpc")]
    await sit_down(clients)
    gateway = proxy.cluster.processes["gateway-0"]

    gateway.send_signal(signal.SIGSTOP)
    try:
        began = time.monotonic()
        await eventually(lambda: not any(each.state.connected for each in clients), NOTICED_S)
        print(f"A frozen gateway was noticed in {time.monotonic() - began:.1f} s.")
    finally:
        gateway.send_signal(signal.SIGCONT)

    await eventually(lambda: all(each.state.connected for each in clients))
    assert await move_once(clients)
