"""A player's decision against the hard bot's, both valued as that bot values its own moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from roundtrip.bots.adviser import Adviser
from roundtrip.bots.review.decisions import Decision
from roundtrip.games.game import Game, Money, Seat
from roundtrip.table import step, views
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, PHASE_RUNNING, Choice, Command, Update

_DEBT = "debt"
_UNUSED = Random(0)
"""The hard bots leave nothing to chance."""


@dataclass(frozen=True)
class Mistake:
    """A decision that the bot values below its own, by however little."""

    decision: Decision
    update: Update
    """What the seat was shown before its first move."""
    made: Choice
    better: Choice
    """Where the two differ. Both are among that update's choices."""
    better_moves: Sequence[Move]
    """All that the bot would have done at the prompt."""
    gain: Money

    @property
    def seat(self) -> Seat:
        return self.update.own.seat


class _Played(NamedTuple):
    update: Update
    choice: Choice


class Judge:
    def __init__(self, game: Game, adviser: Adviser) -> None:
        self._game, self._adviser = game, adviser

    def mistake(self, decision: Decision) -> Mistake | None:
        room = for_bots(decision.room)
        made = self._play(room, decision.moves)
        if not made or not self._is_a_real_choice(made[0].update):
            return None
        if room.prompt.kind == _DEBT:
            mistake = self._in_debt(decision, made, self._play(room))
        else:
            mistake = self._in_answer(decision, made)
        return mistake if mistake and mistake.gain > 0 else None

    def _is_a_real_choice(self, update: Update) -> bool:
        """A damaged replay may show a prompt that the rules would not have opened."""
        _, cash = self._adviser.square_and_cash(update)
        choices = update.own.choices
        return len(choices) > 1 and all(choice.cost <= cash for choice in choices)

    def _in_answer(self, decision: Decision, made: Sequence[_Played]) -> Mistake | None:
        """Sales are set against the best that their cash allowed, whatever was done with it."""
        update, choice = made[0]
        better = self._best(update)
        if better.choice == choice:
            return None
        valued = [*made[:-1], self._best(made[-1].update)] if len(made) > 1 else made
        gain = self._value([better]) - self._value(valued)
        return Mistake(decision, update, choice, better.choice, [better.choice.move], round(gain))

    def _in_debt(
        self, decision: Decision, made: Sequence[_Played], better: Sequence[_Played]
    ) -> Mistake | None:
        """All the sales are valued together, so their order does not matter."""
        update = made[0].update
        sold, unsold = self._extra(made, better, update), self._extra(better, made, update)
        if not (sold and unsold):
            return None
        gain = self._value(better) - self._value(made)
        moves = [each.choice.move for each in better]
        return Mistake(decision, update, sold, unsold, moves, round(gain))

    def _extra(
        self, sales: Sequence[_Played], others: Sequence[_Played], update: Update
    ) -> Choice | None:
        """The first of the sales that the others do not match, as the update offered it."""
        unmatched = [self._adviser.sold(each.choice.move) for each in others]
        for each in sales:
            if (square := self._adviser.sold(each.choice.move)) not in unmatched:
                return self._adviser.choice(update, each.choice.move)
            unmatched.remove(square)
        return None

    def _play(self, room: Room, moves: Sequence[Move] | None = None) -> list[_Played]:
        """The moves, or else the bot's, until the prompt closes. Empty if they do not fit."""
        played: list[_Played] = []
        prompt = room.prompt
        while moves is None or len(played) < len(moves):
            update = views.public_update(self._game, room)
            update.own.CopyFrom(views.own_part(self._game, room, prompt.seat, for_bot=True))
            if moves is None:
                choice: Choice | None = self._best(update).choice
            else:
                choice = self._adviser.choice(update, moves[len(played)])
            if choice is None:
                break
            played.append(_Played(update, choice))
            if self._adviser.sold(choice.move) is not None:
                command = Command(prompt=prompt.id, move=choice.move)
                sale = step.apply_command(self._game, room, 0, prompt.seat, command, by_bot=True)
                room = sale.room
                if room.prompt.id == prompt.id and room.phase == PHASE_RUNNING:
                    continue
            return played if moves is None or len(played) == len(moves) else []
        return []

    def _best(self, update: Update) -> _Played:
        move = self._adviser.bot.choose(update, _UNUSED)
        return _Played(update, next(each for each in update.own.choices if each.move == move))

    def _value(self, played: Sequence[_Played]) -> float:
        return sum(self._adviser.value(update, choice) for update, choice in played)


def for_bots(room: Room) -> Room:
    """A copy that runs, with a bot in every seat."""
    copy = Room()
    copy.CopyFrom(room)
    copy.phase = PHASE_RUNNING
    for seat in copy.seats:
        seat.control = CONTROL_BOT
    return copy
