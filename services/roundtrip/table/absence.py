"""Connections, holds, pauses, being away and losing a seat (A1 to A8)."""

from roundtrip.games.game import Seat
from roundtrip.refusal import Refused
from roundtrip.table.draft import Draft
from roundtrip.table.timing import RECOVERED_PROMPT_MS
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


def set_connected(draft: Draft, seat: Seat, connected: bool) -> None:
    state = draft.room.seats[seat - 1]
    if state.connected == connected:
        return
    state.connected = connected
    draft.room.epoch += 1
    if connected:
        draft.events.append(Event(connected=Event.AtSeat(seat=seat)))
    else:
        _start_hold(draft.room, state)
        draft.events.append(Event(disconnected=Event.AtSeat(seat=seat)))


def lose_seat(draft: Draft, seat: Seat, event: Event) -> None:
    state = draft.room.seats[seat - 1]
    state.control = CONTROL_BOT
    state.connected, state.resuming, state.misses = False, False, 0
    draft.room.epoch += 1
    draft.events.append(event)
    draft.game.withdraw(draft, seat)


def settle_phase(draft: Draft) -> None:
    """A3, A7: whether the game goes on, given who is now there."""
    room = draft.room
    if all(seat.control == CONTROL_BOT for seat in room.seats):
        draft.close()
    elif any(seat.connected for seat in room.seats):
        if room.phase == PHASE_PAUSED:
            room.phase = PHASE_RUNNING
            draft.events.append(Event(unpaused=Event.Plain()))
    elif room.phase == PHASE_RUNNING:
        room.phase = PHASE_PAUSED
        draft.events.append(Event(paused=Event.Plain()))


def time_out(draft: Draft) -> None:
    """A4: notes that the open prompt has reached its deadline."""
    prompt = draft.room.prompt
    state = draft.room.seats[prompt.seat - 1]
    miss = prompt.first_of_turn and state.connected and state.control == CONTROL_HUMAN
    timed_out = Event.TimedOut(seat=prompt.seat, prompt=prompt.kind, miss=miss)
    draft.events.append(Event(timed_out=timed_out))
    state.misses += miss
    if miss and state.misses == _MISSES_UNTIL_AWAY:
        state.control = CONTROL_STAND_IN
        draft.events.append(Event(went_away=Event.AtSeat(seat=prompt.seat)))
        draft.game.withdraw(draft, prompt.seat)


def resume(draft: Draft, seat: Seat) -> None:
    state = draft.room.seats[seat - 1]
    if state.control != CONTROL_STAND_IN:
        raise Refused(REFUSAL_CODE_NOT_AWAY)
    if not state.resuming:
        state.resuming = True
        draft.events.append(Event(asked_to_resume=Event.AtSeat(seat=seat)))


def recover(draft: Draft) -> None:
    """A8. The draft must have been made with no time elapsed."""
    room = draft.room
    room.prompt.deadline_ms = max(room.prompt.deadline_ms, room.time_ms + RECOVERED_PROMPT_MS)
    for seat in room.seats:
        _start_hold(room, seat)
    room.epoch += 1
    room.recovered_epoch = room.epoch
    draft.events.append(Event(recovered=Event.Plain()))


def _start_hold(room: Room, seat: Room.Seat) -> None:
    seat.hold_ends_ms = room.wall_ms + room.setup.plan.hold_ms
