"""Tells the events stream when it is the turn of a player who is not connected.

A room is looked at only from a timer event, which is how a player is disconnected, until all are
connected again. So the moves of a full table never come here.
"""

import asyncio

from roundtrip.runtime import events
from roundtrip.runtime.outbox import Outbox
from roundtrip.table.seats import is_paused_by_player
from roundtrip.table.timing import has_ended
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT

_GRACE_S = 2.0
"""For a player who is reloading the page, or on their way to a game that has just begun."""


class WaitingTurn:
    __slots__ = ("_outbox", "_time_scale", "_timer", "_turn")

    def __init__(self, outbox: Outbox, time_scale: float) -> None:
        self._outbox = outbox
        self._time_scale = time_scale
        self._turn: tuple[int, int] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def look_at(self, room: Room) -> bool:
        """The room has been stored. Returns whether its next step must be looked at too."""
        seats = enumerate(room.seats[:], 1)
        absent = [at for at, seat in seats if not seat.connected and seat.control != CONTROL_BOT]
        is_waiting = room.prompt.seat in absent and not (
            has_ended(room) or is_paused_by_player(room)
        )
        turn = (room.round, room.prompt.seat) if is_waiting else None
        if turn != self._turn:
            self._turn = turn
            self.cancel()
            self._timer = self._tell_soon(room) if turn else None
        return bool(absent)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _tell_soon(self, room: Room) -> asyncio.TimerHandle:
        seat, plan, now_ms = room.prompt.seat, room.setup.plan, events.now_ms()
        hold_left_ms = (room.seats[seat - 1].hold_ends_ms - room.wall_ms) / self._time_scale
        turn = ServiceEvent.TurnWaiting(
            room_id=room.id,
            game=plan.game,
            seat=seat,
            round=room.round,
            hold_ends_ms=now_ms + int(hold_left_ms),
        )
        event = events.turn_waiting(plan.occupants[seat - 1].player.id, turn, now_ms)
        loop = asyncio.get_running_loop()
        return loop.call_later(_GRACE_S / self._time_scale, self._outbox.add, event)
