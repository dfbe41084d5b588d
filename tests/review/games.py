"""Short seeded games to review."""

import base64
from functools import cache
from pathlib import Path

from tests.rules.random_play import RandomPlay
from tests.stored.snapshots import load

from roundtrip.client.client import REPLAY_FORMAT
from roundtrip.engine.pages import read_page
from roundtrip.table import views
from roundtrip.table.rng import SEEDED
from roundtrip.table.setup import new_room
from roundtrip.tools.review import self_play
from roundtrip.tools.script.harness import Harness
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.room_pb2 import Archive
from roundtrip.v1.table_pb2 import Command, Event, Occupant, Plan, Player

LEVELS = ("hard", "easy", "normal", "easy")
SHORT = {"travel": {"minutes": "5"}, "highway": {"minutes": "10"}}


def table(name, seats=2):
    """The game, and a bot for each seat."""
    return self_play.built_in(name), [self_play.bot_of(name, level) for level in LEVELS[:seats]]


@cache
def _played(name, seats, seed, options):
    return self_play.replay_of(*table(name, seats), seed, SHORT[name] | dict(options))


def played(name, seats=2, seed="1", **options):
    """A replay that the caller may change."""
    return Replay.FromString(_played(name, seats, seed, tuple(options.items())).SerializeToString())


def _begun(game, room):
    first = Event.AtSeat(seat=room.setup.first_seat)
    update = views.public_update(game, room, [Event(began=first), Event(turn_began=first)])
    return Replay(format=REPLAY_FORMAT, board=game.board, updates=[update])


class _Trading(RandomPlay):
    """Junk is seldom an offer that can be accepted, so trades take its place."""

    def _send_junk(self, seat):
        if not self.room.game.HasField("travel") or self.random.random() < 0.85:
            return
        other, owners = self.random.choice(self.seats), self.room.game.travel.owners[:]
        give, take = (
            [at for at, it in enumerate(owners) if it == party and self.random.random() < 0.2]
            for party in (seat, other)
        )
        cash = {self.random.choice(("give_cash", "take_cash")): self.random.choice((0, 5, 80))}
        offer = {"receiver": other, "terms": {"give": give, "take": take} | cash}
        self._send(seat, Command(move={"travel": {"offer": offer}}))
        if self.random.random() < 0.8:
            accept = {"offer": self.room.game.travel.offers_made}
            self._send(other, Command(move={"travel": {"accept": accept}}))


def played_at_random(game, seats, options, seed, hard_stop_ms=None):
    """With timeouts, trades, sales, disconnections and leaving."""
    play = _Trading(game, seats, options, seed)
    if hard_stop_ms:
        play.room.setup.last_round_ms = play.room.setup.hard_stop_ms = hard_stop_ms
    replay = _begun(game, play.room)
    for taken in play:
        transition = taken.transition
        replay.updates.append(views.public_update(game, transition.room, transition.events))
    return replay


class Recorded(Harness):
    """A game for a test to play by hand. `setup` replaces fields of the room's own."""

    def __init__(self, game, seats, options, seed=0, **setup):
        players = [Player(id=f"p{seat}", nickname=f"Guest {seat}") for seat in range(1, seats + 1)]
        plan = Plan(options=options, occupants=[Occupant(player=player) for player in players])
        room = new_room(game, "room", plan, seed.to_bytes(32))
        for name, value in setup.items():
            setattr(room.setup, name, value)
        super().__init__(game, room, SEEDED)
        self.replay = _begun(game, self.room)

    def _apply(self, transition):
        super()._apply(transition)
        self.replay.updates.append(views.public_update(self.game, self.room, transition.events))


def released():
    """The finished game in the first release's store, whose first seat gave all its cash away."""
    stored = load(Path(__file__).parents[1] / "stored" / "store-1.json.gz")
    messages = {subject: base64.b64decode(data) for subject, data in stored["messages"]}
    prefix = f"roundtrip.archive.{stored['finished']['room_id']}."
    pages = [Archive.FromString(data) for name, data in messages.items() if name.startswith(prefix)]
    updates = [update for page in pages for update in read_page(page.page)]
    board = Board.FromString(messages[f"roundtrip.board.{updates[0].table.setup.board_hash}"])
    return Replay(format=REPLAY_FORMAT, board=board, updates=updates)
