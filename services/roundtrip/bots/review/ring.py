"""What the next few rolls bring a token, beyond what as many rolls bring in the long run."""

from collections.abc import Sequence
from operator import mul

from roundtrip.bots.odds import Odds
from roundtrip.games.game import Money

DEPTHS = 3
"""Tables are for one roll, for two, and for many."""
_FORESEEN_ROLLS = 8
_FADING = 0.85
"""What each roll after the second counts for against the one before, since tolls change."""
_MIXING_ROLLS = 40
_FARTHEST_STEPS = 18


class Ring:
    def __init__(self, odds: Odds, salary: Money, incomes: Sequence[float]) -> None:
        """`incomes` is what the bank pays on each square, or takes."""
        self.first, self.steady = odds.first, odds.steady
        self.salary, self.incomes = salary, incomes
        self.visits = self._extra_visits()
        """By depth, origin and square."""
        gains = [self._gain(origin) for origin in range(len(incomes))]
        self.mean_gain = sum(map(mul, gains, self.steady))
        """What the bank pays for an average roll."""
        self.gains = self._extra_gains([gain - self.mean_gain for gain in gains])
        """By depth and origin."""

    def _gain(self, origin: int) -> float:
        squares, gain = len(self.incomes), 0.0
        for square, chance in enumerate(self.first[origin]):
            passes_start = square < origin and (square - origin) % squares <= _FARTHEST_STEPS
            gain += chance * (self.incomes[square] + self.salary * passes_start)
        return gain

    def _extra_gains(self, gains: list[float]) -> list[list[float]]:
        totals = [gains]
        for _ in range(_MIXING_ROLLS):
            gains = [sum(map(mul, row, gains)) for row in self.first]
            totals.append([total + gain for total, gain in zip(totals[-1], gains, strict=True)])
        return [totals[0], totals[1], totals[-1]]

    def _extra_visits(self) -> list[list[list[float]]]:
        columns = list(zip(*self.first, strict=True))
        extra = [[a - b for a, b in zip(row, self.steady, strict=True)] for row in self.first]
        totals = [extra]
        for roll in range(_FORESEEN_ROLLS - 1):
            extra = [[sum(map(mul, row, column)) for column in columns] for row in extra]
            totals.append(
                [
                    [total + _FADING**roll * more for total, more in zip(*rows, strict=True)]
                    for rows in zip(totals[-1], extra, strict=True)
                ]
            )
        return [totals[0], totals[1], totals[-1]]
