"""Seeded random play of any game: moves, junk, waits, disconnections and leaving."""

import contextlib
import random
from dataclasses import dataclass

from roundtrip.refusal import Refused
from roundtrip.table import views
from roundtrip.table.rng import SEED_BYTES, SEEDED
from roundtrip.table.setup import new_room
from roundtrip.table.timing import has_ended, scaled
from roundtrip.table.transition import Transition
from roundtrip.tools.script.harness import Harness
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, Command, Occupant, Plan, Player

MOST_ROUNDS_OF_ACTION = 20_000


@dataclass
class Step:
    before: Room
    transition: Transition
    command: Command | None


def choices_of(game, room, seat):
    """What is listed for whoever controls the seat."""
    for_bot = room.seats[seat - 1].control != CONTROL_HUMAN
    return views.own_part(game, room, seat, for_bot=for_bot).choices


class RandomPlay(Harness):
    """Iterating plays the game to its end, and yields each step that the table takes."""

    def __init__(self, game, seats, options, seed):
        self.random = random.Random(seed)
        self.seats = range(1, seats + 1)
        occupants = [Occupant(player=Player(id=f"P{seat}")) for seat in self.seats]
        plan = Plan(game=game.info.game, options=options, occupants=occupants)
        room = new_room(game, "room", plan, self.random.randbytes(SEED_BYTES))
        super().__init__(game, room, SEEDED)
        self.refusals = 0
        self._steps = []
        self._command = None
        self._words = sorted(key.partition(".")[2] for key in game.board.names)

    def __iter__(self):
        actions = (self._choose, self._send_junk, self._wait, self._come_or_go, self._leave)
        for _ in range(MOST_ROUNDS_OF_ACTION):
            if has_ended(self.room):
                return
            (action,) = self.random.choices(actions, (100, 150, 50, 4, 0.2))
            action(self.random.choice(self.seats))
            yield from self._steps
            self._steps.clear()
        raise AssertionError("the game does not end")

    def _apply(self, transition):
        self._steps.append(Step(self.room, transition, self._command))
        super()._apply(transition)

    def _send(self, seat, command):
        stored = self.room.SerializeToString(deterministic=True)
        command.id = self.random.randbytes(6).hex()
        self._command = command
        try:
            self.command(seat, command)
        except Refused:
            self.refusals += 1
            assert self.room.SerializeToString(deterministic=True) == stored
        self._command = None

    def _choose(self, seat):
        if not choices_of(self.game, self.room, seat):
            seat = self.room.prompt.seat
        if choices := choices_of(self.game, self.room, seat):
            # Eager spenders run into debt, which is where the hard rules are.
            weights = [1 + choice.cost / 20 for choice in choices]
            self._send(seat, Command(move=self.random.choices(choices, weights)[0].move))

    def _send_junk(self, seat):
        command = Command()
        self._fill(getattr(command.move, self.game.info.game))
        self._send(seat, command)

    def _wait(self, _seat):
        self.wait(scaled(self.room, self.random.choice((0, 1, 3_000, 20_000, 31_000, 45_000))))

    def _come_or_go(self, seat):
        with contextlib.suppress(Refused):
            self.set_connected(seat, False)
            self.wait(self.random.choice((0, 10_000, 59_999) if seat == 1 else (5_000, 60_000)))
            self.set_connected(seat, True)
        self._send(seat, Command(resume=Command.Plain()))

    def _leave(self, seat):
        """P1 always stays, so that every game reaches a result."""
        if seat != 1:
            self._send(seat, Command(leave=Command.Plain()))

    def _fill(self, message):
        """Any message of its type. Most values are small, so that some of the junk is legal."""
        message.SetInParent()
        fields = [field for field in message.DESCRIPTOR.fields if not field.containing_oneof]
        fields += [self.random.choice(oneof.fields) for oneof in message.DESCRIPTOR.oneofs]
        for field in fields:
            if field.is_repeated:
                count = self.random.choice((0, 0, 0, 0, 1, 2))
                getattr(message, field.name).extend(self._value(field) for _ in range(count))
            elif field.message_type:
                self._fill(getattr(message, field.name))
            else:
                setattr(message, field.name, self._value(field))

    def _value(self, field):
        if field.type == field.TYPE_STRING:
            return self.random.choice((self.random.choice(self._words), "", "없는 곳"))
        extremes = (2**31 - 1, -1 if field.type == field.TYPE_INT32 else 2**32 - 1)
        return self.random.choice((0, 1, 2, 3, 4, self.random.randrange(41), *extremes))
