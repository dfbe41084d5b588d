"""What the engine sends to gateways, the clock and the bots about a room."""

from collections.abc import Iterable, Mapping

from roundtrip.games.game import Seat
from roundtrip.mesh.membership import BOTS, CLOCK
from roundtrip.mesh.node import Node
from roundtrip.runtime.tracing import Tracer
from roundtrip.table.timing import has_ended
from roundtrip.v1.mesh_pb2 import CommandResult, RoomUpdate, RoutedCommand
from roundtrip.v1.room_pb2 import Room, RoomTimers
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Answer, Update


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
            self._node.batcher.to(gateway).updates.add().CopyFrom(update)

    def send_result(
        self, sender: str, routed: RoutedCommand, answer: Answer | None
    ) -> CommandResult:
        """With no answer, tells the sender to try again."""
        result = self._node.batcher.to(sender).results.add()
        result.room_id, result.player_id = routed.command.room_id, routed.player_id
        if answer:
            result.answer.CopyFrom(answer)
        else:
            result.answer.command_id, result.retry = routed.command.id, True
        return result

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

    def send_bot_turns(self, room: Room, public: bytes, parts: Mapping[Seat, Update]) -> None:
        for seat, part in parts.items():
            level = room.setup.plan.occupants[seat - 1].bot or BOT_LEVEL_NORMAL
            turn = self._node.to_owner(BOTS, room.id).bot_turns.add(level=level, update=part)
            turn.update.MergeFromString(public)


def room_update(room: Room, public: bytes, own_parts: Mapping[str, bytes]) -> RoomUpdate:
    """An update, serialized once for everybody who will get it."""
    update = RoomUpdate(room_id=room.id, number=room.number, public=public)
    update.has_ended = has_ended(room)
    parts = update.parts
    for player_id, own in own_parts.items():
        parts.add(player_id=player_id, own=own)
    return update
