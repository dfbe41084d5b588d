"""`roundtrip load`, for errors only: its figures are for the benchmarks to judge."""

import asyncio
import contextlib
import json
import math
import resource
import subprocess
import sys
from collections import Counter
from importlib.resources import files

import grpc
import pytest
from tests.fixtures.stacks import eventually
from tests.services.test_listeners import write_certificate

from roundtrip.client import GrpcLink
from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.tools.load import resource_usage
from roundtrip.tools.load.config import LoadConfig, Target, read_target
from roundtrip.tools.load.workers import WorkerPool
from roundtrip.v1.gateway_pb2 import CreateGuestRequest
from roundtrip.v1.gateway_pb2_grpc import GatewayServiceStub

KEY = "a-load-key-for-the-tests"
COMMAND = [sys.executable, "-m", "roundtrip", "load"]
PEERS_KEYS = ("rooms", "moves", "moves_per_s", "p50_ms", "p99_ms")
SERVERS_KEYS = ("server_cpu_us_per_move", "rss_kb_per_room")


def load(flags, **options):
    return subprocess.run([*COMMAND, *flags.split()], capture_output=True, text=True, **options)


def figures_of(flags):
    done = load(f"--json --warmup 0 {flags}")
    assert done.returncode == 0, done.stdout + done.stderr
    [line] = done.stdout.splitlines()
    figures = json.loads(line)
    assert figures["errors"] == 0
    assert all(figures[key] > 0 for key in PEERS_KEYS)
    return figures


@pytest.fixture(scope="module")
def keyed_stack(stack_factory, tmp_path_factory):
    """It speaks TLS, refuses a second guest without the key, and Highway's players start poor."""
    folder = tmp_path_factory.mktemp("keyed")
    cert, key = write_certificate(folder)
    board = json.loads(files("roundtrip.games.highway").joinpath("board.json").read_bytes())
    poor = {"starting_cash": 1, "salary": 1, "grant": 1}
    (folder / "highway.json").write_text(json.dumps(board | poor))
    with stack_factory(
        load_key=KEY,
        guests_per_hour=1,
        batch_window_ms=0,
        boards_dir=folder,
        tls_cert_file=cert,
        tls_key_file=key,
    ) as stack:
        yield stack


def aimed_at(stack, transport, key=KEY):
    address = stack.grpc if transport == "grpc" else stack.web.partition("://")[2]
    trust = f"--ca-file {stack.settings.tls_cert_file}"
    return f"--target tls://{address} --transport {transport} {trust} --load-key={key}"


def test_its_own_stack_is_measured_and_counts_the_same_commands():
    figures = figures_of("--rooms 3 --rate 0 --seconds 2 --processes 2 --trades 0.3 --chat 0.3")
    assert all(figures[key] > 0 for key in SERVERS_KEYS)
    assert set(figures["services"]) == {*SERVICES, ADMIN, "nats"}
    assert figures["gateway_commands"] == figures["commands"] >= figures["moves"]


def test_grpc_players_trade_chat_and_reconnect_at_a_target(keyed_stack):
    counted = resource_usage.read_turn_latency(keyed_stack)[math.inf]
    figures = figures_of(
        f"{aimed_at(keyed_stack, 'grpc')} --rooms 2 --rate 20 "
        "--head-start 30 --seconds 2 --trades 0.5 --chat 1 --reconnects 1"
    )
    assert all(figures[key] > 0 for key in ("trades", "chat_lines", "reconnections"))
    assert all(figures[key] is None for key in SERVERS_KEYS)
    assert figures["due_max_ms"] >= figures["p50_ms"]
    assert resource_usage.read_turn_latency(keyed_stack)[math.inf] - counted == figures["commands"]


def test_a_game_that_ends_is_replaced(keyed_stack):
    figures = figures_of(
        f"{aimed_at(keyed_stack, 'ws')} --game highway --rooms 1 --rate 0 --seconds 1 "
        "--head-start 400"
    )
    assert figures["games_ended"] > 0


