"""One game between bots, through the same step that the engine takes.

Each seat has dice of its own. So when a game is played again with another policy in one seat, the
tokens still travel much the same way, and the difference in the result is the policy's doing.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from roundtrip.bots.bot import Bot
from roundtrip.games.game import Game, Millis, Seat
from roundtrip.table import step, views
from roundtrip.table.rng import SEED_BYTES, Rng
from roundtrip.table.setup import begin, new_room
from roundtrip.table.timing import has_ended
from roundtrip.table.transition import Transition
from roundtrip.tools.arena import invariants
from roundtrip.tools.arena.grounds import GROUNDS
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import (
    CONTROL_BOT,
    PHASE_RUNNING,
    Command,
    Event,
    Occupant,
    Plan,
    Player,
    Result,
    Update,
)

_MOST_STEPS = 100_000


@dataclass(slots=True)
class SeatResult:
    """How one seat did."""

    win: float = 0
    """A shared win counts as its fraction."""
    worth: int = 0
    decisions: int = 0
    """Those that were not routine."""
    thinking_s: float = 0
    turn_order: int = 0
    """0 for the seat that began."""
    is_bankrupt: bool = False


@dataclass(frozen=True, slots=True)
class Match:
    results: Sequence[SeatResult]
    length_ms: Millis
    reason: Result.Reason.ValueType
    rounds: int = 0


class _PerSeatRng(Rng):
    """A stream of numbers for each seat and purpose."""

    def __init__(self, seed: str) -> None:
        self.asker: tuple[Seat, str] = (0, "")
        self._seed = seed
        self._streams: dict[tuple[Seat, str], Random] = {}

    def roll(self, state: Room.RngState) -> tuple[int, int]:
        first, second = divmod(self._stream(self.asker).randrange(36), 6)
        return first + 1, second + 1

    def draw(self, state: Room.RngState, cards: int) -> int:
        if not state.deck:
            state.deck.extend(card for card in range(cards) if card not in state.held)
        return state.deck.pop(int(self._stream((self.asker[0], "card")).random() * len(state.deck)))

    def _stream(self, key: tuple[Seat, str]) -> Random:
        if key not in self._streams:
            self._streams[key] = Random(f"{self._seed}/{key}")
        return self._streams[key]


def play_match(
    game: Game, bots: Sequence[Bot], options: Mapping[str, str], seed: str, *, check: bool = False
) -> Match:
    """`bots` are in seat order. Raises Refused on an illegal move, or InvariantError."""
    random, dice = Random(seed), _PerSeatRng(seed)
    transition = begin(game, _room_of_bots(game, len(bots), options, random), dice)
    return _play_on(transition, bots, random, dice, iter(()), check=check)


def roll_out(
    game: Game, room: Room, moves: Sequence[Move], bots: Sequence[Bot], seed: str
) -> Match:
    """Makes these moves in a room of bots, and lets the bots finish the game."""
    dice = _PerSeatRng(seed)
    return _play_on(step.refresh(game, room, 0), bots, Random(seed), dice, iter(moves))


def _play_on(
    transition: Transition,
    bots: Sequence[Bot],
    random: Random,
    dice: _PerSeatRng,
    forced: Iterator[Move],
    *,
    check: bool = False,
) -> Match:
    game = transition.game
    ground, results = GROUNDS[game.info.game], [SeatResult() for _ in bots]
    while not has_ended(room := transition.room):
        if room.number > _MOST_STEPS:
            raise invariants.InvariantError("every game ends")
        prompt = room.prompt
        dice.asker = seat, kind = prompt.seat, prompt.kind
        default = game.prompts[kind].default
        if (move := next(forced, None) or bots[seat - 1].routine.get(kind)) is None:
            update, began = seats_update(game, room, seat, transition.events), time.thread_time()
            move = bots[seat - 1].choose(update, random) or default
            results[seat - 1].thinking_s += time.thread_time() - began
            results[seat - 1].decisions += 1
        command, elapsed_ms = Command(prompt=prompt.id, move=move), ground.duration_ms(room, move)
        transition = step.apply_command(
            game, room, elapsed_ms, seat, command, by_bot=True, rng=dice
        )
        if check:
            invariants.check_step(game, room, transition)
            ground.check_step(room, transition)
            if move != default:
                invariants.check_default(game, room)
    winners = sum(standing.rank == 1 for standing in room.result.standings)
    for standing in room.result.standings:
        result = results[standing.seat - 1]
        result.win, result.worth = (standing.rank == 1) / winners, standing.worth
        result.turn_order = (standing.seat - room.setup.first_seat) % len(bots)
        result.is_bankrupt = room.seats[standing.seat - 1].bankruptcy > 0
    return Match(results, room.time_ms, room.result.reason, room.round)


def seats_update(game: Game, room: Room, seat: Seat, events: Sequence[Event] = ()) -> Update:
    """All that the seat's bot is given."""
    update = views.public_update(game, room, events)
    update.own.CopyFrom(views.own_part(game, room, seat, for_bot=True))
    return update


def _room_of_bots(game: Game, seats: int, options: Mapping[str, str], random: Random) -> Room:
    # A table opens only for people, so bots take over the seats before the first turn.
    occupants = [Occupant(player=Player(id=str(seat))) for seat in range(seats)]
    plan = Plan(options=options, occupants=occupants)
    room = new_room(game, "arena", plan, random.randbytes(SEED_BYTES))
    room.phase = PHASE_RUNNING
    for seat in room.seats:
        seat.control = CONTROL_BOT
    return room
