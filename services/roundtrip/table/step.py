"""A room's state machine: (room, input, time) gives the next room and its events, or a refusal.

The inputs are commands, from players and bots, and the clock's timer events. Time is given as the
wall time since the room's last step, so nothing here reads a clock. The room that is passed in is
never changed. The engine, game scripts, the arena and the simulation all play through this module.
"""

from roundtrip.games.game import Game, Millis, Seat
from roundtrip.refusal import Refused
from roundtrip.table import absence, pause
from roundtrip.table.outcome import note_gifts
from roundtrip.table.rng import SEEDED, Rng
from roundtrip.table.seats import holders, is_paused_by_player
from roundtrip.table.timing import has_ended, next_alarm
from roundtrip.table.transition import Transition
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.room_pb2 import Room, TimerEvent
from roundtrip.v1.table_pb2 import (
    CONTROL_BOT,
    CONTROL_HUMAN,
    PHASE_PAUSED,
    PHASE_RUNNING,
    Command,
    Event,
)


def apply_command(
    game: Game,
    room: Room,
    elapsed_ms: Millis,
    seat: Seat,
    command: Command,
    *,
    by_bot: bool = False,
    rng: Rng = SEEDED,
) -> Transition:
    """Carries out a command from the seat's player or, if `by_bot`, from its bot or stand-in."""
    if has_ended(room):
        raise Refused(codes.REFUSAL_CODE_GAME_ENDED)
    transition = Transition(game, room, elapsed_ms, rng)
    state = transition.seats[seat - 1]
    if state.control == (CONTROL_HUMAN if by_bot else CONTROL_BOT):
        raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
    if not by_bot and not state.connected:
        raise Refused(codes.REFUSAL_CODE_DISCONNECTED)
    if state.excused and not by_bot:
        state.excused = False
    match command.WhichOneof("kind"):
        case "move" if command.move.WhichOneof("game") == game.info.game:
            prompt_id = transition.prompt.id
            _take_move(transition, seat, command, by_bot)
            if transition.prompt.id == prompt_id and _may_be_gift(transition.room):
                note_gifts(game, room, transition.room)
        case "resume" if not by_bot:
            if state.control != CONTROL_HUMAN or not is_paused_by_player(room):
                absence.resume(transition, seat)
            _unpause(transition)
        case "leave" if not by_bot:
            absence.lose_seat(transition, seat, Event(left=Event.AtSeat(seat=seat)))
            absence.update_phase(transition)
        case "pause" if not by_bot:
            pause.begin(transition, seat)
        case "unpause" if not by_bot:
            _unpause(transition)
        case _:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="command")
    return transition


def apply_timer_event(
    game: Game, room: Room, elapsed_ms: Millis, event: TimerEvent, rng: Rng = SEEDED
) -> Transition | None:
    """Does what the clock found due, in the order of C7. None if that changes nothing."""
    if has_ended(room) or event.epoch != room.epoch:
        return None
    transition = recover(game, room) if event.recover else Transition(game, room, elapsed_ms, rng)
    for seat in holders(room).values():
        absence.set_connected(transition, seat, seat in event.connected)
        if seat in event.ended_holds and seat not in event.connected and not event.recover:
            absence.lose_seat(transition, seat, Event(hold_ended=Event.AtSeat(seat=seat)))
    pause.end_if_due(transition.room)
    absence.update_phase(transition)
    is_due = transition.room.phase == PHASE_RUNNING and transition.now_ms == event.alarm.at_ms
    if is_due and event.alarm == next_alarm(game, transition.room):
        _fire_alarm(transition)
    has_changed = transition.room.epoch != room.epoch
    return transition if has_changed or transition.events or transition.private_events else None


def recover(game: Game, room: Room) -> Transition:
    """Takes a game up again after an outage, from the instant of its last step."""
    transition = Transition(game, room, 0, SEEDED)
    absence.recover(transition)
    return transition


def close(game: Game, room: Room, elapsed_ms: Millis) -> Transition:
    """Ends a game without a result, on the operator's word."""
    transition = Transition(game, room, elapsed_ms, SEEDED)
    transition.close()
    return transition


def remove_player(game: Game, room: Room, elapsed_ms: Millis, seat: Seat) -> Transition:
    """Gives a seat to a bot, on the operator's word. The table sees only that its player left."""
    transition = Transition(game, room, elapsed_ms, SEEDED)
    absence.lose_seat(transition, seat, Event(left=Event.AtSeat(seat=seat)))
    absence.update_phase(transition)
    return transition


def refresh(game: Game, room: Room, elapsed_ms: Millis) -> Transition:
    """Changes nothing, so that every client gets a new view."""
    return Transition(game, room, elapsed_ms, SEEDED)


def _unpause(transition: Transition) -> None:
    if is_paused_by_player(transition.room):
        pause.end(transition.room)
        absence.update_phase(transition)


def _take_move(transition: Transition, seat: Seat, command: Command, by_bot: bool) -> None:
    room, game = transition.room, transition.game
    state, prompt, move = transition.seats[seat - 1], transition.prompt, command.move
    if room.phase == PHASE_PAUSED and not by_bot:
        _unpause(transition)  # A9
    if room.phase == PHASE_PAUSED:
        raise Refused(codes.REFUSAL_CODE_GAME_PAUSED)
    if not by_bot and state.control != CONTROL_HUMAN:
        raise Refused(codes.REFUSAL_CODE_AWAY)
    if state.bankruptcy:
        raise Refused(codes.REFUSAL_CODE_BANKRUPT, seat=seat)
    if game.is_aside(move):
        transition.is_aside = True
        game.take_aside(transition, seat, move)
        return
    if command.prompt != prompt.id:
        raise Refused(codes.REFUSAL_CODE_PROMPT_CLOSED)
    if seat != prompt.seat:
        raise Refused(codes.REFUSAL_CODE_NOT_YOUR_TURN)
    if not by_bot:
        answered = transition.events.add().answered
        answered.seat = seat
        answered.command_id = room.rng.salt = command.id
    was_first = prompt.first_of_turn
    game.answer(transition, seat, move)
    if was_first and not by_bot and (prompt.id != command.prompt or has_ended(room)):  # A4
        state.misses = 0


def _may_be_gift(room: Room) -> bool:
    """Of a move that left the prompt open: a rated game's trade, or a sale that no debt forced."""
    return room.prompt.kind != "debt" and not has_ended(room) and room.setup.plan.rated


def _fire_alarm(transition: Transition) -> None:
    room = transition.room
    transition.game.ring(transition)
    if room.time_ms >= room.setup.hard_stop_ms:
        # T34. Past the hard stop, the end of a turn is the end of the game.
        while not has_ended(room):
            _take_default(transition)
    elif room.time_ms >= room.prompt.deadline_ms:
        absence.time_out(transition)
        _take_default(transition)


def _take_default(transition: Transition) -> None:
    transition.game.answer(
        transition, transition.prompt_seat, transition.game.prompts[transition.prompt_kind].default
    )