def test_a_target_that_limits_guests_asks_for_the_key(keyed_stack):
    done = load(f"{aimed_at(keyed_stack, 'ws', key='')} --rooms 1")
    assert done.returncode == 1
    assert "guests_per_hour" in done.stderr
    assert "--load-key" in done.stderr


async def test_a_gateway_that_dies_is_counted_and_fails_the_test(keyed_stack):
    flags = f"--json {aimed_at(keyed_stack, 'ws')} --rooms 1 --warmup 0 --seconds 3"
    running = await asyncio.create_subprocess_exec(
        *COMMAND, *flags.split(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    while b"Measuring" not in (line := await running.stderr.readline()):
        assert line, "it ended before it measured"
    async with keyed_stack.down("gateway"):
        output, _ = await running.communicate()
    assert running.returncode == 1
    assert json.loads(output)["error_causes"]["the gateway closed a connection"] == 1


@pytest.mark.parametrize(("rate", "held_up"), [(0, 1), (10, 9), (1000, 900)])
async def test_moves_that_a_stall_holds_past_the_window_count_as_late(keyed_stack, rate, held_up):
    target = read_target(keyed_stack.web, keyed_stack.settings.tls_cert_file, KEY)
    engine = keyed_stack.process("engine")
    with contextlib.closing(
        WorkerPool(LoadConfig(rooms=1, rate=rate, seconds=1), [target])
    ) as workers:
        await eventually(lambda: workers.report().rooms_filled)
        workers.begin()
        await eventually(lambda: workers.report().commands > 1)
        engine.freeze()
        try:
            workers.open_window()
            await asyncio.sleep(1.5)
            window = workers.close_window()
        finally:
            engine.thaw()

    assert len(window.since_due) - len(window.since_sent) >= held_up
    assert window.since_due.percentile_ms(100) >= 1000


async def test_the_load_tests_quick_matches_are_unrated(keyed_stack, connect):
    tls = grpc.ssl_channel_credentials(keyed_stack.settings.tls_cert_file.read_bytes())
    async with grpc.aio.secure_channel(keyed_stack.grpc, tls) as channel:
        create = GatewayServiceStub(channel).CreateGuest
        key = [("roundtrip-load-key", KEY)]
        guests = [await create(CreateGuestRequest(), metadata=key, timeout=30) for _ in range(2)]
    clients = [
        await connect([GrpcLink(keyed_stack.grpc, tls)], token=each.token) for each in guests
    ]
    for client in clients:
        await client.join_queue("travel", 2, humans_only=True)

    async def room_id():
        return (await clients[0].get_place()).room.room_id

    first, *_ = await clients[0].get_history(await eventually(room_id))
    assert not first.table.setup.plan.rated


def test_a_target_that_is_no_websocket_is_named(keyed_stack):
    address = keyed_stack.grpc
    done = load(f"--target {address} --rooms 1")
    assert done.returncode == 1
    assert f"no WebSocket at {address}" in done.stderr


def test_too_low_a_limit_on_open_files_is_reported_first():
    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512))

    done = load("--rooms 1000", preexec_fn=lower)
    assert done.returncode == 1
    assert "need 4256 open files" in done.stderr


def test_a_target_is_a_host_and_a_port_with_or_without_tls():
    assert read_target("[::1]:8080") == Target("[::1]:8080")
    assert read_target("tls://play.example.com:443") == Target("play.example.com:443", True)
    for text in ("example.com", "example.com:0", "example.com:70000", "ftp://example.com:21"):
        with pytest.raises(ValueError, match="HOST:PORT"):
            read_target(text)


def test_a_percentile_is_read_along_its_bucket():
    counts = Counter({0.01: 50, 0.02: 100, math.inf: 100})
    assert resource_usage.percentile_ms(counts, 75) == 15
    assert resource_usage.percentile_ms(Counter(), 99) is None
