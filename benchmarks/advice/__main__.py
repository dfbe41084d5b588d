"""Paired rollouts of the decisions that reviews criticise: `python -m benchmarks.advice`.

It exits 1 unless, for each game and number of seats, the advice wins more often than the move that
was made, by more than the margin.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from benchmarks.advice.rollouts import Trial, mean_and_margin, trials
from rich.console import Console
from rich.table import Table

from roundtrip.bots.registry import ADVISERS
from roundtrip.bots.review.advice import kind_of

SEATS = (2, 4)
_FEWEST_DECISIONS = 20
_COLUMNS = ("Decisions", "Move wins", "Advice wins", "Points gained", "Gain said", "Lead gained")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--game", choices=list(ADVISERS), help="only this game")
    parser.add_argument("--seats", type=int, choices=(2, 3, 4), help="only so many seats")
    parser.add_argument("--decisions", type=int, default=500, help="for each game and seat count")
    parser.add_argument("--pairs", type=int, default=4, help="of rollouts, for each decision")
    flags, console = parser.parse_args(), Console(width=110)
    if flags.decisions < _FEWEST_DECISIONS or flags.pairs < 1:
        parser.error(f"it needs at least {_FEWEST_DECISIONS} decisions and a pair")

    table, is_shown = Table("Advice", *_COLUMNS, box=None), True
    for game in [flags.game] if flags.game else ADVISERS:
        for seats in [flags.seats] if flags.seats else SEATS:
            with console.status(f"{game}, {seats} seats"):
                endless = trials(game, seats, flags.pairs, f"bench-{flags.seed}")
                tried = list(islice(endless, flags.decisions))
            table.add_row(f"{game}, {seats} seats", *_figures(tried), style="bold")
            for kind, some in _by_kind(tried):
                table.add_row(f"  {kind}", *_figures(some))
            gained, margin = _wins_gained(tried)
            is_shown &= gained > margin
    console.print(table)
    return int(not is_shown)


def _by_kind(tried: Sequence[Trial]) -> list[tuple[str, list[Trial]]]:
    by_kind = defaultdict(list)
    for each in tried:
        by_kind["{}: {} -> {}".format(*kind_of(each.mistake))].append(each)
    return [
        (kind, by_kind[kind]) for kind in sorted(by_kind) if len(by_kind[kind]) >= _FEWEST_DECISIONS
    ]


def _wins_gained(tried: Sequence[Trial]) -> tuple[float, float]:
    """A decision counts once, however many pairs it had."""
    return mean_and_margin([each.better_wins - each.made_wins for each in tried])


def _figures(tried: Sequence[Trial]) -> list[str]:
    gained, margin = _wins_gained(tried)
    return [
        str(len(tried)),
        f"{fmean(each.made_wins for each in tried):.1%}",
        f"{fmean(each.better_wins for each in tried):.1%}",
        f"{100 * gained:+.1f} ± {100 * margin:.1f}",
        f"{fmean(each.mistake.gain for each in tried):.0f}",
        "{:+.0f} ± {:.0f}".format(*mean_and_margin([each.lead_gained for each in tried])),
    ]


if __name__ == "__main__":
    sys.exit(main())
