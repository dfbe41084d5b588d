"""A load test from start to finish: fill the rooms, warm up, measure, and work out the figures."""

import contextlib
import math
import resource
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.load import resource_usage
from roundtrip.tools.load.config import LoadConfig, Target, Transport, read_target
from roundtrip.tools.load.stats import Counters, Window
from roundtrip.tools.load.workers import WorkerPool
from roundtrip.tools.stack.supervisor import Stack

Figures = dict[str, Any]
Progress = Callable[[str, float, Counters], None]
"""Told the stage, the share of it that is done, and the counts so far."""

_SPARE_FILES = 256
_POLL_S = 1.0
_INDEXING_S = 30
_BUSY_SHARE = 0.9
_MOST_TIMER_LAG_MS = 50


@dataclass(frozen=True)
class _Sample:
    at: float
    machine_cpu_s: float
    usage: resource_usage.Usage | None


@dataclass(frozen=True)
class _Measurement:
    window: Window
    first: _Sample
    last: _Sample
    turns: Counter[float]
    """What the gateways' histogram of latency gained."""


def allow_open_files(load: LoadConfig, *, with_stack: bool) -> None:
    """Raises this process's limit, which those that it starts inherit. Raises CannotRun."""
    rooms = load.rooms if with_stack else math.ceil(load.rooms / load.processes)
    needed = rooms * load.humans + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
    except (ValueError, OSError):
        raise CannotRun(
            f"{load.rooms} rooms need {needed} open files in one process, and the limit is {hard}. "
            "Raise it (ulimit -n), or ask for fewer rooms."
        ) from None


def targets_of(stack: Stack, transport: Transport) -> list[Target]:
    key = stack.settings.load_key.get_secret_value() if stack.settings.load_key else ""
    roles = [member.role for member in stack.replicas("gateway")]
    addresses = [role.web if transport is Transport.WS else role.address for role in roles]
    return [read_target(address, load_key=key) for address in addresses]


def run_load(
    load: LoadConfig, targets: Sequence[Target], stack: Stack | None, progress: Progress
) -> Figures:
    """The servers' own figures are None without their stack. Raises CannotRun."""
    return run_windows(load, targets, stack, progress, 1)[0]


def run_windows(
    load: LoadConfig, targets: Sequence[Target], stack: Stack | None, progress: Progress, count: int
) -> list[Figures]:
    """As `run_load`, measuring several times in a row. Each has the whole run's counts."""
    empty = _read(stack)
    with contextlib.closing(WorkerPool(load, targets)) as workers:
        _fill(load, workers, progress)
        if stack:
            _await_index(stack)
        workers.begin()
        _play(workers, "Warming up", load.warmup_s, progress)
        measurements = [_measure(load, workers, stack, progress) for _ in range(count)]
        counters = workers.finish()
        counted = resource_usage.read_turn_latency(stack)[math.inf] if stack else None
    if empty.usage and (usage := measurements[-1].last.usage) and empty.usage.pids != usage.pids:
        counters.count_error("a process of the stack ended")
    if not all(each.window.since_sent for each in measurements) and not load.is_idle:
        counters.count_error("no move was done while measuring")
    return [
        {
            **_client_figures(load, counters, each.window, each.last.at - each.first.at),
            **_server_figures(load, each.window, empty, each.first, each.last),
            "gateway_commands": counted,
            "gateway_p99_ms": resource_usage.percentile_ms(each.turns, 99),
        }
        for each in measurements
    ]


def _measure(
    load: LoadConfig, workers: WorkerPool, stack: Stack | None, progress: Progress
) -> _Measurement:
    turns_before = resource_usage.read_turn_latency(stack) if stack else Counter()
    workers.open_window()
    first = _read(stack)
    _play(workers, "Measuring", load.seconds, progress)
    last = _read(stack)
    window = workers.close_window()
    turns = resource_usage.read_turn_latency(stack) - turns_before if stack else Counter()
    return _Measurement(window, first, last, turns)


