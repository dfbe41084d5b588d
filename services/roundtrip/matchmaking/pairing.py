"""Who plays with whom, among those who wait for the same game and number of seats.

A ticket has a *reach*, in rating points, that grows as it waits. Sorted by rating, the closest
company for anyone is their neighbours, so only runs of neighbours are tried. A run may play when
the reach of its longest waiter covers its spread, and the tightest runs go first.
"""

from collections.abc import Iterable
from dataclasses import dataclass

FIRST_REACH = 50
REACH_PER_SECOND = 40


@dataclass(frozen=True, slots=True)
class Waiter:
    player_id: str
    points: int
    waited_s: float
    humans_only: bool = False


def pair(waiters: Iterable[Waiter], seats: int, bots_after_s: float) -> list[list[Waiter]]:
    """The tables to start. Bots fill a table that has fewer waiters than seats."""
    # Among equals, those who have waited longest come first.
    left = sorted(waiters, key=lambda waiter: (waiter.points, -waiter.waited_s))
    tables = _take_runs(left, seats, least_wait_s=0)
    left = [waiter for waiter in left if not waiter.humans_only]
    for size in range(seats - 1, 0, -1):
        tables += _take_runs(left, size, least_wait_s=bots_after_s)
    return tables


def _take_runs(left: list[Waiter], size: int, least_wait_s: float) -> list[list[Waiter]]:
    """Removes from `left` the runs that it returns."""
    fits = []
    for start in range(len(left) - size + 1):
        run = left[start : start + size]
        spread = run[-1].points - run[0].points
        longest_s = max(waiter.waited_s for waiter in run)
        if longest_s >= least_wait_s and spread <= FIRST_REACH + REACH_PER_SECOND * longest_s:
            fits.append((spread, start))
    runs = []
    taken: set[int] = set()
    for _, start in sorted(fits):
        if taken.isdisjoint(indexes := range(start, start + size)):
            taken.update(indexes)
            runs.append(left[start : start + size])
    left[:] = [waiter for index, waiter in enumerate(left) if index not in taken]
    # Those on either side of a run that has gone are neighbours now.
    return runs + _take_runs(left, size, least_wait_s) if runs else runs
