"""A simulated player. It runs the real client's protocol, and has all that it sees checked."""

from collections.abc import Callable
from random import Random

from roundtrip.client.protocol import ClientProtocol, new_command
from roundtrip.client.state import has_ended
from roundtrip.mesh.membership import GATEWAY
from roundtrip.mesh.node import PEER_TIMEOUT_S
from roundtrip.tools.simulation.checker import Checker
from roundtrip.tools.simulation.cluster import Cluster, Replica
from roundtrip.tools.simulation.connection import SimulatedConnection
from roundtrip.tools.simulation.scenario import Behaviour
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, Answer, Command, Update

# In game time.
_THINK_TIME_S = (0.5, 2.0)
_RECONNECT_S = 0.5
_KEEPALIVE_TIMEOUT_S = 5
"""This long after a frozen gateway is declared down, a client's keepalive gives up on it too."""
_HOLD_S = 60
_MOST_UNANSWERED = 3


class SimulatedClient:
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
        self._protocol = ClientProtocol(checker.room_id)
        self._scheduler = scheduler
        self._random = random
        self._cluster = cluster
        self._checker = checker
        self._behaviour = behaviour
        self._time_scale = time_scale
        self._connection: SimulatedConnection | None = None
        self._last_gateway: Replica | None = None
        self._alive_at = 0.0
        self._is_absent = True
        self._is_thinking = self._is_returning = False
        self._answered: Command | None = None
        cluster.on_death.append(self._on_replica_death)

    @property
    def update(self) -> Update:
        return self._protocol.state.update or Update(room_id=self._checker.room_id)

    @property
    def is_done(self) -> bool:
        is_finished = has_ended(self.update) and not self._protocol.unanswered
        return is_finished or self._behaviour is Behaviour.NO_SHOW

    @property
    def gateway(self) -> Replica | None:
        return self._connection.gateway if self._connection else None

    def arrive(self, last_round_s: float) -> None:
        """The room has been made."""
        self._scheduler.trace(f"{self.player_id} {self._behaviour.value}")
        if self._behaviour in (Behaviour.SILENT, Behaviour.NO_SHOW):
            self._checker.excuse_turns(self.player_id)
        if self._behaviour is Behaviour.NO_SHOW:
            self._checker.excuse_seat(self.player_id)
            return
        if self._behaviour is Behaviour.DISCONNECTING:
            self._later(self._random.uniform(0, last_round_s), self._go_offline)
        elif self._behaviour is Behaviour.LEAVING:
            self._later(self._random.uniform(0, last_round_s), self._leave)
        self._return()
        self._keep_alive()

    def lose_connection(self) -> None:
        if self._connection:
            self._connection.disconnect()
            self._connection = None
            self._protocol.connection_lost()
            self._later(0.05, self._connect)

    def _later(self, game_s: float, action: Callable[[], None]) -> None:
        self._scheduler.after(game_s / self._time_scale, action)

    def _connect(self) -> None:
        if self._connection or self._is_absent:
            return
        ready = self._cluster.ready(GATEWAY)
        if not ready:
            self._later(_RECONNECT_S, self._connect)
            return
        others = [each for each in ready if each is not self._last_gateway]
        gateway = self._last_gateway = self._random.choice(others or ready)
        self._scheduler.trace(f"{self.player_id} connects to {gateway.node.name}")
        self._connection = SimulatedConnection(
            self._scheduler, gateway, self._on_response, self.lose_connection
        )
        self._alive_at = self._scheduler.now
        self._connection.send_request(self._protocol.hello(self.player_id))

    def _on_replica_death(self, replica: Replica) -> None:
        if self._connection and self._connection.gateway is replica:
            self._connection.close()

    def _keep_alive(self) -> None:
        if self._connection and not self._connection.gateway.machine.is_frozen:
            self._alive_at = self._scheduler.now
        elif (
            self._scheduler.now - self._alive_at
            > PEER_TIMEOUT_S + _KEEPALIVE_TIMEOUT_S / self._time_scale
        ):
            self.lose_connection()
        self._scheduler.after(0.25, self._keep_alive)

    def _go_offline(self) -> None:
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
        self._connect()

    def _leave(self) -> None:
        self._submit(Command(leave=Command.Plain()))

    def _on_response(self, response: PlayResponse) -> None:
        match response.WhichOneof("kind"):
            case "update":
                self._check_update(response.update)
            case "answer":
                self._check_answer(response.answer)
            case "stalled":
                self._scheduler.trace(f"{self.player_id} is told of a stall")
            case "unfollowed" | "refusal":
                self._scheduler.fail(f"{self.player_id} was turned away: {response}")
        self._protocol.receive(response)
        self._flush()
        self._think()

    def _check_update(self, update: Update) -> None:
        self._scheduler.trace(f"{self.player_id} sees {update.number}")
        self._checker.check_seen(self.player_id, update)
        is_connected = not update.own.seat or update.table.seats[update.own.seat - 1].connected
        if self._is_returning and (is_connected or not update.table.HasField("prompt")):
            self._is_returning = False
            self._checker.end_excuse(self.player_id)

    def _check_answer(self, answer: Answer) -> None:
        self._checker.check_answer(self.player_id, answer)
        if answer.update > self.update.number:
            self._scheduler.fail(f"{self.player_id} had an answer before its update: {answer}")
        if submission := self._protocol.unanswered.get(answer.command_id):
            self._answered = submission.command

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
            self._later(min(self._random.uniform(*_THINK_TIME_S), most_s), self._act)

    def _act(self) -> None:
        self._is_thinking = False
        random, own, prompt = self._random, self.update.own, self.update.table.prompt
        if not own.seat or self.update.table.seats[own.seat - 1].control != CONTROL_HUMAN:
            return
        if self._answered and random.random() < 0.1:
            self._flush(PlayRequest(command=self._answered))  # As if its answer had been lost.
        unanswered = self._protocol.unanswered.values()
        is_answering = any(each.command.prompt == prompt.id for each in unanswered)
        answers = [each.move for each in own.choices if not (each.aside or each.proceeds)]
        if prompt.seat == own.seat and own.choices and not is_answering:
            move = random.choice(answers) if answers else prompt.default_move
            self._submit(Command(prompt=prompt.id, move=move))
        if len(unanswered) < _MOST_UNANSWERED and (aside := self._choose_aside()):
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

    def _submit(self, kind: Command) -> None:
        command = new_command(kind, self.update)
        command.id, command.prompt = f"{self._random.getrandbits(48):012x}", kind.prompt
        self._protocol.submit(command)
        self._flush()

    def _flush(self, *more: PlayRequest) -> None:
        if self._connection and self._protocol.state.connected:
            for request in (*self._protocol.requests_to_send(), *more):
                command = request.command
                self._scheduler.trace(
                    f"{self.player_id} sends {command.id} at prompt {command.prompt}"
                )
                self._connection.send_request(request)
