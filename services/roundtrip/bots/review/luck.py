"""A roll's or a card's luck: the chances after it, less their mean over all that could have come.

Each outcome is tried on the real rules. A trial stops where it would need one more roll or card,
and that position is valued as it stands. So a roll and the card that it leads to are counted apart,
and each has a mean of exactly zero, however good or poor the chance function is.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from roundtrip.bots.review.chance import Chances
from roundtrip.bots.review.errors import Cause, Unreviewable
from roundtrip.bots.review.features import DRAWING
from roundtrip.bots.review.registry import MODELS
from roundtrip.games.game import Game, Money, Seat, Square
from roundtrip.refusal import Refused
from roundtrip.table.rng import Rng
from roundtrip.table.timing import has_ended
from roundtrip.table.transition import Transition
from roundtrip.v1.games_pb2 import GameEvent
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import Event

Dice = tuple[int, int]
RollOrCard = Dice | int
"""A roll, or an index into the board's cards."""

_MOST_DEFAULTS = 20
"""In the one turn that a hard stop plays out."""


class Luck(NamedTuple):
    """In seat order."""

    of_rolls: list[float]
    of_cards: list[float]


def rolls_and_cards(game: Game, events: Iterable[Event]) -> list[RollOrCard]:
    came: list[RollOrCard] = []
    for event in events:
        kind = event.WhichOneof("kind")
        if kind == "rolled":
            came.append((event.rolled.first, event.rolled.second))
        elif kind == "drew":
            came.append(game.board.cards[:].index(event.drew.card))
    return came


def luck_of_step(
    game: Game,
    value: Callable[[Room], Chances],
    before: Room,
    after: Room,
    came: Sequence[RollOrCard],
) -> Luck:
    """Raises Unreviewable unless what came leads from the one room to the other.

    In both games, the only move that rolls or draws is a prompt's default.
    """
    room = Room()
    room.CopyFrom(before)
    room.setup.ClearField("plan")
    room.time_ms = after.time_ms
    luck = Luck([0.0] * len(room.seats), [0.0] * len(room.seats))
    to_come = list(came)
    try:
        for _ in range(_MOST_DEFAULTS):
            room = _take_default(game, value, room, to_come, luck)
            if has_ended(room) or room.time_ms < room.setup.hard_stop_ms:
                break
            if not (to_come or has_ended(after)):
                break
    except (Refused, _Mismatch):
        raise Unreviewable(Cause.IMPOSSIBLE_STEP, after.number) from None
    if to_come or _essence(room) != _essence(after):
        raise Unreviewable(Cause.IMPOSSIBLE_STEP, after.number)
    return luck


def _take_default(
    game: Game, value: Callable[[Room], Chances], room: Room, to_come: list[RollOrCard], luck: Luck
) -> Room:
    """Takes the move's outcomes from `to_come`, and adds their luck."""
    trial = _Trial(game, room, ())
    while trial.awaited is not None:
        if not to_come or isinstance(outcome := to_come.pop(0), int) != bool(trial.awaited):
            raise _Mismatch
        odds: dict[RollOrCard, float]
        if isinstance(outcome, int):
            odds, total = dict.fromkeys(trial.awaited, 1 / len(trial.awaited)), luck.of_cards
        else:
            odds, examples = _rolls(game.info.game, room.prompt.kind)
            outcome, total = examples[outcome], luck.of_rolls
        if outcome not in odds:
            raise _Mismatch
        so_far = trial.given
        for each, chance in odds.items():
            tried = _Trial(game, room, (*so_far, each))
            if each == outcome:
                trial = tried
            weight = (each == outcome) - chance
            for index, seats_chance in enumerate(value(tried.room)):
                total[index] += weight * seats_chance
    return trial.room


@cache
def _rolls(game: str, prompt: str) -> tuple[dict[RollOrCard, float], dict[Dice, Dice]]:
    """An example of each class with the class's probability, and every roll's example."""
    firsts: dict[Hashable, Dice] = {}
    examples = {
        (first, second): firsts.setdefault(
            MODELS[game].dice_class(prompt, first, second), (first, second)
        )
        for first, second in product(range(1, 7), repeat=2)
    }
    return {dice: ways / 36 for dice, ways in Counter(examples.values()).items()}, examples


def _essence(room: Room) -> tuple[object, ...]:
    prompt = None if has_ended(room) else (room.prompt.seat, room.prompt.kind)
    return room.game, room.round, prompt, [seat.bankruptcy for seat in room.seats[:]]


class _Mismatch(Exception):
    """The replay's rolls and cards are not the ones that the rules ask for."""


class _Awaiting(Exception):
    def __init__(self, cards: list[int]) -> None:
        self.cards = cards


class _Given(Rng):
    def __init__(self, given: Iterable[RollOrCard]) -> None:
        self._given = iter(given)

    def roll(self, state: Room.RngState) -> Dice:
        if not isinstance(dice := next(self._given, None), tuple):
            raise _Awaiting([])
        return dice

    def draw(self, state: Room.RngState, cards: int) -> int:
        if not state.deck:
            state.deck.extend(sorted(set(range(cards)) - set(state.held)))
        if not isinstance(card := next(self._given, None), int):
            raise _Awaiting(state.deck[:])
        state.deck.remove(card)
        return card


class _Trial(Transition):
    """The open prompt's default, played as far as the given outcomes take it.

    It skips the commonest events and the deadlines, which no chance depends on.
    """

    def __init__(self, game: Game, before: Room, given: tuple[RollOrCard, ...]) -> None:
        super().__init__(game, before, 0, _Given(given))
        self.given = given
        self.awaited: list[int] | None = None
        """If it stopped short: the cards that could be drawn, or none for a roll."""
        try:
            game.answer(self, self.prompt.seat, game.prompts[self.prompt.kind].default)
        except _Awaiting as awaiting:
            self.awaited = awaiting.cards
            if awaiting.cards:
                self.prompt.kind = DRAWING

    def ask(self, kind: str, *, renew_turn_time: bool = False) -> None:
        self.prompt.kind = kind

    def walked(self, seat: Seat, origin: Square, square: Square, steps: int) -> None:
        pass

    def paid(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        pass

    def tell(self, event: GameEvent, only: Iterable[Seat] | None = None) -> None:
        pass
