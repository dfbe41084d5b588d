"""A contest's bouts, summed up."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from roundtrip.tools.arena.bout import Bout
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


def standings(names: Sequence[str], bouts: Sequence[Bout]) -> list[Standing]:
    result = []
    for index, name in enumerate(names):
        showings = [bout.showings[index] for bout in bouts]
        rate = statistics.fmean(showing.win for showing in showings)
        decisions = sum(showing.decisions for showing in showings)
        decision_ms = 1000 * sum(showing.thinking_s for showing in showings) / max(1, decisions)
        result.append(Standing(name, rate, *interval(rate, len(bouts)), decision_ms))
    return result


def interval(rate: float, games: int) -> tuple[float, float]:
    """Wilson's 95% interval. Shared wins only lessen the variance, so it holds for them too."""
    pull = _Z**2 / games
    centre = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0, min(rate, centre - half)), min(1, max(rate, centre + half))


def median_minutes(bouts: Sequence[Bout]) -> float:
    return statistics.median(bout.length_ms for bout in bouts) / 60_000


def endings(bouts: Sequence[Bout]) -> list[tuple[str, int]]:
    """How many games ended in each way, commonest first."""
    names = (Result.Reason.Name(bout.reason).removeprefix("REASON_") for bout in bouts)
    return Counter(name.lower().replace("_", " ") for name in names).most_common()
