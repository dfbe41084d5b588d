"""Connections, holds, pauses, being away and losing a seat (A1 to A8)."""

from roundtrip.games.game import Seat
from roundtrip.refusal import Refused
from roundtrip.table.outcome import note_out
from roundtrip.table.seats import is_paused_by_player, is_solo
from roundtrip.table.timing import RECOVERED_PROMPT_MS
from roundtrip.table.transition import Transition
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NOT_AWAY
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import (
    CONTROL_BOT,
    CONTROL_HUMAN,
    CONTROL_STAND_IN,
    PHASE_PAUSED,
    PHASE_RUNNING,
    Event,
)

_MISSES_UNTIL_AWAY = 3
_EXCUSED_MS = 30_000
"""After a recovery, in game time."""


def set_connected(transition: Transition, seat: Seat, connected: bool) -> None:
    state = transition.room.seats[seat - 1]
    if state.connected == connected:
        return
    state.connected = connected
    transition.room.epoch += 1
    if connected:
        state.excused = False
        transition.events.append(Event(connected=Event.AtSeat(seat=seat)))
    else:
        _start_hold(transition.room, state)
        _expire_excuse(transition.room, state)
        if not state.bankruptcy:
            note_out(transition.room, state)
        transition.events.append(Event(disconnected=Event.AtSeat(seat=seat)))


def lose_seat(transition: Transition, seat: Seat, event: Event) -> None:
    state = transition.room.seats[seat - 1]
    state.control, state.retired = CONTROL_BOT, state.bankruptcy > 0
    if state.connected:
        _expire_excuse(transition.room, state)
    if state.connected and not state.bankruptcy:
        note_out(transition.room, state)
    state.connected, state.resuming, state.misses = False, False, 0
    transition.room.epoch += 1
    transition.events.append(event)
    transition.game.withdraw(transition, seat)


def update_phase(transition: Transition) -> None:
    """A3, A7: whether the game goes on, given who is now there."""
    room = transition.room
    if all(seat.control == CONTROL_BOT for seat in room.seats):
        transition.close()
    elif any(seat.connected for seat in room.seats):
        if room.phase == PHASE_PAUSED and not is_paused_by_player(room):
            room.phase = PHASE_RUNNING
            transition.events.append(Event(unpaused=Event.Plain()))
    elif room.phase == PHASE_RUNNING:
        room.phase, room.pause_ends_ms = PHASE_PAUSED, 0
        transition.events.append(Event(paused=Event.Plain()))


def time_out(transition: Transition) -> None:
    """A4: notes that the open prompt has reached its deadline."""
    prompt = transition.room.prompt
    state = transition.room.seats[prompt.seat - 1]
    miss = prompt.first_of_turn and state.connected and state.control == CONTROL_HUMAN
    timed_out = Event.TimedOut(seat=prompt.seat, prompt=prompt.kind, miss=miss)
    transition.events.append(Event(timed_out=timed_out))
    state.misses += miss
    if miss and state.misses == _MISSES_UNTIL_AWAY:
        state.control = CONTROL_STAND_IN
        transition.events.append(Event(went_away=Event.AtSeat(seat=prompt.seat)))
        transition.game.withdraw(transition, prompt.seat)


def resume(transition: Transition, seat: Seat) -> None:
    state = transition.room.seats[seat - 1]
    if state.control != CONTROL_STAND_IN:
        raise Refused(REFUSAL_CODE_NOT_AWAY)
    if not state.resuming:
        state.resuming = True
        transition.events.append(Event(asked_to_resume=Event.AtSeat(seat=seat)))


def recover(transition: Transition) -> None:
    """A8. The transition must have been made with no time elapsed."""
    room = transition.room
    room.prompt.deadline_ms = max(room.prompt.deadline_ms, room.time_ms + RECOVERED_PROMPT_MS)
    for seat in room.seats:
        _start_hold(room, seat)
        seat.excused |= seat.control != CONTROL_BOT
    room.epoch += 1
    room.recovered_epoch, room.recovered_ms = room.epoch, room.time_ms
    transition.events.append(Event(recovered=Event.Plain()))


def _expire_excuse(room: Room, seat: Room.Seat) -> None:
    """For a seat that was connected until now.

    One that the clock only took for connected is given up in a recovery, which excuses it anew.
    """
    if room.time_ms - room.recovered_ms >= _EXCUSED_MS:
        seat.excused = False


def _start_hold(room: Room, seat: Room.Seat) -> None:
    plan = room.setup.plan
    hold_ms = plan.solo_hold_ms if plan.solo_hold_ms and is_solo(room) else plan.hold_ms
    seat.hold_ends_ms = room.wall_ms + hold_ms
