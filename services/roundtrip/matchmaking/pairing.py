"""Who plays with whom, among those who wait for the same game and number of seats.

A ticket has a *rating window*, in points, that widens as it waits. Sorted by rating, a player's
closest opponents are their neighbours, so only runs of neighbours are tried. A run may play when
its widest window covers its spread of ratings, and the tightest runs go first. A run passes over
whoever blocks, or is blocked by, one of its players.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

INITIAL_WINDOW = 50
WINDOW_PER_SECOND = 40


@dataclass(frozen=True, slots=True)
class Candidate:
    player_id: str
    points: int
    waited_s: float
    humans_only: bool = False
    blocked_by: Container[str] = ()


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
    has_blocks = any(candidate.blocked_by for candidate in left)
    for start in range(len(left) - size + 1):
        indexes = _compatible_from(left, start, size) if has_blocks else range(start, start + size)
        if len(indexes) < size:
            continue
        run = [left[index] for index in indexes]
        spread = run[-1].points - run[0].points
        longest_s = max(candidate.waited_s for candidate in run)
        if longest_s >= least_wait_s and spread <= INITIAL_WINDOW + WINDOW_PER_SECOND * longest_s:
            fits.append((spread, start, indexes))
    runs = []
    taken: set[int] = set()
    for _, _, indexes in sorted(fits):
        if taken.isdisjoint(indexes):
            taken.update(indexes)
            runs.append([left[index] for index in indexes])
    left[:] = [candidate for index, candidate in enumerate(left) if index not in taken]
    # Those on either side of a run that has gone are neighbours now.
    return runs + _take_runs(left, size, least_wait_s) if runs else runs


def _compatible_from(left: list[Candidate], start: int, size: int) -> Sequence[int]:
    indexes = [start]
    for index in range(start + 1, len(left)):
        if len(indexes) == size:
            break
        new, run = left[index], (left[each] for each in indexes)
        if not any(new.player_id in x.blocked_by or x.player_id in new.blocked_by for x in run):
            indexes.append(index)
    return indexes
