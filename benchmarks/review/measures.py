"""The figures of a series of reviewed games."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from benchmarks.review.games import Played

from roundtrip.tools.review import regression
from roundtrip.tools.review.matchups import LEVELS
from roundtrip.tools.review.samples import Samples


class Mean(NamedTuple):
    value: float
    error: float
    """The standard error."""

    @classmethod
    def of(cls, values: Sequence[float]) -> "Mean":
        if len(values) < 2:
            return cls(float("nan"), float("nan"))
        return cls(statistics.fmean(values), statistics.stdev(values) / len(values) ** 0.5)

    def __str__(self) -> str:
        """In points, with its 95% interval."""
        return f"{100 * self.value:+.1f} ± {196 * self.error:.1f}"


class Accuracy(NamedTuple):
    """Over every seat in play, at the start of every turn."""

    tenths: list[float]
    """Wins less predicted wins, in points."""
    brier: float
    baseline: float
    """The Brier score of net worth and time alone, fitted on these very games."""


def accuracy(games: Sequence[Played]) -> Accuracy:
    turns = [turn for game in games for turn in game.turns]
    results = np.array([game.results for game in games for _ in game.turns], np.float32)
    in_play = np.array([turn.in_play for turn in turns])
    left = np.array([turn.time_left for turn in turns], np.float32)
    samples = Samples(
        contexts=np.stack([left**0, left, left**2, (left + 0.02) ** -0.5], axis=1),
        rows=np.array([turn.worths for turn in turns], np.float32)[:, :, None] / 1000,
        in_play=in_play,
        results=results,
        to_go=np.zeros(len(turns), np.int32),
    )
    baseline = regression.chances(samples, regression.fit(samples))[in_play]
    chances, wins = np.array([turn.chances for turn in turns])[in_play], results[in_play]
    tenth = np.minimum(9, (10 * chances).astype(int))
    return Accuracy(
        [100 * float((wins - chances)[tenth == each].mean()) for each in np.unique(tenth)],
        float(((wins - chances) ** 2).mean()),
        float(((wins - baseline) ** 2).mean()),
    )


def mean_lucks(games: Sequence[Played]) -> list[Mean]:
    return [Mean.of(seat) for seat in zip(*(game.lucks for game in games), strict=True)]


def variance_ratio(games: Sequence[Played]) -> float:
    """Of play to the bare result."""
    plays, results = [game.plays for game in games], [game.results for game in games]
    return float(np.var(plays, axis=0).sum() / np.var(results, axis=0).sum())


def among_equals(games: Sequence[Played]) -> list[Played]:
    return [game for game in games if len(set(game.levels)) == 1]


def within_margin(games: Sequence[Played]) -> float:
    return statistics.fmean(abs(play) <= game.margin for game in games for play in game.plays)


def plays_by_level(games: Sequence[Played]) -> dict[str, Mean]:
    """At the tables whose levels differ. A game counts once for each level in it."""
    plays: dict[str, list[float]] = {level: [] for level in LEVELS}
    for game in games:
        for level in set(game.levels) if len(set(game.levels)) > 1 else ():
            seats = zip(game.levels, game.plays, strict=True)
            plays[level].append(statistics.fmean(play for its, play in seats if its == level))
    return {level: Mean.of(values) for level, values in plays.items()}
