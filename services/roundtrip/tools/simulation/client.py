"""A simulated player. It runs the real client's protocol, and has all that it sees checked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random

from roundtrip.client.protocol import ClientProtocol, new_command
from roundtrip.client.state import has_ended
from roundtrip.mesh.membership import GATEWAY
from roundtrip.tools.simulation.checker import Checker, Excuses
from roundtrip.tools.simulation.cluster import Cluster, Replica
from roundtrip.tools.simulation.connection import SimulatedConnection
from roundtrip.tools.simulation.scenario import Behaviour, Scenario
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, Answer, Command, Update

# In game time.
_THINK_TIME_S = (0.5, 2.0)
_HOLD_S = 60
_MOST_UNANSWERED = 3

# In real time.
_FIRST_BACKOFF_S, _LONGEST_BACKOFF_S = 0.25, 4
"""The page's, which is the slower of the real clients."""
_CROWDED_RETURN_S = (2, 24)
"""When a gateway goes, some take this long to get back to their table: just within the grace."""


@dataclass(frozen=True)
class ClientContext:
    """What all clients share."""

    scheduler: Scheduler
    random: Random
    scenario: Scenario
    cluster: Cluster
    checkers: Mapping[str, Checker]
    excuses: Excuses


class SimulatedClient:
    def __init__(self, context: ClientContext, player_id: str, behaviour: Behaviour) -> None:
        self.player_id = player_id
        self.behaviour = behaviour
        self.room_id = ""
        """The room in which it has been given a seat, or which it watches."""
        self._context = context
        self._protocol = ClientProtocol()
        self._scheduler = context.scheduler
        self._random = context.random
        self._connection: SimulatedConnection | None = None
        self._last_gateway: Replica | None = None
        self._failures = 0
        self._is_absent = False
        self._is_thinking = self._is_returning = self._has_played = False
        self._answered: Command | None = None

    @property
    def update(self) -> Update:
        return self._protocol.state.update or Update(room_id=self.room_id)

    @property
    def is_done(self) -> bool:
        """It has seen its game end, has all its answers, and has been told that it is free."""
        if self.behaviour is Behaviour.NO_SHOW:
            return bool(self.room_id)
        place = self._protocol.state.place
        if place is None or place.WhichOneof("kind") or self._protocol.unanswered:
            return False
        if not self.room_id:
            return self.player_id in self._context.excuses.places
        return has_ended(self.update)

    @property
    def gateway(self) -> Replica | None:
        return self._connection.gateway if self._connection else None

    @property
    def is_connected(self) -> bool:
        return self._protocol.state.connected

    def arrive(self) -> None:
        self._scheduler.trace(f"{self.player_id} {self.behaviour.value}")
        if self.behaviour in (Behaviour.SILENT, Behaviour.NO_SHOW):
            self._context.excuses.to_prompt[self.player_id] = math.inf
        if self.behaviour is Behaviour.NO_SHOW:
            self._context.excuses.seats.add(self.player_id)
        else:
            self._connect()

    def watch(self, room_id: str) -> None:
        self.room_id = room_id
        self._protocol.follow(room_id)
        self.arrive()

    def lose_connection(self) -> None:
        if connection := self._connection:
            connection.disconnect()
            self._connection = None
            self._protocol.connection_lost()
            gateway = connection.gateway
            has_gone = gateway.node.has_left or gateway not in self._context.cluster.replicas
            was_at_table = self._has_played and not self._failures
            if has_gone and was_at_table and self._random.random() < 0.25:
                self._failures += 1
                self._scheduler.after(self._random.uniform(*_CROWDED_RETURN_S), self._connect)
            else:
                self._back_off()

    def break_connection(self) -> None:
        """Its own network fails for a moment, which an attempt that is under way outlasts."""
        if self.is_connected:
            self.lose_connection()

    def stay_away(self, real_s: float) -> None:
        self._is_absent = True
        self.lose_connection()
        self._scheduler.after(real_s, self._return)

    def _later(self, game_s: float, action: Callable[[], None]) -> None:
        self._scheduler.after(game_s / self._context.scenario.settings.time_scale, action)

    def _back_off(self) -> None:
        backoff_s = min(_LONGEST_BACKOFF_S, _FIRST_BACKOFF_S * (2**self._failures - 1))
        self._failures += 1
        self._scheduler.after(backoff_s * self._random.uniform(0.5, 1), self._connect)

    def _connect(self) -> None:
        if self._connection or self._is_absent:
            return
        ready = self._context.cluster.ready(GATEWAY)
        if not ready:
            self._back_off()
            return
        others = [each for each in ready if each is not self._last_gateway]
        gateway = self._last_gateway = self._random.choice(others or ready)
        self._scheduler.trace(f"{self.player_id} connects to {gateway.node.name}")
        self._connection = SimulatedConnection(
            self._scheduler, gateway, self.player_id, self._on_response, self.lose_connection
        )
        self._connection.send_request(self._protocol.hello(self.player_id))

    def _begin_play(self) -> None:
        self._has_played = True
        within_s = self._random.uniform(0, self._context.scenario.last_round_ms / 1000)
        if self.behaviour is Behaviour.DISCONNECTING:
            self._later(within_s, self._go_offline)
        elif self.behaviour is Behaviour.LEAVING:
            self._later(within_s, self._leave)

    def _go_offline(self) -> None:
        absence_s, excuses = self._random.uniform(1, _HOLD_S * 1.5), self._context.excuses
        self._scheduler.trace(f"{self.player_id} goes for {absence_s:.1f} s of game time")
        excuses.to_prompt[self.player_id] = math.inf
        if absence_s > _HOLD_S * 0.75:
            excuses.seats.add(self.player_id)
        self._is_returning = True
        self.stay_away(absence_s / self._context.scenario.settings.time_scale)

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
            case "welcome":
                self._failures = 0
            case "place":
                kind = response.place.WhichOneof("kind")
                self._scheduler.trace(f"{self.player_id} is told of its place: {kind}")
            case "stalled":
                self._scheduler.trace(f"{self.player_id} is told of a stall")
            case "unfollowed" | "refusal":
                self._scheduler.fail(f"{self.player_id} was turned away: {response}")
        self._protocol.receive(response)
        self._flush()
        self._think()

    def _check_update(self, update: Update) -> None:
        self._scheduler.trace(f"{self.player_id} sees {update.number}")
        checker = self._context.checkers[update.room_id]
        checker.check_seen(self.player_id, update)
        if not self._has_played:
            self._begin_play()
        is_connected = not update.own.seat or update.table.seats[update.own.seat - 1].connected
        if self._is_returning and (is_connected or not update.table.HasField("prompt")):
            self._is_returning = False
            # It may be back too late for the open prompt.
            self._context.excuses.to_prompt[self.player_id] = checker.room.prompt.id

    def _check_answer(self, answer: Answer) -> None:
        self._context.checkers[self.room_id].check_answer(self.player_id, answer)
        if answer.update > self.update.number:
            self._scheduler.fail(f"{self.player_id} had an answer before its update: {answer}")
        if submission := self._protocol.unanswered.get(answer.command_id):
            self._answered = submission.command

    def _think(self) -> None:
        own = self.update.own
        may_trade = self.behaviour is Behaviour.TRADING and own.game.travel.partners
        if (
            (own.choices or may_trade)
            and not self._is_thinking
            and self.behaviour is not Behaviour.SILENT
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
            self.behaviour is Behaviour.TRADING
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
