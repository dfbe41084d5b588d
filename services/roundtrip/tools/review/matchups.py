"""The games, levels and options at which the weights are fitted and measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from roundtrip.bots.bot import Bot
from roundtrip.bots.review.weights import CASH_FACTOR
from roundtrip.games.game import Game, Millis
from roundtrip.games.options import STARTING_CASH
from roundtrip.tools.review import self_play
from roundtrip.v1.replay_pb2 import Replay

LEVELS = ("easy", "normal", "hard")
SEAT_COUNTS = (2, 3, 4)
MOST_SEATS = max(SEAT_COUNTS)

_THINKING_MS = (800, 8_000)
_EQUAL_SHARE = 0.5
_OTHER_CASH_SHARE = 0.15


@dataclass(frozen=True)
class Variant:
    """The games that share weights."""

    game: str
    options: Sequence[Mapping[str, str]]
    """Each is as likely as any other. The first is the usual."""
    games: int
    """How many a fit plays unless it is told otherwise."""
    margin_games: int = 60
    """How many more it plays at each seat count, to measure play's margin."""
    least_share: float = 0.05
    """Of a game's positions, that the fit keeps while the end of its time is far off."""


VARIANTS: Mapping[str, Variant] = {
    "travel": Variant(
        "travel", [*[{}] * 10, *({"minutes": str(it)} for it in (5, 10, 10, 30, 45, 120))], 3000
    ),
    "highway": Variant(
        "highway",
        [
            *[{}] * 9,
            {"salary": "claim"},
            *({"minutes": str(it)} for it in (10, 15, 20, 60)),
            *[{"victory": "last-standing"}] * 2,
        ],
        2200,
    ),
    "highway-five-routes": Variant(
        "highway", [{"victory": "five-routes"}], 700, margin_games=30, least_share=0.2
    ),
}


@dataclass(frozen=True)
class Matchup:
    game: str
    levels: Sequence[str]
    """In seat order."""
    options: Mapping[str, str] = field(default_factory=dict)
    thinking_ms: Millis = self_play.USUAL_THINKING_MS

    def seated(self) -> tuple[Game, list[Bot]]:
        bots = [self_play.bot_of(self.game, level) for level in self.levels]
        return self_play.built_in(self.game), bots

    def replay(self, seed: str) -> Replay:
        return self_play.replay_of(*self.seated(), seed, self.options, self.thinking_ms)


def any_levels(seats: int, random: Random) -> list[str]:
    levels = random.choices(LEVELS, k=seats)
    return levels[:1] * seats if random.random() < _EQUAL_SHARE else levels


def any_matchup(variant: str, random: Random) -> Matchup:
    game, seats = VARIANTS[variant].game, random.choice(SEAT_COUNTS)
    levels = any_levels(seats, random)
    options = dict(random.choice(VARIANTS[variant].options))
    if random.random() < _OTHER_CASH_SHARE:
        usual = int(self_play.built_in(game).board_defaults()[STARTING_CASH])
        options[STARTING_CASH] = str(round(usual * CASH_FACTOR ** random.uniform(-1, 1)))
    least, most = _THINKING_MS
    return Matchup(game, levels, options, round(least * (most / least) ** random.random()))
