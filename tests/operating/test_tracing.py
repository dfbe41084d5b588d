"""Slow moves in the log, and traces at an OTLP receiver."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc
from pydantic import ValidationError
from structlog.testing import capture_logs
from tests.fixtures.stacks import eventually
from tests.services.gameplay import ROLL, mover, table_of

from roundtrip.gateway.slow_moves import SlowMoveLog
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tracing import open_tracer
from roundtrip.v1.mesh_pb2 import CommandResult


class Receiver(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []
        """Each with its service's name."""

    def Export(self, request, context):
        for each in request.resource_spans:
            service = attributes(each.resource)["service.name"]
            self.spans += [(service, span) for scope in each.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()

    def named(self, name):
        return [span for _, span in self.spans if span.name == name]


def attributes(owner):
    return {
        each.key: getattr(each.value, each.value.WhichOneof("value")) for each in owner.attributes
    }


def milliseconds(span):
    return (span.end_time_unix_nano - span.start_time_unix_nano) / 1e6


@pytest.fixture
def receiver():
    receiver, server = Receiver(), grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(receiver, server)
    receiver.url = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    receiver.stop = lambda: server.stop(0).wait()
    server.start()
    yield receiver
    receiver.stop()


async def test_the_log_and_the_trace_of_a_move_agree_on_its_stages(receiver, start_stack, connect):
    services = ["gateway", "matchmaking", "engine", "clock"]
    stack = start_stack(
        services=services, otlp_endpoint=receiver.url, trace_ratio=1, slow_move_ms=1e-3
    )
    clients = await table_of(connect, stack, 2)
    room_id, player = clients[0].state.room_id, mover(clients)[0]

    await player.move(ROLL)

    await eventually(lambda: receiver.named("move") and receiver.named("command"))
    await eventually(lambda: receiver.named("store"))
    [move], [command], [store] = map(receiver.named, ("move", "command", "store"))
    assert {(service, span.name) for service, span in receiver.spans} >= {
        ("gateway", "move"),
        ("engine", "command"),
        ("engine", "rules"),
        ("engine", "store"),
    }
    assert {span.trace_id for _, span in receiver.spans} == {move.trace_id}
    assert (command.parent_span_id, store.parent_span_id) == (move.span_id, command.span_id)
    assert milliseconds(move) > milliseconds(command) > milliseconds(store) > 0

    [line] = [json.loads(each) for each in stack.logs("gateway").splitlines() if "slow" in each]
    assert attributes(move) == {
        "roundtrip.room": room_id,
        "roundtrip.command": line["command"],
        "roundtrip.attempts": line["attempts"],
        "roundtrip.outcome": "accepted",
    }
    stages = ("gateway_queue", "retries", "transit", "room_queue", "rules", "store")
    assert sum(line[f"{each}_ms"] for each in stages) == pytest.approx(line["total_ms"], abs=0.4)
    assert line["store_ms"] == pytest.approx(milliseconds(store), abs=0.06)

    receiver.stop()
    player = mover([await caught_up(each, player) for each in clients])[0]
    assert await player.move(player.state.update.table.prompt.default_move)


async def caught_up(client, other):
    await client.wait_for_update(lambda update: update.number >= other.state.update.number)
    return client


def test_only_the_asked_share_of_moves_is_traced(receiver):
    with open_tracer("gateway", Settings(otlp_endpoint=receiver.url, trace_ratio=0.1)) as tracer:
        for span in filter(None, (tracer.sample("move") for _ in range(2000))):
            span.end({})
    # Over seven standard deviations to either side.
    assert 100 < len(receiver.named("move")) < 300


def test_with_no_collector_nothing_of_opentelemetry_is_imported():
    program = """
import sys, roundtrip.cli.serve, roundtrip.engine.main, roundtrip.gateway.main
from roundtrip.runtime import settings, tracing
with tracing.open_tracer("gateway", settings.Settings()) as tracer:
    print(tracer, [name for name in sys.modules if "opentelemetry" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "None []\n"


@pytest.mark.parametrize(
    "endpoint",
    ["collector:4317", "http://collector", "http://collector:4318/v1/traces", "http://collector:x"],
)
def test_an_endpoint_that_is_no_collectors_address_is_refused(endpoint):
    with pytest.raises(ValidationError, match="otlp_endpoint"):
        Settings(otlp_endpoint=endpoint)


def test_a_flood_of_slow_moves_logs_a_line_a_second_and_counts_the_rest():
    slow_moves, result = SlowMoveLog(250), CommandResult(times={"store_s": 0.25})
    with capture_logs() as lines:
        for hundredths in range(201):
            slow_moves.add(hundredths / 100, 0.5, {"gateway_queue": 0.125}, result, attempts=1)
    assert [line["skipped"] for line in lines] == [0, 99, 99]
    assert (lines[0]["store_ms"], lines[0]["transit_ms"]) == (250, 125)


def test_an_engine_that_reports_no_times_has_them_logged_as_one_stage():
    with capture_logs() as lines:
        SlowMoveLog(250).add(0, 0.5, {"gateway_queue": 0.125}, CommandResult(), attempts=1)
    assert lines[0]["engine_and_transit_ms"] == 375
    assert "store_ms" not in lines[0]
