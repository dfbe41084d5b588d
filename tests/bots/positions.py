"""Rooms in a given position, and what a bot makes of them."""

from random import Random

from roundtrip.games.dialect import Words
from roundtrip.games.registry import DIALECTS, load_game
from roundtrip.table import step
from roundtrip.table.rng import SEED_BYTES
from roundtrip.table.seats import LiveSeating
from roundtrip.table.setup import begin, new_room
from roundtrip.tools.arena.grounds import bot_makers
from roundtrip.tools.arena.match import seats_update
from roundtrip.tools.script.harness import QueuedRng
from roundtrip.v1.table_pb2 import (
    BOT_LEVEL_NORMAL,
    PHASE_RUNNING,
    Command,
    Occupant,
    Plan,
    Player,
)

GAMES = {name: load_game(name) for name in ("travel", "highway")}
BOTS = {
    (name, level): make(game.board)
    for name, game in GAMES.items()
    for level, make in bot_makers(name).items()
}
HUMAN, BOT = 1, 2


class Scene:
    """A human in P1 against a bot in P2. `lines` are the `set` statements of a game script."""

    def __init__(self, name, *lines, first=BOT, minute=0, **options):
        self.name, self.game, self.rng = name, GAMES[name], QueuedRng()
        occupants = [Occupant(player=Player(id="mina")), Occupant(bot=BOT_LEVEL_NORMAL)]
        room = new_room(
            self.game, "room", Plan(occupants=occupants, options=options), bytes(SEED_BYTES)
        )
        room.phase, room.seats[0].connected, room.setup.first_seat = PHASE_RUNNING, True, first
        room.time_ms, room.round = int(minute * 60_000), 1 + int(minute * 60 / 16)
        for line in lines:
            words = Words(line.lower().split(), 2)
            seat = words.seat() if words.at_seat() else 0
            DIALECTS[name](self.game).place(room.game, seat, words)
        self.room = begin(self.game, room, self.rng).room

    def play(self, seat, line):
        """Makes a move, in the words of a game script."""
        self.take(seat, self.move(line, seat))
        return self

    def roll(self, first, second):
        self.rng.rolls.append((first, second))
        return self.play(self.room.prompt.seat, "roll")

    def take(self, seat, move):
        command = Command(prompt=self.room.prompt.id, move=move)
        self.room = step.apply_command(
            self.game, self.room, 0, seat, command, by_bot=seat == BOT, rng=self.rng
        ).room

    def move(self, line, seat=BOT):
        words = Words(line.lower().split(), 2)
        return DIALECTS[self.name](self.game).move(LiveSeating(self.room), seat, words)

    def update(self):
        return seats_update(self.game, self.room, BOT)

    def choice(self, level, seed=0):
        return BOTS[self.name, level].choose(self.update(), Random(seed))

    def chooses(self, level, line):
        return self.choice(level) == self.move(line)
