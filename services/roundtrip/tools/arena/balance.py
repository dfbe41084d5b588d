"""What matches between equal bots say of a board: its length, bankruptcies and fairness."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from roundtrip.tools.arena import stats
from roundtrip.tools.arena.match import Match


@dataclass(frozen=True)
class Spread:
    """The 10th, 50th and 90th percentiles."""

    low: float
    median: float
    high: float


@dataclass(frozen=True)
class WinRate:
    """With its 95% interval."""

    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Balance:
    games: int
    minutes: Spread
    rounds: Spread
    endings: Mapping[str, int]
    bankruptcies_per_game: float
    share_with_bankruptcy: float
    wins_by_turn_order: Sequence[WinRate]
    first_seat_advantage: float
    """The win rate of the seat that starts, less a fair share."""


def measure_balance(matches: Sequence[Match]) -> Balance:
    seats = len(matches[0].results)
    bankruptcies = [sum(each.is_bankrupt for each in match.results) for match in matches]
    wins = [0.0] * seats
    for match in matches:
        for result in match.results:
            wins[result.turn_order] += result.win
    rates = [each / len(matches) for each in wins]
    return Balance(
        games=len(matches),
        minutes=_spread([match.length_ms / 60_000 for match in matches]),
        rounds=_spread([match.rounds for match in matches]),
        endings=dict(stats.endings(matches)),
        bankruptcies_per_game=statistics.fmean(bankruptcies),
        share_with_bankruptcy=statistics.fmean(map(bool, bankruptcies)),
        wins_by_turn_order=[WinRate(rate, *stats.interval(rate, len(matches))) for rate in rates],
        first_seat_advantage=rates[0] - 1 / seats,
    )


def format_balance(balance: Balance) -> Iterator[str]:
    minutes, rounds, wins = balance.minutes, balance.rounds, balance.wins_by_turn_order
    first, fair = wins[0], 1 / len(wins)
    yield (
        f"Length:        {minutes.median:.1f} minutes and {rounds.median:.0f} rounds at the median."
        f" Four in five took {minutes.low:.1f} to {minutes.high:.1f} minutes."
    )
    yield f"Endings:       {', '.join(f'{name} {n}' for name, n in balance.endings.items())}."
    yield (
        f"Bankruptcies:  {balance.bankruptcies_per_game:.2f} a game."
        f" {balance.share_with_bankruptcy:.0%} of games had one or more."
    )
    yield f"Wins:          {', '.join(f'{each.rate:.1%}' for each in wins)}, in turn order."
    yield (
        f"First seat:    an advantage of {100 * balance.first_seat_advantage:+.1f} points over a"
        f" fair {fair:.1%}. The 95% interval is {100 * (first.low - fair):+.1f} to"
        f" {100 * (first.high - fair):+.1f}"
        + (", so it may be chance." if first.low <= fair <= first.high else ".")
    )


def _spread(values: Sequence[float]) -> Spread:
    ordered = sorted(values)
    tenth = len(ordered) // 10
    return Spread(ordered[tenth], statistics.median(ordered), ordered[-1 - tenth])
