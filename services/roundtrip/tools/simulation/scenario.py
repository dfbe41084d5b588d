"""What a seed chooses before the run: the settings, the rooms and their players."""

import copy
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from random import Random

from roundtrip.games.game import Game, Millis
from roundtrip.games.registry import GAMES, load_game
from roundtrip.plans import SHORTEST_HOLD_MS
from roundtrip.runtime.settings import Settings
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.table_pb2 import BotLevel, Plan, Player


class Behaviour(Enum):
    ATTENTIVE = "answers and reconnects at once"
    TRADING = "is attentive, and makes offers"
    LEAVING = "is attentive, until it gives up its seat"
    DISCONNECTING = "is attentive, but once disconnects for a while"
    SILENT = "stays connected and answers nothing"
    NO_SHOW = "never connects"
    SPECTATOR = "has no seat"


_WEIGHTS = {
    Behaviour.ATTENTIVE: 10,
    Behaviour.TRADING: 5,
    Behaviour.LEAVING: 2,
    Behaviour.DISCONNECTING: 3,
    Behaviour.SILENT: 2,
    Behaviour.NO_SHOW: 1,
}


@dataclass(frozen=True)
class RoomScenario:
    room_id: str
    plan: Plan
    seed: bytes
    opens_at: float
    behaviours: Mapping[str, Behaviour]
    """By player id."""


@dataclass(frozen=True)
class Scenario:
    settings: Settings
    faults_s: float
    """How long the faults go on."""
    last_round_ms: Millis
    games: list[Game]
    rooms: list[RoomScenario]


def choose_scenario(random: Random) -> Scenario:
    time_scale = random.choice((1, 2, 4, 4, 4))
    settings = Settings.model_construct(
        time_scale=time_scale, partitions=8, batch_window_ms=random.choice((0, 20, 50))
    )
    # Time for an outage that outlasts a prompt, and at the highest scale a hold.
    faults_s = 15 + 30 / time_scale
    last_round_ms = int(faults_s * time_scale * random.uniform(200, 600))
    games = [_shortened(game, last_round_ms) for game in built_in_games()]
    rooms = [_choose_room(random, game, faults_s) for game in games]
    return Scenario(settings, faults_s, last_round_ms, games, rooms)


@functools.cache
def built_in_games() -> list[Game]:
    return [load_game(name) for name in GAMES]


def _shortened(game: Game, last_round_ms: Millis) -> Game:
    """The same game, whose last round comes early."""

    def set_up(state: GameState, seats: int, options: Mapping[str, str]) -> Millis:
        game.set_up(state, seats, options)
        return last_round_ms

    short = copy.copy(game)
    short.set_up = set_up  # type: ignore[method-assign]
    return short


def _choose_room(random: Random, game: Game, faults_s: float) -> RoomScenario:
    info = game.info
    room_id = f"{info.game}-{random.getrandbits(16):04x}"
    options = {each.name: random.choice(each.choices) for each in info.options if each.choices}
    plan, behaviours = Plan(game=info.game, options=options, hold_ms=SHORTEST_HOLD_MS), {}
    for seat in range(1, random.randint(info.least_seats, info.most_seats) + 1):
        if seat > 1 and random.random() < 0.3:
            plan.occupants.add(bot=random.choice(BotLevel.values()[1:]))
        else:
            player_id = f"{info.game}-p{seat}"
            plan.occupants.add(player=Player(id=player_id))
            (behaviours[player_id],) = random.choices([*_WEIGHTS], [*_WEIGHTS.values()])
    if random.random() < 0.25:
        behaviours[f"{info.game}-spectator"] = Behaviour.SPECTATOR
    opens_at = random.uniform(0, faults_s / 2) if random.random() < 0.25 else 0
    return RoomScenario(room_id, plan, random.randbytes(32), opens_at, behaviours)
