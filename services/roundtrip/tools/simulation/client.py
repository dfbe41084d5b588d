"""A player, who behaves as the real clients do and tells the checker all that it sees."""

from collections.abc import Callable
from random import Random

from roundtrip.mesh.membership import GATEWAY
from roundtrip.mesh.node import PEER_TIMEOUT_S
from roundtrip.tools.simulation.checker import Checker
from roundtrip.tools.simulation.cluster import Cluster, Replica
from roundtrip.tools.simulation.line import Line
from roundtrip.tools.simulation.scenario import Behaviour
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.table_pb2 import (
    CONTROL_HUMAN,
    PHASE_CLOSED,
    PHASE_OVER,
    Answer,
    Command,
    Update,
)

# In game time.
_THINKS_S = (0.5, 2.0)
_REDIAL_S = 0.5
_GIVES_UP_S = 5
"""This long after a frozen gateway has lapsed, a client's keep-alive has given up on it too."""
_HOLD_S = 60
_MOST_UNANSWERED = 3


class Client:
    def __init__(
        self,
        scheduler: Scheduler,
        random: Random,
        cluster: Cluster,
        checker: Checker,
        player_id: str,
        behaviour: Behaviour,
        time_scale: float,
    ) -> None:
        self.player_id = player_id
        self.update = Update()
        self.unanswered: dict[str, Command] = {}
        self._scheduler = scheduler
        self._random = random
        self._cluster = cluster
        self._checker = checker
        self._behaviour = behaviour
        self._time_scale = time_scale
        self._line: Line | None = None
        self._last_gateway: Replica | None = None
        self._heard_at = 0.0
        self._is_absent = True
        self._is_caught_up = self._is_thinking = self._is_returning = False
        self._answered: Command | None = None
        cluster.on_death.append(self._mourn)

    @property
    def is_done(self) -> bool:
        has_ended = self.update.table.phase in (PHASE_OVER, PHASE_CLOSED)
        return self._behaviour is Behaviour.NO_SHOW or (has_ended and not self.unanswered)

    @property
    def gateway(self) -> Replica | None:
        return self._line.gateway if self._line else None

    def arrive(self, last_round_s: float) -> None:
        """The room has been made."""
        self._scheduler.trace(f"{self.player_id} {self._behaviour.value}")
        if self._behaviour in (Behaviour.SILENT, Behaviour.NO_SHOW):
            self._checker.excuse_turns(self.player_id)
        if self._behaviour is Behaviour.NO_SHOW:
            self._checker.excuse_seat(self.player_id)
            return
        if self._behaviour is Behaviour.DISCONNECTING:
            self._later(self._random.uniform(0, last_round_s), self._wander)
        elif self._behaviour is Behaviour.LEAVING:
            self._later(self._random.uniform(0, last_round_s), self._leave)
        self._return()
        self._keep_alive()

    def lose_connection(self) -> None:
        if self._line:
            self._line.hang_up()
            self._line, self._is_caught_up = None, False
            self._later(0.05, self._dial)

    def _later(self, game_s: float, action: Callable[[], None]) -> None:
        self._scheduler.after(game_s / self._time_scale, action)

    def _dial(self) -> None:
        if self._line or self._is_absent:
            return
        ready = self._cluster.ready(GATEWAY)
        if not ready:
            self._later(_REDIAL_S, self._dial)
            return
        others = [each for each in ready if each is not self._last_gateway]
        gateway = self._last_gateway = self._random.choice(others or ready)
        self._scheduler.trace(f"{self.player_id} dials {gateway.node.name}")
        self._line = Line(self._scheduler, gateway, self._hear, self.lose_connection)
        self._heard_at = self._scheduler.now
        hello = PlayRequest.Hello(token=self.player_id, room_id=self._checker.room_id)
        self._line.say(PlayRequest(hello=hello))

    def _mourn(self, replica: Replica) -> None:
        if self._line and self._line.gateway is replica:
            self._line.close()

    def _keep_alive(self) -> None:
        if self._line and not self._line.gateway.machine.is_frozen:
            self._heard_at = self._scheduler.now
        elif self._scheduler.now - self._heard_at > PEER_TIMEOUT_S + _GIVES_UP_S / self._time_scale:
            self.lose_connection()
        self._scheduler.after(0.25, self._keep_alive)

    def _wander(self) -> None:
        absence_s = self._random.uniform(1, _HOLD_S * 1.5)
        self._scheduler.trace(f"{self.player_id} goes for {absence_s:.1f} s of game time")
        self._checker.excuse_turns(self.player_id)
        if absence_s > _HOLD_S * 0.75:
            self._checker.excuse_seat(self.player_id)
        self._is_absent = self._is_returning = True
        self.lose_connection()
        self._later(absence_s, self._return)

    def _return(self) -> None:
        self._is_absent = False
        self._dial()

    def _leave(self) -> None:
        self._submit(Command(leave=Command.Plain()))

    def _hear(self, response: PlayResponse) -> None:
        match response.WhichOneof("kind"):
            case "update":
                self._hear_update(response.update)
            case "answer":
                self._hear_answer(response.answer)
            case "stalled":
                self._scheduler.trace(f"{self.player_id} is told of a stall")
            case "unfollowed" | "refusal":
                self._scheduler.fail(f"{self.player_id} was turned away: {response}")

    def _hear_update(self, update: Update) -> None:
        self._scheduler.trace(f"{self.player_id} sees {update.number}")
        self._checker.check_seen(self.player_id, update)
        if update.number < self.update.number:
            return
        self.update = update
        seat = update.table.seats[update.own.seat - 1]
        is_connected = seat.connected or not update.own.seat
        if not self._is_caught_up and (is_connected or not update.table.HasField("prompt")):
            self._is_caught_up = True
            for command in self.unanswered.values():
                self._send(command)
            if self._is_returning:
                self._is_returning = False
                self._checker.end_excuse(self.player_id)
        self._think()

    def _hear_answer(self, answer: Answer) -> None:
        self._checker.check_answer(self.player_id, answer)
        if answer.update > self.update.number:
            self._scheduler.fail(f"{self.player_id} had an answer before its update: {answer}")
        self._answered = self.unanswered.pop(answer.command_id, self._answered)
        self._think()

    def _think(self) -> None:
        own = self.update.own
        may_trade = self._behaviour is Behaviour.TRADING and own.game.travel.partners
        if (
            (own.choices or may_trade)
            and not self._is_thinking
            and self._behaviour is not Behaviour.SILENT
        ):
            self._is_thinking = True
            # A prompt can be as short as 3 s.
            most_s = max(1, self.update.table.prompt.left_ms / 10_000)
            self._later(min(self._random.uniform(*_THINKS_S), most_s), self._act)

    def _act(self) -> None:
        self._is_thinking = False
        random, own, prompt = self._random, self.update.own, self.update.table.prompt
        if not own.seat or self.update.table.seats[own.seat - 1].control != CONTROL_HUMAN:
            return
        if self._answered and random.random() < 0.1:
            self._send(self._answered)  # As if its answer had been lost.
        is_answering = any(each.prompt == prompt.id for each in self.unanswered.values())
        answers = [each.move for each in own.choices if not (each.aside or each.proceeds)]
        if prompt.seat == own.seat and own.choices and not is_answering:
            move = random.choice(answers) if answers else prompt.default_move
            self._submit(Command(prompt=prompt.id, move=move))
        if len(self.unanswered) < _MOST_UNANSWERED and (aside := self._choose_aside()):
            self._submit(Command(move=aside))

    def _choose_aside(self) -> Move | None:
        random, own = self._random, self.update.own
        if asides := [each.move for each in own.choices if each.aside]:
            return random.choice(asides) if random.random() < 0.5 else None
        if (
            self._behaviour is Behaviour.TRADING
            and own.game.travel.partners
            and random.random() < 0.3
        ):
            move = Move()
            move.travel.offer.receiver = random.choice(own.game.travel.partners)
            move.travel.offer.terms.give_cash = random.randint(1, 50)
            return move
        return None

    def _submit(self, command: Command) -> None:
        command.id = f"{self._random.getrandbits(48):012x}"
        command.room_id, command.seen = self._checker.room_id, self.update.number
        self.unanswered[command.id] = command
        self._send(command)

    def _send(self, command: Command) -> None:
        if self._line and self._is_caught_up:
            self._scheduler.trace(f"{self.player_id} sends {command.id} at prompt {command.prompt}")
            self._line.say(PlayRequest(command=command))