def _fill(load: LoadConfig, workers: WorkerPool, progress: Progress) -> None:
    while (counters := workers.report()).rooms_filled < load.rooms:
        if counters.errors:
            cause = next(iter(counters.errors))
            is_limited = "limit=" in cause
            advice = " A test of this size needs the gateway's --load-key." if is_limited else ""
            raise CannotRun(
                f"Filled {counters.rooms_filled} of {load.rooms} rooms: {cause}.{advice}"
            )
        progress("Filling rooms", counters.rooms_filled / load.rooms, counters)
        time.sleep(_POLL_S / 5)


def _await_index(stack: Stack) -> None:
    """Or what it cost to start the games would be counted against their moves."""
    deadline = time.monotonic() + _INDEXING_S
    while resource_usage.read_events_behind(stack) and time.monotonic() < deadline:
        time.sleep(_POLL_S / 5)


def _play(workers: WorkerPool, stage: str, seconds: float, progress: Progress) -> None:
    ends_at = time.monotonic() + seconds
    while (left_s := ends_at - time.monotonic()) > 0:
        progress(stage, 1 - left_s / seconds, workers.report())
        time.sleep(max(0, min(_POLL_S, ends_at - time.monotonic())))


def _read(stack: Stack | None) -> _Sample:
    usage = resource_usage.read_usage(stack) if stack else None
    return _Sample(time.monotonic(), resource_usage.machine_cpu_s(), usage)


def _client_figures(
    load: LoadConfig, counters: Counters, window: Window, elapsed_s: float
) -> Figures:
    moves = len(window.since_sent)
    is_late = (window.timer_lag.percentile_ms(99) or 0) > _MOST_TIMER_LAG_MS
    return {
        "rooms": load.rooms,
        "rate": load.rate,
        "transport": load.transport.value,
        "game": load.game,
        "moves": moves,
        "moves_per_s": round(moves / elapsed_s, 1),
        "p50_ms": window.since_sent.percentile_ms(50),
        "p99_ms": window.since_sent.percentile_ms(99),
        "due_p50_ms": window.since_due.percentile_ms(50),
        "due_p99_ms": window.since_due.percentile_ms(99),
        "due_max_ms": window.since_due.percentile_ms(100),
        "errors": counters.errors.total(),
        "error_causes": dict(counters.errors),
        "commands": counters.commands,
        "games_ended": counters.games_ended,
        "games_per_s": round(window.games_ended / elapsed_s, 2),
        "trades": counters.trades,
        "chat_lines": counters.chat_lines,
        "reconnections": counters.reconnections,
        "client_cpu_us_per_move": _per_move(sum(window.cpu_s), moves),
        "generator_is_bottleneck": is_late or max(window.cpu_s) > _BUSY_SHARE * elapsed_s,
    }


def _server_figures(
    load: LoadConfig, window: Window, empty: _Sample, first: _Sample, last: _Sample
) -> Figures:
    if not (empty.usage and first.usage and last.usage):
        names = ("server_cpu_us_per_move", "server_cpu_pct", "other_cpu_pct", "rss_mb")
        return dict.fromkeys((*names, "rss_kb_per_room", "services"))
    moves, elapsed_s = len(window.since_sent), last.at - first.at
    cpu_s = {name: used - first.usage.cpu_s[name] for name, used in last.usage.cpu_s.items()}
    grown_kb = {
        name: (held - empty.usage.rss_bytes[name]) / 1024 / load.rooms
        for name, held in last.usage.rss_bytes.items()
    }
    other_s = last.machine_cpu_s - first.machine_cpu_s - sum(cpu_s.values()) - sum(window.cpu_s)
    return {
        "server_cpu_us_per_move": _per_move(sum(cpu_s.values()), moves),
        "server_cpu_pct": round(100 * sum(cpu_s.values()) / elapsed_s, 1),
        "other_cpu_pct": max(0, round(100 * other_s / elapsed_s)),
        "rss_mb": round(sum(last.usage.rss_bytes.values()) / 2**20, 1),
        "rss_kb_per_room": round(sum(grown_kb.values()), 1),
        "services": {
            name: {
                "cpu_us_per_move": _per_move(cpu_s[name], moves),
                "cpu_pct": round(100 * cpu_s[name] / elapsed_s, 1),
                "rss_kb_per_room": round(grown_kb[name], 1),
            }
            for name in cpu_s
        },
    }


def _per_move(cpu_s: float, moves: int) -> float | None:
    return round(cpu_s * 1e6 / moves, 1) if moves else None
