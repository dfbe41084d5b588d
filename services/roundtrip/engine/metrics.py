"""The engine's metrics."""

from functools import cache

from prometheus_client import Counter, Gauge, Histogram

from roundtrip.runtime.metrics import LATENCY_BUCKETS
from roundtrip.table.timing import has_ended
from roundtrip.table.transition import Transition
from roundtrip.v1.room_pb2 import Room

ROOMS = Gauge("roundtrip_rooms", "Rooms that this engine owns.", ["state"])
MAX_ROOMS = Gauge("roundtrip_max_rooms", "Unfinished rooms past which this engine refuses more.")
STORE_SIZE = Gauge("roundtrip_store_bytes", "The size of one copy of the rooms and replays.")
STORE_BUDGET = Gauge("roundtrip_store_budget_bytes", "The size past which new rooms are refused.")
COMMAND = Histogram(
    "roundtrip_command_seconds",
    "The engine's part of a turn's latency: judging a player's command and storing its record.",
    buckets=LATENCY_BUCKETS,
)
COMMAND_WRITE = Histogram(
    "roundtrip_command_write_seconds",
    "The store's part of that, for the same commands.",
    buckets=LATENCY_BUCKETS,
)
WRITE = Histogram(
    "roundtrip_record_write_seconds", "Time to store a record or a page.", buckets=LATENCY_BUCKETS
)
ALARM_LATENESS = Histogram(
    "roundtrip_alarm_lateness_seconds",
    "How long game time waited at a deadline for its alarm.",
    buckets=LATENCY_BUCKETS,
)
TURN_LENGTH = Histogram(
    "roundtrip_turn_length_seconds",
    "A turn's length, in game time.",
    ["game"],
    buckets=(1, 2, 4, 8, 15, 30, 45, 60, 90),
)
DEFAULTS = Counter("roundtrip_defaults", "Prompts that reached their deadline.")
TAKEOVERS = Counter("roundtrip_takeovers", "Seats that passed to a bot.", ["cause"])
RECOVERIES = Counter("roundtrip_recoveries", "Rooms taken up again after an outage.")
_RELOADS = Counter("roundtrip_store_doubts", "Times that a room had to be read again.", ["cause"])

# A series that first appears at 1 shows no increase, so each starts at 0.
CONFLICTS, STORE_FAILURES = _RELOADS.labels("conflict"), _RELOADS.labels("store")
_TAKEOVERS = {cause: TAKEOVERS.labels(cause) for cause in ("went_away", "left", "hold_ended")}
_COUNTED = {"timed_out": DEFAULTS, "recovered": RECOVERIES, **_TAKEOVERS}
_turn_length = cache(TURN_LENGTH.labels)


def count_step(before: Room, transition: Transition) -> None:
    after, events = transition.room, transition.events
    if transition.prompt.seat != before.prompt.seat or has_ended(after):
        length_ms = after.time_ms - before.turn_began_ms
        _turn_length(transition.game.info.game).observe(length_ms / 1000)
    if events and events[0].HasField("answered"):
        return  # A player's answer to a prompt leads to nothing that is counted.
    for event in events[:]:
        if counter := _COUNTED.get(event.WhichOneof("kind") or ""):
            counter.inc()
