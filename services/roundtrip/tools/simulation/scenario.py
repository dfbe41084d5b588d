"""What a seed chooses before the run: the cluster's size, the settings and the players."""

import copy
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from random import Random

from roundtrip.games.game import Game, Millis
from roundtrip.games.registry import GAMES, load_game
from roundtrip.mesh.membership import BOTS, CLOCK, ENGINE, GATEWAY, MATCHMAKING
from roundtrip.plans import SHORTEST_HOLD_MS
from roundtrip.runtime.settings import Settings
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BotLevel


class Behaviour(Enum):
    ATTENTIVE = "answers and reconnects at once"
    TRADING = "is attentive, and makes offers"
    LEAVING = "is attentive, until it gives up its seat"
    DISCONNECTING = "is attentive, but once disconnects for a while"
    SILENT = "stays connected and answers nothing"
    NO_SHOW = "never connects"
    CANCELLING = "cancels its ticket, and is attentive if that was too late"
    SPECTATOR = "has no seat"


_WEIGHTS = {
    Behaviour.ATTENTIVE: 10,
    Behaviour.TRADING: 5,
    Behaviour.LEAVING: 2,
    Behaviour.DISCONNECTING: 3,
    Behaviour.SILENT: 2,
    Behaviour.NO_SHOW: 1,
}
_QUEUE_WEIGHTS = _WEIGHTS | {Behaviour.NO_SHOW: 0, Behaviour.CANCELLING: 3}
_ENGINES = {1: 380, 2: 440, 3: 110, 4: 30} | dict.fromkeys(range(5, 17), 3)
"""Each number's weight. A run's cost grows with its square, and most faults need only two."""
_LONG_FAULTS_S = 60
"""Outlasts the clock's grace for missing players and, at the highest time scale, a hold too."""


@dataclass(frozen=True)
class Party:
    """Players who set out to play together. Each player is named by its id."""

    rules: LobbyRules
    friends: Mapping[str, Behaviour] = field(default_factory=dict)
    """The first opens a lobby, and the others join by its code."""
    bots: Sequence[BotLevel.ValueType] = ()
    strangers: Mapping[str, Behaviour] = field(default_factory=dict)
    """They join the queue, and may be seated with any party."""
    spectators: Sequence[str] = ()
    arrives_s: float = 0


@dataclass(frozen=True)
class Scenario:
    settings: Settings
    replicas: Mapping[str, int]
    """How many of each service."""
    faults_s: float
    """How long the faults go on."""
    last_round_ms: Millis
    parties: Sequence[Party]

    def games(self) -> list[Game]:
        return [_shortened(game, self.last_round_ms) for game in _games(self.settings.boards_dir)]


def choose_scenario(random: Random, boards_dir: Path | None = None) -> Scenario:
    (engines,) = random.choices([*_ENGINES], [*_ENGINES.values()])
    most = 2 if engines < 8 else 3
    replicas = {
        ENGINE: engines,
        GATEWAY: random.choice((1, 2, 2, most)),
        **{each: random.choice((1, 1, most)) for each in (MATCHMAKING, CLOCK, BOTS)},
    }
    time_scale = random.choice((1, 2, 4, 4, 4))
    settings = Settings.model_construct(
        time_scale=time_scale,
        partitions=8 if engines < 4 else 64,
        batch_window_ms=random.choice((0, 20, 50)),
        queue_bots_after_seconds=2,
        boards_dir=boards_dir,
    )
    # Time for an outage that outlasts a prompt, and at the highest scale a hold.
    faults_s = 15 + 30 / time_scale
    last_round_ms = int(faults_s * time_scale * random.uniform(200, 500))
    if time_scale == 4 and random.random() < 0.2:
        faults_s = _LONG_FAULTS_S
    count = random.randint((engines + 1) // 2, engines + 1)
    parties = [_choose_party(random, number) for number in range(count)]
    return Scenario(settings, replicas, faults_s, last_round_ms, parties)


@functools.cache
def _games(boards_dir: Path | None) -> list[Game]:
    return [load_game(name, boards_dir) for name in GAMES]


def _shortened(game: Game, last_round_ms: Millis) -> Game:
    """The same game, whose last round comes early."""

    def set_up(state: GameState, seats: int, options: Mapping[str, str]) -> Millis:
        game.set_up(state, seats, options)
        return last_round_ms

    short = copy.copy(game)
    short.set_up = set_up  # type: ignore[method-assign]
    return short


def _choose_party(random: Random, number: int) -> Party:
    info = random.choice([*GAMES.values()]).info
    seats = random.randint(info.least_seats, info.most_seats)
    options = {each.name: random.choice(each.choices) for each in info.options if each.choices}
    has_lobby = random.random() < 0.65
    is_open = not has_lobby or random.random() < 0.25
    rules = LobbyRules(
        game=info.game,
        seats=seats,
        options=options,
        hold_ms=SHORTEST_HOLD_MS,
        open_to_queue=is_open,
    )
    friends, bots, strangers = {}, [], {}
    for seat in range(1, seats + 1):
        player_id = f"party{number}-p{seat}"
        if seat > 1 and random.random() < 0.3:
            bots.append(random.choice(BotLevel.values()[1:]))
        elif has_lobby and not (is_open and seat > info.least_seats):
            # A lobby that is open to the queue does not wait long for an absent member.
            weights = _WEIGHTS | {Behaviour.NO_SHOW: 0} if is_open else _WEIGHTS
            (friends[player_id],) = random.choices([*weights], [*weights.values()])
        else:
            (strangers[player_id],) = random.choices([*_QUEUE_WEIGHTS], [*_QUEUE_WEIGHTS.values()])
    spectators = [f"party{number}-spectator"] if random.random() < 0.25 else []
    arrives_s = random.uniform(0, 12) if number and random.random() < 0.6 else 0
    return Party(rules, friends, bots, strangers, spectators, arrives_s)
