"""Logs where a slow move spent its time."""

import math

import structlog

from roundtrip.runtime.tracing import Stages
from roundtrip.v1.mesh_pb2 import CommandResult

log = structlog.get_logger()

_BETWEEN_LINES_S = 1.0
"""Under overload every move is slow."""


class SlowMoveLog:
    def __init__(self, threshold_ms: float) -> None:
        self.threshold_s = threshold_ms / 1000
        self._next_line_at = -math.inf
        self._skipped = 0

    def add(
        self, now: float, total_s: float, in_gateway: Stages, result: CommandResult, attempts: int
    ) -> None:
        if now < self._next_line_at:
            self._skipped += 1
            return
        stages = dict(in_gateway)
        rest = "engine_and_transit"
        if result.HasField("times"):
            times, rest = result.times, "transit"
            stages |= {"room_queue": times.queue_s, "rules": times.rules_s, "store": times.store_s}
        stages[rest] = max(0, total_s - sum(stages.values()))
        log.warning(
            "a move was slow",
            room=result.room_id,
            command=result.answer.command_id,
            total_ms=round(total_s * 1000, 1),
            **{f"{name}_ms": round(seconds * 1000, 1) for name, seconds in stages.items()},
            attempts=attempts,
            skipped=self._skipped,
        )
        self._next_line_at, self._skipped = now + _BETWEEN_LINES_S, 0
