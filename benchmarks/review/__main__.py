"""The review's accuracy and cost: `python -m benchmarks.review`.

It exits 1 if a target is missed.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise
from random import Random

from benchmarks.review import games, measures
from benchmarks.review.games import Played

from roundtrip.tools.arena.series import open_pool
from roundtrip.tools.review.matchups import Matchup

MOST_MISCALIBRATION = 5
TRIAL_BRIER = 0.142
MOST_VARIANCE_RATIO = 1 / 3
MOST_LUCK_ERRORS = 3.08
"""A run tests dozens of mean lucks, so one 95% interval is likely to miss. This is 95% for 24."""
MOST_USUAL_S, MOST_LONG_S = 5, 60

GAMES = ("travel", "highway")
SEATS = (2, 4)
PARTS = ("cost", "trial", "mixed", "equal", "unequal", "ways")
LONGEST = {
    "travel": {"minutes": "120", "starting_cash": "100000"},
    "highway": {"victory": "last-standing", "starting_cash": "100000"},
}
_HURRIED_MS = 500
_USUAL_REVIEWS = 5
_OTHER_WAYS_GAMES = 80


class Run:
    def __init__(self, pool: Executor, count: int, reviewed: int, seed: int) -> None:
        self._pool, self._count, self._reviewed, self._seed = pool, count, reviewed, seed
        self.misses = 0

    def cost(self) -> None:
        print("\nCPU time of a review, with advice for every seat")
        for game in GAMES:
            for seats in SEATS:
                usual = Matchup(game, ["normal"] * seats)
                seeds = self._seeds(f"cost/{game}/{seats}", _USUAL_REVIEWS)
                timed = [games.review_seconds(usual, seed)[0] for seed in seeds]
                text = f"median {statistics.median(timed):.2f} s, most {max(timed):.2f} s"
                self._say(f"{game}, {seats} seats, usual", text, max(timed) < MOST_USUAL_S)
                longest = Matchup(game, usual.levels, LONGEST[game], _HURRIED_MS)
                seconds, minutes, updates = games.review_seconds(longest, seeds[0])
                text = f"{seconds:.1f} s for {minutes} minutes and {updates} updates"
                self._say(f"{game}, {seats} seats, longest", text, seconds < MOST_LONG_S)

    def trial(self) -> None:
        played = self._play(
            "travel, 2 seats, hard against hard", games.hard_heads_up, self._count, 0
        )
        brier = self._accuracy(played).brier
        self._say("Against the first trial", f"{brier:.3f} and {TRIAL_BRIER}", brier <= TRIAL_BRIER)

    def mixed(self) -> None:
        for game in GAMES:
            for seats in SEATS:
                title = f"{game}, {seats} seats, any levels"
                seating = partial(games.at_any_levels, game, seats, {})
                played = self._play(title, seating, self._count, self._reviewed)
                self._accuracy(played)
                self._luck_and_play(played[: self._reviewed])

    def equal(self) -> None:
        for game in GAMES:
            for seats in SEATS:
                title = f"{game}, {seats} seats, all of one level, shortest length"
                seating = partial(games.among_equals, game, seats)
                played = self._play(title, seating, self._count, self._count)
                self._luck(played)
                self._variance(played)
                self._say("Within the margin", f"{measures.within_margin(played):.0%}")

    def unequal(self) -> None:
        for game in GAMES:
            for seats in SEATS:
                title = f"{game}, {seats} seats, hard in seat 1 against easy, shortest length"
                seating = partial(games.strong_against_weak, game, seats)
                played = self._play(title, seating, self._count, self._count)
                self._luck(played)
                self._say("Play of seat 1", str(measures.Mean.of([it.plays[0] for it in played])))
                self._variance(played)

    def ways(self) -> None:
        """Too few games to hold to the targets."""
        for victory in ("five-routes", "last-standing"):
            seating = partial(games.at_any_levels, "highway", 3, {"victory": victory})
            title = f"highway, 3 seats, any levels, {victory}"
            played = self._play(title, seating, *[min(self._count, _OTHER_WAYS_GAMES)] * 2)
            found = measures.accuracy(played)
            self._say("Brier score", f"{found.brier:.3f}, baseline {found.baseline:.3f}")
            self._say("Variance of play", f"{measures.variance_ratio(played):.2f} of the result's")

    def _variance(self, played: Sequence[Played]) -> None:
        ratio = measures.variance_ratio(played)
        self._say("Variance of play", f"{ratio:.2f} of the result's", ratio <= MOST_VARIANCE_RATIO)

    def _luck_and_play(self, played: Sequence[Played]) -> None:
        self._luck(played)
        self._variance(played)
        within = measures.within_margin(measures.among_equals(played))
        self._say("Equals within the margin", f"{within:.0%}")
        levels = measures.plays_by_level(played)
        is_ordered = all(weak.value < strong.value for weak, strong in pairwise(levels.values()))
        text = ", ".join(f"{level} {mean}" for level, mean in levels.items())
        self._say("Play by level, in points", text, is_ordered)

    def _accuracy(self, played: Sequence[Played]) -> measures.Accuracy:
        found = measures.accuracy(played)
        is_calibrated = max(map(abs, found.tenths)) <= MOST_MISCALIBRATION
        text = " ".join(f"{each:+.1f}" for each in found.tenths)
        self._say("Wins less chance, by tenth", text, is_calibrated)
        text = f"{found.brier:.3f}; net worth and time alone {found.baseline:.3f}"
        self._say("Brier score", text, found.brier <= found.baseline)
        return found

    def _luck(self, played: Sequence[Played]) -> None:
        means = measures.mean_lucks(played)
        is_zero = all(abs(mean.value) <= MOST_LUCK_ERRORS * mean.error for mean in means)
        self._say("Luck by seat, in points", ", ".join(map(str, means)), is_zero)

    def _play(
        self, title: str, seating: Callable[[Random], Matchup], count: int, reviewed: int
    ) -> list[Played]:
        print(f"\n{title}: {count} games, {min(count, reviewed)} with their luck", flush=True)
        with_luck = [number < reviewed for number in range(count)]
        play, seeds = partial(games.play, seating), self._seeds(title, count)
        return list(self._pool.map(play, seeds, with_luck, chunksize=10))

    def _seeds(self, name: str, count: int) -> list[str]:
        """The fit's seeds begin with `fit` or `margin`."""
        return [f"bench/{name}/{self._seed}/{number}" for number in range(count)]

    def _say(self, label: str, text: str, is_met: bool = True) -> None:
        self.misses += not is_met
        print(f"  {label:<28}{text}{'' if is_met else '  MISSED'}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="at each table")
    parser.add_argument("--reviewed", type=int, default=2000, help="of those at any levels")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, help="one a core, unless given")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    flags = parser.parse_args()
    if min(flags.games, flags.reviewed) < 20 or (
        flags.processes is not None and flags.processes < 1
    ):
        parser.error("it needs at least 20 games and one process")
    with open_pool(flags.processes) as pool:
        run = Run(pool, flags.games, flags.reviewed, flags.seed)
        for part in flags.only:
            getattr(run, part)()
    print(f"\nTargets missed: {run.misses}. Every ± is a 95% interval.")
    return int(run.misses > 0)


if __name__ == "__main__":
    sys.exit(main())
