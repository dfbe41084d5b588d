"""The benchmark's tables: medians, each service's share, and ratios."""

import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from roundtrip.tools.load.run import Figures

_COLUMNS = {
    "moves/s": "moves_per_s",
    "µs/move": "server_cpu_us_per_move",
    "% core": "server_cpu_pct",
    "p50 ms": "p50_ms",
    "p99 ms": "p99_ms",
    "due p99": "due_p99_ms",
    "gate p99": "gateway_p99_ms",
    "KB/room": "rss_kb_per_room",
    "other %": "other_cpu_pct",
}
_RATIOS = (
    # The column, its row, and the row that it is divided by.
    ("µs/move", "ws", "boardgame.io"),
    ("µs/move", "ws", "colyseus"),
    ("µs/move", "synced", "boardgame.io"),
    ("µs/move", "grpc", "boardgame.io"),
    ("µs/move", "flat-out", "boardgame.io-flat-out"),
    ("µs/move", "three-nodes", "ws"),
    ("µs/move", "highway", "ws"),
    ("µs/move", "mid-game", "ws"),
    ("µs/move", "4000-rooms", "ws"),
    ("µs/move", "4000-rooms", "4000-rooms-release"),
    ("p99 ms", "20-rooms", "20-rooms-release"),
    ("p99 ms", "4000-rooms", "4000-rooms-release"),
    ("KB/room", "ws", "boardgame.io"),
    ("KB/room", "ws", "colyseus"),
)
_SERVICES = ("engine", "gateway", "nats", "matchmaking", "clock", "bots", "admin")

HEADING = f"{'':<22}" + "".join(f"{title:>10}" for title in [*_COLUMNS, "errors"])


@dataclass
class Result:
    """A row's windows so far."""

    windows: list[Figures] = field(default_factory=list)
    errors: int = 0

    def median(self, column: str) -> float | None:
        return _median(each.get(_COLUMNS[column]) for each in self.windows)

    def by_service(self, key: str) -> list[float | None]:
        shares = [each.get("services") or {} for each in self.windows]
        return [_median(each.get(name, {}).get(key) for each in shares) for name in _SERVICES]


def line_of(name: str, result: Result) -> str:
    return f"{name:<22}{_cells(map(result.median, _COLUMNS), 10)}{result.errors:>10}"


def summary(results: dict[str, Result]) -> Iterator[str]:
    for title, key in (("µs/move", "cpu_us_per_move"), ("% core", "cpu_pct")):
        yield f"\n{title:<22}" + "".join(f"{service:>12}" for service in _SERVICES)
        for name, result in results.items():
            if any(shares := result.by_service(key)):
                yield f"{name:<22}{_cells(shares, 12)}"
    yield ""
    for name, result in results.items():
        yield from (f"{name}: {remark}" for remark in _remarks(result.windows))
    yield "\nRatios"
    for column, name, other in _RATIOS:
        if name in results and other in results:
            figure, base = results[name].median(column), results[other].median(column)
            ratio = f"{figure / base:.2f}" if figure is not None and base else "not measured"
            yield f"{column:<9}{f'{name} / {other}':<40}{ratio:>12}"


def _remarks(windows: list[Figures]) -> Iterator[str]:
    if counted := [each for each in windows if each.get("gateway_p99_ms") and each["p99_ms"]]:
        agree = sum(
            each["gateway_commands"] == each["commands"]
            and each["gateway_p99_ms"] <= each["p99_ms"]
            for each in counted
        )
        yield f"the gateway's count is the same, and its p99 no higher, in {agree}/{len(counted)}"
    if behind := sum(each.get("generator_is_bottleneck", False) for each in windows):
        yield f"the generator could not keep up in {behind}/{len(windows)}"
    if ending := [each for each in windows if each.get("games_per_s", 0) >= 1]:
        rate = _median(each["games_per_s"] for each in ending)
        cost_ms = _median(
            10 * each["services"]["matchmaking"]["cpu_pct"] / each["games_per_s"] for each in ending
        )
        yield f"{rate:.1f} games end a second, at {cost_ms:.1f} ms of matchmaking each"


def _median(values: Iterable[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    return statistics.median(known) if known else None


def _cells(values: Iterable[float | None], width: int) -> str:
    return "".join(f"{'-' if each is None else format(each, ',.1f'):>{width}}" for each in values)
