"""A load test's progress and figures, for people."""

import sys
import time
from collections.abc import Iterator

from roundtrip.tools.load.run import Figures
from roundtrip.tools.load.stats import Counters

BOTTLENECK = (
    "The generator itself could not keep up, so these figures are not the servers' best: "
    "give it more --processes, or cores of its own."
)
_LOGGED_EVERY_S = 10


class ProgressLine:
    """On standard error: one line that changes on a terminal, and now and then a line in a log."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._stage = ""
        self._logged_at = 0.0

    def __call__(self, stage: str, share: float, counters: Counters) -> None:
        line = (
            f"{stage}: {share:.0%}  ({counters.rooms_filled:,} rooms, {counters.commands:,} moves, "
            f"{counters.errors.total():,} errors)"
        )
        if self._is_terminal:
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
        elif stage != self._stage or time.monotonic() - self._logged_at >= _LOGGED_EVERY_S:
            self._stage, self._logged_at = stage, time.monotonic()
            print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def describe(figures: Figures) -> Iterator[str]:
    def line(template: str) -> str:
        return template.format_map(figures)

    yield line("Rooms       {rooms:,} of {game} over {transport}; {games_ended:,} games ended")
    yield line("Moves       {moves:,}, or {moves_per_s:,} a second")
    if figures["moves"]:
        yield line("Latency     p50 {p50_ms} ms, p99 {p99_ms} ms")
    if figures["due_max_ms"] is not None:
        yield line("  from due  p50 {due_p50_ms} ms, p99 {due_p99_ms} ms, at most {due_max_ms} ms")
    if figures["trades"] or figures["chat_lines"] or figures["reconnections"]:
        yield line(
            "Mixed in    {trades:,} trades, {chat_lines:,} lines of chat, "
            "{reconnections:,} reconnections"
        )
    if services := figures["services"]:
        yield line("Server CPU  {server_cpu_pct}% of a core")
        if figures["moves"]:
            shares = (f"{name} {each['cpu_us_per_move']:.0f}" for name, each in services.items())
            yield line("  per move  {server_cpu_us_per_move:.0f} µs: ") + ", ".join(shares)
        yield line("Memory      {rss_mb} MB, of which the rooms added {rss_kb_per_room} KB each")
    yield line("Errors      {errors:,}")
    for cause, count in figures["error_causes"].items():
        yield f"  {count:,} × {cause}"
