"""What the generator has counted, in one process or in all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from roundtrip.tools.histogram import LatencyHistogram

_MOST_CAUSES = 20


@dataclass
class Window:
    """The moves that were done while the test measured."""

    since_sent: LatencyHistogram = field(default_factory=LatencyHistogram)
    since_due: LatencyHistogram = field(default_factory=LatencyHistogram)
    """Also those that were due and not done, with how long they had waited by then."""
    timer_lag: LatencyHistogram = field(default_factory=LatencyHistogram)
    """How late the generator itself woke for a move."""
    cpu_s: list[float] = field(default_factory=list)
    """Of each of the generator's processes."""
    games_ended: int = 0


@dataclass
class Counters:
    """Since the test began."""

    rooms_filled: int = 0
    commands: int = 0
    games_ended: int = 0
    trades: int = 0
    chat_lines: int = 0
    reconnections: int = 0
    errors: Counter[str] = field(default_factory=Counter)

    def count_error(self, cause: str) -> None:
        has_room = cause in self.errors or len(self.errors) < _MOST_CAUSES
        self.errors[cause if has_room else "other causes"] += 1


Stats = TypeVar("Stats", Window, Counters)


def total(result: Stats, parts: Iterable[Stats]) -> Stats:
    for other in parts:
        for name, value in vars(other).items():
            vars(result)[name] += value
    return result
