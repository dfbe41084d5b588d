"""A seeded game between bots, as the replay that its players would have saved.

The bots sit in people's seats and take about as long as people do, so that the replay has all that
a real one has, and passes `roundtrip verify`.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from random import Random

from roundtrip.bots.bot import Bot
from roundtrip.bots.registry import LEVELS
from roundtrip.client.client import REPLAY_FORMAT
from roundtrip.games.game import Game, Millis
from roundtrip.games.registry import load_game
from roundtrip.table import step, views
from roundtrip.table.rng import SEED_BYTES
from roundtrip.table.setup import begin, new_room
from roundtrip.table.timing import has_ended
from roundtrip.table.transition import Transition
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Command, Occupant, Plan, Player

USUAL_THINKING_MS = 3_000


def replay_of(
    game: Game,
    bots: Sequence[Bot],
    seed: str,
    options: Mapping[str, str] | None = None,
    thinking_ms: Millis = USUAL_THINKING_MS,
) -> Replay:
    replay = Replay(format=REPLAY_FORMAT, board=game.board)
    for each in steps(game, bots, seed, options, thinking_ms):
        replay.updates.append(views.public_update(game, each.room, each.events))
    return replay


def steps(
    game: Game,
    bots: Sequence[Bot],
    seed: str,
    options: Mapping[str, str] | None = None,
    thinking_ms: Millis = USUAL_THINKING_MS,
) -> Iterator[Transition]:
    """`bots` are in seat order. A move comes about `thinking_ms` after the last has been shown."""
    random = Random(seed)
    players = [Player(id=f"p{seat}", nickname=f"Guest {seat}") for seat in range(1, len(bots) + 1)]
    plan = Plan(options=options, occupants=[Occupant(player=player) for player in players])
    room = new_room(game, random.randbytes(8).hex(), plan, random.randbytes(SEED_BYTES))
    room.phase = PHASE_RUNNING
    for state in room.seats:
        state.connected = True
    yield (transition := begin(game, room))
    while not has_ended(room := transition.room):
        prompt = room.prompt
        seat, bot = prompt.seat, bots[prompt.seat - 1]
        if (move := bot.routine.get(prompt.kind)) is None:
            update = views.public_update(game, room, transition.events)
            update.own.CopyFrom(views.own_part(game, room, seat))
            move = bot.choose(update, random) or game.prompts[prompt.kind].default
        shown_ms = max(0, prompt.allowance_ends_ms - room.time_ms)
        elapsed_ms = shown_ms + round(thinking_ms * random.uniform(0.25, 1.75))
        command = Command(id=f"move-{room.number:04}", prompt=prompt.id, move=move)
        yield (transition := step.apply_command(game, room, elapsed_ms, seat, command))


@cache
def built_in(game: str) -> Game:
    return load_game(game)


@cache
def bot_of(game: str, level: str) -> Bot:
    """An `easy`, `normal` or `hard` one, on the built-in board."""
    bot: Bot = getattr(LEVELS[game], level)(built_in(game).board)
    return bot
