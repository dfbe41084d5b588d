"""The gateway's metrics."""

from prometheus_client import Counter, Gauge, Histogram

from roundtrip.refusal import code_name
from roundtrip.runtime.metrics import LATENCY_BUCKETS
from roundtrip.v1.refusal_pb2 import RefusalCode

TURN_LATENCY = Histogram(
    "roundtrip_turn_latency_seconds",
    "From a command reaching the gateway to its update and answer leaving for the player.",
    buckets=LATENCY_BUCKETS,
)
CONNECTIONS = Gauge("roundtrip_connections", "Open streams.", ["transport"])
ROOMS_FOLLOWED = Gauge("roundtrip_rooms_followed", "Rooms that this gateway's clients follow.")
STALLS = Counter(
    "roundtrip_stalls", "Times that clients were told that their room is out of reach."
)
REPEATS = Counter("roundtrip_command_repeats", "Times that a command was sent to an engine again.")
SLOW_CLIENTS = Counter("roundtrip_slow_clients", "Clients disconnected for not reading.")
QUEUE_DELAY = Gauge(
    "roundtrip_queue_delay_seconds", "How long moves wait here. Shedding goes by it."
)
SHED = Counter("roundtrip_shed_calls", "Calls refused because of overload.", ["priority"])
EVACUATED = Counter("roundtrip_evacuated_clients", "Clients sent off to find another gateway.")
_REFUSALS = Counter("roundtrip_refusals", "Refusals sent to clients.", ["code"])
# A series that first appears at 1 shows no increase, so each starts at 0.
for _code in RefusalCode.values():
    _REFUSALS.labels(code_name(_code))


def count_refusal(code: RefusalCode.ValueType) -> None:
    _REFUSALS.labels(code_name(code)).inc()
