"""Checks that a change of membership costs messages in proportion to the rooms that it moves.

Games go on meanwhile, so only *repeats* count: messages that tell a service something about a room
that it has been told before. With no fault, there are next to none.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator

from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.v1.mesh_pb2 import Batch

_PER_MOVED_ROOM = 8
"""Its timers, bots' turns and presence, each sent and also asked for."""
_PER_MOVED_ROOM_AND_GATEWAY = 6
"""Subscribes, which are repeated to a dead engine until it has timed out."""
_CHANCE_REPEATS = 1


class ResyncChecker:
    def __init__(self, scheduler: Scheduler) -> None:
        self.is_counting = True
        self.repeats: Counter[tuple[str, str]] = Counter()
        """By kind and room."""
        self._scheduler = scheduler
        self._latest: dict[Hashable, object] = {}

    def note(self, batch: Batch) -> None:
        for subscribe in batch.subscribes:
            if not subscribe.snapshot:  # A client that has just come needs one.
                self.repeats["subscribe", subscribe.room_id] += 1
        for event in batch.timer_events:  # Each is answered with the room's timers, changed or not.
            self._latest.pop(("timers", event.room_id, ""), None)
        for kind, room_id, source, content in _states(batch):
            if self._latest.get((kind, room_id, source)) == content:
                self.repeats[kind, room_id] += 1
            self._latest[kind, room_id, source] = content

    def check(self, change: str, moved: Collection[str], gateways: int) -> None:
        """Judges the repeats since they were last cleared."""
        elsewhere = sum(count for (_, room), count in self.repeats.items() if room not in moved)
        most = len(moved) * (_PER_MOVED_ROOM + _PER_MOVED_ROOM_AND_GATEWAY * gateways)
        if elsewhere > _CHANCE_REPEATS or self.repeats.total() > most + _CHANCE_REPEATS:
            self._scheduler.fail(
                f"{change} moved {len(moved)} rooms, but {self.repeats.total()} messages were "
                f"sent again, {elsewhere} of them about other rooms"
            )


def _states(batch: Batch) -> Iterator[tuple[str, str, object, object]]:
    """Each state that a batch carries: its kind, its room, whose it is, and its version."""
    for timers in batch.timers:
        yield "timers", timers.room_id, "", timers.number
    for turn in batch.bot_turns:
        yield "bot turn", turn.update.room_id, turn.update.own.seat, turn.update.number
    for report in batch.presence:
        for room in report.rooms:
            yield "presence", room.room_id, batch.sender, tuple(room.player_ids)
