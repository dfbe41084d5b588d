"""Who plays with whom, among those who wait for the same game and number of seats.

A ticket has a *rating window*, in points, that widens as it waits. Sorted by rating, a player's
closest opponents are their neighbours, so only runs of neighbours are tried. A run may play when
its widest window covers its spread of ratings, and the tightest runs go first.
"""

from collections.abc import Iterable
from dataclasses import dataclass

INITIAL_WINDOW = 50
WINDOW_PER_SECOND = 40


@dataclass(frozen=True, slots=True)
class Candidate:
    player_id: str
    points: int
    waited_s: float
    humans_only: bool = False


def pair(candidates: Iterable[Candidate], seats: int, bots_after_s: float) -> list[list[Candidate]]:
    """The groups that get a game. Bots fill a group that has fewer players than seats."""
    # Among equals, those who have waited longest come first.
    left = sorted(candidates, key=lambda candidate: (candidate.points, -candidate.waited_s))
    groups = _take_runs(left, seats, least_wait_s=0)
    left = [candidate for candidate in left if not candidate.humans_only]
    for size in range(seats - 1, 0, -1):
        groups += _take_runs(left, size, least_wait_s=bots_after_s)
    return groups


def _take_runs(left: list[Candidate], size: int, least_wait_s: float) -> list[list[Candidate]]:
    """Removes from `left` the runs that it returns."""
    fits = []
    for start in range(len(left) - size + 1):
        run = left[start : start + size]
        spread = run[-1].points - run[0].points
        longest_s = max(candidate.waited_s for candidate in run)
        if longest_s >= least_wait_s and spread <= INITIAL_WINDOW + WINDOW_PER_SECOND * longest_s:
            fits.append((spread, start))
    runs = []
    taken: set[int] = set()
    for _, start in sorted(fits):
        if taken.isdisjoint(indexes := range(start, start + size)):
            taken.update(indexes)
            runs.append(left[start : start + size])
    left[:] = [candidate for index, candidate in enumerate(left) if index not in taken]
    # Those on either side of a run that has gone are neighbours now.
    return runs + _take_runs(left, size, least_wait_s) if runs else runs
