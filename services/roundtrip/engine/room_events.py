"""What the events stream is told of a room. It is only ever told what has been stored.

An engine that loads a room tells again whatever the engine before it may not have lived to tell.
"""

import contextlib

from roundtrip.engine.pages import page_of, parse_page
from roundtrip.engine.storage import CorruptRecord
from roundtrip.runtime import events
from roundtrip.runtime.outbox import Outbox
from roundtrip.table.outcome import outcome
from roundtrip.table.transition import Transition
from roundtrip.v1.room_pb2 import Record, Room

_MOST_END_ATTEMPTS = 120
"""About an hour's. After that the admin service finds the game in the archive."""


def tell_loaded(outbox: Outbox, record: Record, time_scale: float) -> None:
    room, now_ms = record.room, events.now_ms()
    if page_of(room.number) == 0:
        outbox.add(events.game_began(room.id, room.setup, now_ms - int(room.wall_ms / time_scale)))
    with contextlib.suppress(CorruptRecord):  # Play does not need the page.
        for entry in parse_page(record.page).private:
            for trade in events.trades_made(room.id, entry.number, entry.events, now_ms):
                outbox.add(trade)


def tell_trades(outbox: Outbox, transition: Transition) -> None:
    room = transition.room
    for private in transition.private_events.values():
        for trade in events.trades_made(room.id, room.number, private, events.now_ms()):
            outbox.add(trade)


class EndEvent:
    """Tells of a game's end. The room's record stays until that is stored."""

    def __init__(self, outbox: Outbox, room: Room) -> None:
        self._outbox = outbox
        self._event = events.game_ended(
            outcome(room), room.setup, room.round, room.time_ms, events.now_ms()
        )
        self._attempts_left = _MOST_END_ATTEMPTS
        self.settle()

    def settle(self) -> bool:
        """Tries again if need be. Returns whether there is no more to do."""
        if self._attempts_left:
            self._attempts_left -= 1
            self._outbox.add(self._event, self._on_stored)
        return not self._attempts_left

    def _on_stored(self) -> None:
        self._attempts_left = 0
