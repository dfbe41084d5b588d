"""Fits one variant's weights, and measures how much its play varies between equal players."""

import statistics
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

from roundtrip.bots.review.analysis import luck_and_play
from roundtrip.bots.review.registry import MODELS
from roundtrip.bots.review.weights import Weights
from roundtrip.tools.review import regression, self_play
from roundtrip.tools.review.matchups import LEVELS, SEAT_COUNTS, VARIANTS, Matchup
from roundtrip.tools.review.samples import Samples, play_samples

Item = TypeVar("Item")

_BATCH = 10


def fit_weights(
    pool: Executor,
    variant: str,
    games: int,
    margin_games: int,
    seed: int,
    tick: Callable[[], None] = lambda: None,
) -> Weights:
    """`margin_games` are played at each seat count. `tick` is called after every game."""

    def ticking(items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            tick()
            yield item

    seeds = [f"fit/{variant}/{seed}/{number}" for number in range(games)]
    played = pool.map(partial(play_samples, variant), seeds, chunksize=_BATCH)
    weights = Weights(named(variant, regression.fit(Samples.joined(ticking(played)))), {})
    margins = {}
    for seats in SEAT_COUNTS:
        play = partial(_play_among_equals, variant, weights, seats, seed)
        plays = ticking(pool.map(play, range(margin_games), chunksize=_BATCH))
        sizes = [abs(play) for game in plays for play in game]
        margins[seats] = round(statistics.quantiles(sizes, n=10, method="inclusive")[-1], 2)
    return Weights(weights.columns, margins)


def named(variant: str, weights: regression.Matrix) -> dict[str, list[float]]:
    matchup = Matchup(VARIANTS[variant].game, LEVELS, VARIANTS[variant].options[0])
    opening = next(self_play.steps(*matchup.seated(), "", matchup.options))
    features = MODELS[matchup.game].features(opening.game.board, opening.room.game)
    return dict(zip(features.columns, weights.round(4).tolist(), strict=True))


def _play_among_equals(
    variant: str, weights: Weights, seats: int, seed: int, number: int
) -> list[float]:
    levels = [LEVELS[number % len(LEVELS)]] * seats
    matchup = Matchup(VARIANTS[variant].game, levels, VARIANTS[variant].options[0])
    replay = matchup.replay(f"margin/{variant}/{seed}/{seats}/{number}")
    return [seat.play for seat in luck_and_play(replay, weights).seats]
