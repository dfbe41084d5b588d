"""What the engine sends to gateways, the clock and the bots about a room."""

from collections.abc import Iterable, Mapping, Sequence

from roundtrip.games.game import Game, Seat
from roundtrip.mesh.membership import BOTS, CLOCK
from roundtrip.mesh.node import Node
from roundtrip.runtime.tracing import Tracer
from roundtrip.table import views
from roundtrip.table.seats import CachedSeating, holders
from roundtrip.table.timing import has_ended
from roundtrip.v1.mesh_pb2 import CommandResult, RoomUpdate, RoutedCommand
from roundtrip.v1.room_pb2 import Room, RoomTimers
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, CONTROL_HUMAN, Answer, Event, Update


class Publisher:
    def __init__(self, node: Node, tracer: Tracer | None) -> None:
        self.outbox = node.outbox
        self._node = node
        self._tracer = tracer
        self._commands_in_progress = 0

    def begin_command(self) -> None:
        self._commands_in_progress += 1

    def end_command(self) -> None:
        """A command has waited one batch window already, so its result need not wait another."""
        self._commands_in_progress -= 1
        if not self._commands_in_progress:
            self._node.batcher.flush_soon()

    def send_update(self, gateways: Iterable[str], update: RoomUpdate) -> None:
        for gateway in gateways:
            self._node.batcher.to(gateway).updates.append(update)

    def send_result(
        self, sender: str, routed: RoutedCommand, answer: Answer | None
    ) -> CommandResult:
        """With no answer, tells the sender to try again."""
        return self._node.batcher.to(sender).results.add(
            room_id=routed.command.room_id,
            player_id=routed.player_id,
            answer=answer or Answer(command_id=routed.command.id),
            retry=answer is None,
        )

    def add_times(
        self,
        result: CommandResult,
        routed: RoutedCommand,
        queue_s: float,
        rules_s: float,
        store_s: float,
    ) -> None:
        """Says where a command spent its time, in a result that has yet to leave."""
        times = result.times
        times.queue_s, times.rules_s, times.store_s = queue_s, rules_s, store_s
        if self._tracer and routed.traceparent:
            stages = {"room_queue": queue_s, "rules": rules_s, "store": store_s}
            span = self._tracer.join("command", routed.traceparent, sum(stages.values()))
            span.end(stages, room=result.room_id, command=routed.command.id)

    def send_timers(self, timers: RoomTimers) -> None:
        self._node.to_owner(CLOCK, timers.room_id).timers.append(timers)

    def send_bot_turns(self, game: Game, room: Room, public: Update) -> None:
        for seat, state in enumerate(room.seats[:], 1):
            if state.control == CONTROL_HUMAN:
                continue
            own = views.own_part(game, room, seat, for_bot=True)
            if own.choices:
                level = room.setup.plan.occupants[seat - 1].bot or BOT_LEVEL_NORMAL
                turn = self._node.to_owner(BOTS, room.id).bot_turns.add(level=level, update=public)
                turn.update.own.CopyFrom(own)


def room_update(
    game: Game, room: Room, public: bytes, private_events: Mapping[Seat, Sequence[Event]]
) -> RoomUpdate:
    """An update, serialized once for everybody who will get it."""
    update = RoomUpdate(room_id=room.id, number=room.number, public=public)
    update.has_ended = has_ended(room)
    parts, private = update.parts, Update()
    own, seating = private.own, CachedSeating(room)
    for player_id, seat in holders(room).items():
        own.Clear()
        views.show_own(game, seating, seat, own, private_events.get(seat, ()))
        parts.add(player_id=player_id, own=private.SerializeToString())
    return update
