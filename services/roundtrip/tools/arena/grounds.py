"""What the arena needs to know of each game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from roundtrip.bots.bot import Bot, BotMaker
from roundtrip.bots.highway.hard import HardHighway
from roundtrip.bots.registry import LEVELS
from roundtrip.bots.travel.hard import HardTravel
from roundtrip.games.game import Millis
from roundtrip.games.registry import GAMES
from roundtrip.table.transition import Transition
from roundtrip.tools.arena import baselines, invariants
from roundtrip.v1.games_pb2 import GameInfo, Move
from roundtrip.v1.room_pb2 import Room

BOT_NAMES = ("easy", "normal", "hard", "random", "greedy")


@dataclass(frozen=True)
class Ground:
    random: BotMaker
    greedy: BotMaker
    hard: Callable[..., Bot]
    """Takes a board and `weights`."""
    duration_ms: Callable[[Room, Move], Millis]
    """The game time that passes before a move is made."""
    check_step: Callable[[Room, Transition], None]


GROUNDS: Mapping[str, Ground] = {
    "travel": Ground(
        baselines.RandomTravel,
        baselines.GreedyTravel,
        HardTravel,
        lambda room, _move: 8_000 if room.prompt.first_of_turn else 0,
        invariants.check_travel,
    ),
    "highway": Ground(
        baselines.RandomHighway,
        baselines.GreedyHighway,
        HardHighway,
        lambda _room, move: 6_000 if move.highway.HasField("roll") else 0,
        invariants.check_highway,
    ),
}


def info_of(game: str) -> GameInfo:
    return GAMES[game].info


def bot_makers(game: str) -> Mapping[str, BotMaker]:
    levels, ground = LEVELS[game], GROUNDS[game]
    makers = (levels.easy, levels.normal, levels.hard, ground.random, ground.greedy)
    return dict(zip(BOT_NAMES, makers, strict=True))
