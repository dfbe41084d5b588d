import asyncio
import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import urllib.request

import psutil
import pytest
from tests.cli.commands import run
from tests.fixtures.stacks import eventually
from tests.services.gameplay import sit_down

from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.stack import topology
from roundtrip.tools.stack.data_dir import DataDir
from roundtrip.tools.stack.network import Ports
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import PHASE_RUNNING


def start_up(start, data, *flags):
    up = start("up", "--data", data, "--port", 0, *flags)
    up.expect("Data and logs")
    return up, read_run(data)


def read_run(data):
    return json.loads((data / "run.json").read_text())


def status_of(url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with contextlib.suppress(OSError), opener.open(url, timeout=10) as page:
        return page.status
    return None


def living(processes):
    def is_alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return list(filter(is_alive, processes))


async def test_a_game_goes_on_after_ctrl_c_and_nothing_outlives_up(start, connect, tmp_path):
    data = tmp_path / "자료 folder"
    up, first = start_up(start, data, "--no-admin")
    key = (data / "signing.key").read_text()
    mina, joon = [await connect(first["grpc"]) for _ in range(2)]
    await joon.join_lobby((await mina.create_lobby(LobbyRules(game="travel"))).lobby.code)
    await mina.start_game()
    opening = await mina.wait_for_update(lambda each: each.table.phase == PHASE_RUNNING)
    mover = (mina, joon)[opening.table.prompt.seat - 1]
    await mover.choose((await mover.next_turn()).own.choices[0])
    before = mover.state.update

    children = psutil.Process(up.process.pid).children(recursive=True)
    os.killpg(up.process.pid, signal.SIGINT)
    assert await asyncio.to_thread(up.wait) == 0
    assert len(children) > len(SERVICES)
    assert living(children) == []
    assert not (data / "run.json").exists()

    up, second = start_up(start, data, "--no-admin")
    back = await connect(second["grpc"], token=mover.token)
    after = await back.wait_for_update(lambda each: each.own.choices or each.number > before.number)
    assert (after.room_id, after.game) == (before.room_id, before.game)
    assert (data / "signing.key").read_text() == key

    children = psutil.Process(up.process.pid).children(recursive=True)
    up.process.kill()
    await eventually(lambda: not living(children))


async def test_up_lists_its_processes_restarts_them_and_keeps_its_folder(start, tmp_path):
    up, listed = start_up(start, tmp_path)
    by_service = {each["service"]: each for each in listed["processes"]}
    assert by_service.keys() == {"nats", *SERVICES, ADMIN}
    assert [status_of(each["metrics"]) for each in listed["processes"]] == [200] * 7
    gateway = by_service["gateway"]
    assert (gateway["web"], gateway["grpc"]) == (listed["web"], listed["grpc"])
    assert listed["web"] in up.output
    assert listed["grpc"] in up.output
    assert f"{listed['admin']}/#link=" in up.output
    for secret in ("signing.key", "admin.key"):
        assert (tmp_path / secret).stat().st_mode & 0o077 == 0
        assert (tmp_path / secret).read_text().strip() not in up.output + json.dumps(listed)
    hosts = {
        connection.laddr.ip.removeprefix("::ffff:")
        for each in listed["processes"]
        for connection in psutil.Process(each["pid"]).net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert hosts == {"127.0.0.1"}

    os.kill(gateway["pid"], signal.SIGKILL)
    second = run("up", "--data", tmp_path, "--port", 0)
    assert second.returncode == 1
    assert second.stderr.startswith(f"Roundtrip is already running on {tmp_path}")

    up.expect(r"gateway-1 ended \(signal 9\) and was started again")
    again = next(each for each in read_run(tmp_path)["processes"] if each["service"] == "gateway")
    assert again["pid"] != gateway["pid"]
    assert again | {"pid": 0} == gateway | {"pid": 0}
    await eventually(lambda: status_of(gateway["metrics"]) == 200)


def test_the_commands_that_up_prints_work_when_pasted(start, tmp_path):
    up = start("up", "--data", tmp_path / "Mina's 자료 $HOME", "--port", 0)
    up.expect("Data and logs")

    def paste(title, more=""):
        return subprocess.run(
            re.search(f"{title}: +(.*)", up.output)[1] + more,
            shell=True,
            cwd=tmp_path,
            env={"PATH": os.defpath, "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"},
            input="quit\n",
            capture_output=True,
            encoding="utf-8",
            timeout=60,
            check=True,
        ).stdout

    paste("In a terminal", " --name Joon")
    assert "Joon" in paste("List the rooms")
    assert "/#link=" in paste("A new sign-in")


async def test_up_keeps_its_games_in_a_running_nats_and_starts_none(
    start, connect, nats_url, tmp_path
):
    _, listed = start_up(start, tmp_path, "--nats", nats_url, "--no-admin")
    room_id = await sit_down([await connect(listed["grpc"])], bots=1)

    assert {each["service"] for each in listed["processes"]} == set(SERVICES)
    assert nats_url not in json.dumps(listed)
    assert room_id in run("rooms", "list", ROUNDTRIP_NATS=nats_url).stdout


def test_a_port_in_use_is_named_with_its_flag(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        ended = run("up", "--data", tmp_path, "--port", port)
    assert ended.returncode == 1
    assert ended.stderr == f"Port {port} is in use: choose another with --port.\n"


def test_a_service_that_cannot_start_stops_the_stack_and_says_why(tmp_path):
    (tmp_path / "short.key").write_text("short\n")
    settings = StackSettings(data=tmp_path, web_port=0, signing_key_file=tmp_path / "short.key")
    stack = Stack(settings, services=["gateway"])
    with pytest.raises(CannotRun, match=r"gateway-1 could not start: .*32"), stack:
        pass
    assert not any(psutil.pid_exists(member.pid) for member in stack.processes)


def test_an_admin_service_that_cannot_start_is_left_out_and_says_why(tmp_path):
    (tmp_path / "admin.db").write_text("Not a database. " * 100)
    said = []
    with Stack(StackSettings(data=tmp_path), [ADMIN], said.append) as stack:
        assert stack.admin is None
        assert "admin" not in read_run(tmp_path)
    assert re.search(r"admin-1 could not start: .*admin.db: file is not a database", said[-1])


@pytest.fixture
def plan(tmp_path):
    """The processes that `up` would start."""
    with contextlib.closing(Ports()) as ports:

        def plan(services=SERVICES, **settings):
            settings = StackSettings(data=tmp_path, web_port=0, **settings)
            return topology.Topology(settings, services, DataDir(tmp_path), ports, print).roles

        yield plan


def test_lan_opens_the_gateway_alone(plan, monkeypatch):
    monkeypatch.setattr(topology, "lan_address", lambda: "192.168.0.7")
    nats, gateway, *others = plan((*SERVICES, ADMIN), lan=True)
    port = gateway.environment["ROUNDTRIP_WEB_PORT"]
    assert gateway.environment["ROUNDTRIP_HOST"] == "0.0.0.0"
    assert gateway.environment["ROUNDTRIP_PUBLIC_URL"] == f"http://192.168.0.7:{port}"
    assert "ROUNDTRIP_METRICS_HOST" not in gateway.environment
    assert {each.environment["ROUNDTRIP_HOST"] for each in others} == {"127.0.0.1"}
    assert nats.address.startswith("127.0.0.1:")


def test_replicas_have_their_own_ports_and_share_a_cluster(plan):
    roles = plan(replicas=2, nats_nodes=3)
    assert [each.service for each in roles] == ["nats"] * 3 + [s for s in SERVICES for _ in "12"]
    places = [place for each in roles for place in (each.address, each.metrics, each.web) if place]
    assert len(set(places)) == len(places) == 13 * 2 + 2
    for role in roles[3:]:
        assert role.environment["ROUNDTRIP_STORE_REPLICAS"] == "3"
        assert role.environment["ROUNDTRIP_NATS"].count("nats://") == 3


def test_a_running_nats_is_used_and_none_is_started(plan):
    roles = plan(nats="nats://127.0.0.1:1")
    assert [each.service for each in roles] == list(SERVICES)
    assert {each.environment["ROUNDTRIP_NATS"] for each in roles} == {"nats://127.0.0.1:1"}


@pytest.mark.parametrize("setting", [{"sync_writes": True}, {"nats_nodes": 3}])
def test_syncing_or_a_cluster_is_refused_on_a_server_too_old_for_it(plan, monkeypatch, setting):
    monkeypatch.setattr(topology, "version_of", lambda _program: (2, 9))
    with pytest.raises(CannotRun, match=r"need 2\.10 or later"):
        plan(**setting)
