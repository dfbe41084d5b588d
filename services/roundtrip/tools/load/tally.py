"""What the generator has counted, in one process or in all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields

from roundtrip.tools.delays import Delays

_MOST_CAUSES = 20


@dataclass
class Window:
    """The moves that were done while the test measured."""

    since_sent: Delays = field(default_factory=Delays)
    since_due: Delays = field(default_factory=Delays)
    """Also those that were due and not done, with how long they had waited by then."""
    overslept: Delays = field(default_factory=Delays)
    """How late the generator itself woke for a move."""
    cpu_s: list[float] = field(default_factory=list)
    """Of each of the generator's processes."""

    def add(self, other: "Window") -> None:
        self.since_sent.add(other.since_sent)
        self.since_due.add(other.since_due)
        self.overslept.add(other.overslept)
        self.cpu_s += other.cpu_s


@dataclass
class Tally:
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


def total(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        for name in (each.name for each in fields(Tally)):
            setattr(result, name, getattr(result, name) + getattr(tally, name))
    return result
