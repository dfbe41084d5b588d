"""A series of matches, summed up."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from roundtrip.tools.arena.match import Match
from roundtrip.v1.table_pb2 import Result

_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Standing:
    name: str
    win_rate: float
    low: float
    high: float
    decision_ms: float
    """Mean CPU time. Routine rolls, which would flatter it, are left out."""


def standings(names: Sequence[str], matches: Sequence[Match]) -> list[Standing]:
    rows = []
    for index, name in enumerate(names):
        results = [match.results[index] for match in matches]
        rate = statistics.fmean(result.win for result in results)
        decisions = sum(result.decisions for result in results)
        decision_ms = 1000 * sum(result.thinking_s for result in results) / max(1, decisions)
        rows.append(Standing(name, rate, *interval(rate, len(matches)), decision_ms))
    return rows


def interval(rate: float, games: int) -> tuple[float, float]:
    """Wilson's 95% interval. Shared wins only lessen the variance, so it holds for them too."""
    pull = _Z**2 / games
    centre = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0, min(rate, centre - half)), min(1, max(rate, centre + half))


def median_minutes(matches: Sequence[Match]) -> float:
    return statistics.median(match.length_ms for match in matches) / 60_000


def endings(matches: Sequence[Match]) -> list[tuple[str, int]]:
    """How many games ended in each way, commonest first."""
    names = (Result.Reason.Name(match.reason).removeprefix("REASON_") for match in matches)
    return Counter(name.lower().replace("_", " ") for name in names).most_common()
