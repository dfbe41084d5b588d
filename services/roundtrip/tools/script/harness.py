"""One room on simulated time, driven by the same step and clock logic that the services run."""

from collections import deque

from roundtrip.clock.reconcile import next_due_ms, reconcile
from roundtrip.games.game import Game, Millis, Seat
from roundtrip.refusal import Refused
from roundtrip.table import step, views
from roundtrip.table.rng import Rng
from roundtrip.table.seats import holders
from roundtrip.table.setup import begin
from roundtrip.table.timing import has_ended
from roundtrip.table.transition import Transition
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, PHASE_RUNNING, Command, Update


class Mismatch(Exception):
    """The game did not go as the script says."""

    def __init__(self, expected: object, found: object) -> None:
        super().__init__(f"expected {expected}, found {found}")


class QueuedRng(Rng):
    def __init__(self) -> None:
        self.rolls: deque[tuple[int, int]] = deque()
        self.cards: deque[int] = deque()

    def roll(self, state: Room.RngState) -> tuple[int, int]:
        if not self.rolls:
            raise Mismatch("a queued roll", "none")
        return self.rolls.popleft()

    def draw(self, state: Room.RngState, cards: int) -> int:
        if not self.cards:
            raise Mismatch("a queued card", "none")
        return self.cards.popleft()


class Harness:
    def __init__(self, game: Game, position: Room, rng: Rng) -> None:
        """Begins the game from a position, with every human connected."""
        self.game = game
        self._rng = rng
        self._present = set(holders(position))
        for seat in holders(position).values():
            position.seats[seat - 1].connected = True
        position.phase = PHASE_RUNNING
        self.room = begin(game, position, rng).room
        self._elapsed_ms = 0

    def view(self) -> Update:
        return views.public_update(self.game, self.room, elapsed_ms=self._elapsed_ms)

    def command(self, seat: Seat, command: Command) -> None:
        """A move speaks for the seat's controller, and any other command for its player."""
        command.prompt = self.room.prompt.id
        by_bot = command.HasField("move") and self.room.seats[seat - 1].control != CONTROL_HUMAN
        game, room, elapsed_ms = self.game, self.room, self._elapsed_ms
        self._apply(
            step.apply_command(game, room, elapsed_ms, seat, command, by_bot=by_bot, rng=self._rng)
        )

    def set_connected(self, seat: Seat, connected: bool) -> None:
        player_id = self.room.setup.plan.occupants[seat - 1].player.id
        if has_ended(self.room):
            raise Refused(codes.REFUSAL_CODE_GAME_ENDED)
        if player_id not in holders(self.room):
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        if (player_id in self._present) == connected:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="presence")
        self._present ^= {player_id}
        self._run_clock()

    def wait(self, duration_ms: Millis) -> None:
        while not has_ended(self.room):
            due_ms = next_due_ms(views.timers(self.game, self.room, self._elapsed_ms))
            if due_ms is None or due_ms > duration_ms:
                break
            self._elapsed_ms += due_ms
            duration_ms -= due_ms
            self._run_clock()
        self._elapsed_ms += duration_ms

    def _run_clock(self) -> None:
        timers = views.timers(self.game, self.room, self._elapsed_ms)
        event = reconcile(timers, 0, self._present, is_reachable=lambda _player, _due: True)
        transition = event and step.apply_timer_event(
            self.game, self.room, self._elapsed_ms, event, self._rng
        )
        if not transition:
            raise Mismatch("the clock to act", "that it did not")
        self._apply(transition)

    def _apply(self, transition: Transition) -> None:
        self.room, self._elapsed_ms = transition.room, 0
