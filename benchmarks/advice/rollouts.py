"""Criticised decisions, each played out to the end after the move made and after the advice."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

from benchmarks.advice.players import LEVELS, Paired, Slipping

from roundtrip.bots.bot import Bot
from roundtrip.bots.registry import ADVISERS
from roundtrip.bots.review.advice import criticised
from roundtrip.bots.review.mistakes import Mistake, for_bots
from roundtrip.bots.review.timeline import Timeline
from roundtrip.tools.arena.match import Match, roll_out
from roundtrip.tools.review.self_play import bot_of, built_in, replay_of

_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Trial:
    """One decision's means over its pairs of rollouts."""

    mistake: Mistake
    made_wins: float
    better_wins: float
    lead_gained: float
    """In final net worth, over the mean of the rivals who were still in play."""


def trials(game: str, seats: int, pairs: int, seed: str) -> Iterator[Trial]:
    """Of all the advice on one game after another, without end."""
    rules = built_in(game)
    adviser = ADVISERS[game](rules.board)
    for number in count():
        game_seed = f"{seed}/{game}/{seats}/{number}"
        bots = [bot_of(game, level) for level in Random(game_seed).choices(LEVELS, k=seats)]
        replay = replay_of(rules, [Slipping(bot) for bot in bots], f"{game_seed}/play")
        for mistakes in criticised(Timeline(replay), adviser, replay.updates).values():
            for mistake in mistakes:
                yield trial(mistake, bots, pairs, f"{game_seed}/{mistake.update.number}")


def trial(mistake: Mistake, bots: Sequence[Bot], pairs: int, seed: str) -> Trial:
    """The same players play on, without their slips. Each seat has the same dice in both."""
    room = for_bots(mistake.decision.room)
    rules, index = built_in(room.setup.plan.game), mistake.seat - 1
    rivals = [at for at, seat in enumerate(room.seats) if at != index and not seat.bankruptcy]
    made, better = [], []
    for pair in range(pairs):
        pair_seed = f"{seed}/{pair}"
        players = [Paired(bot, pair_seed) for bot in bots]
        made.append(roll_out(rules, room, mistake.decision.moves, players, pair_seed))
        better.append(roll_out(rules, room, mistake.better_moves, players, pair_seed))

    def wins(matches: Sequence[Match]) -> float:
        return statistics.fmean(match.results[index].win for match in matches)

    def lead(matches: Sequence[Match]) -> float:
        return statistics.fmean(
            match.results[index].worth - match.results[rival].worth
            for match in matches
            for rival in rivals
        )

    return Trial(mistake, wins(made), wins(better), lead(better) - lead(made))


def mean_and_margin(values: Sequence[float]) -> tuple[float, float]:
    """The margin is half of the mean's 95% interval."""
    return statistics.fmean(values), _Z * statistics.stdev(values) / math.sqrt(len(values))
