"""Tunes a hard bot's weights by playing.

This is simultaneous perturbation (SPSA). Each step perturbs every weight up or down at random,
plays the same games with that change and with its opposite, and moves toward the better side.
Two things cut the noise: both sides get the same dice, and a game is scored by its margin,
squashed toward 0 and 1, rather than by who won.

Weights change by factors, so each keeps its sign. Seeds begin with `tune` or `trial`, which no
seed of `roundtrip arena` does.
"""

import itertools
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from functools import partial
from random import Random

from roundtrip.tools.arena.grounds import GROUNDS
from roundtrip.tools.arena.match import Match
from roundtrip.tools.arena.series import Series, play_series
from roundtrip.v1.games_pb2 import Board

Weights = Mapping[str, float]

_GAMES_A_TABLE = 8
_PERTURBATION = 0.25
_STEP_SIZE = 0.03
_CLOSE_MARGIN = 0.1
"""As a share of the table's mean net worth."""


def search(
    pool: Executor, game: str | Board, start: Weights, steps: int, seed: int
) -> Iterator[Weights]:
    """Yields the best estimate after each step: the mean of where the search has been of late."""
    random = Random(f"tune/{seed}")
    logs = {name: math.log(weight) for name, weight in start.items()}
    mean, squares = dict(logs), 0.0
    for step in range(1, steps + 1):
        signs = {name: random.choice((-1, 1)) for name in logs}
        sides = [
            {name: math.exp(log + side * signs[name] * _PERTURBATION) for name, log in logs.items()}
            for side in (1, -1)
        ]
        up, down = scores(pool, game, sides, _GAMES_A_TABLE, f"tune/{seed}/{step}")
        squares += (up - down) ** 2
        slope = (up - down) / math.sqrt(squares / step) if squares else 0
        for name in logs:
            logs[name] += _STEP_SIZE * slope * signs[name]
            mean[name] += (logs[name] - mean[name]) * 2 / (step + 1)
        yield {name: float(f"{math.exp(log):.3g}") for name, log in mean.items()}


def scores(
    pool: Executor, game: str | Board, candidates: Iterable[Weights], games: int, seed: str
) -> list[float]:
    """From 0 to 1, close to a win rate. Every candidate plays the same games at each table.

    A game's name stands for its built-in board.
    """
    name, board = (game, None) if isinstance(game, str) else (game.game, game)
    ground = GROUNDS[name]
    tables = ([ground.greedy], [ground.greedy] * 3, [ground.random] * 3)

    def play(weights: Weights) -> list[Iterator[Match]]:
        hard = partial(ground.hard, weights=weights)
        series = [Series(name, [hard, *each], seed, board=board) for each in tables]
        return [play_series(pool, each, games) for each in series]

    playing = [play(weights) for weights in candidates]
    return [statistics.fmean(map(_score, itertools.chain(*each))) for each in playing]


def _score(match: Match) -> float:
    own, *others = worths = [result.worth for result in match.results]
    margin = (own - max(others)) / max(1, statistics.fmean(worths))
    return 1 / (1 + math.exp(-margin / _CLOSE_MARGIN))
