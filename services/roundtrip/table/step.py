"""The heart of a room: (room, input, time) gives the next room and its events, or a refusal.

The inputs are commands, from players and bots, and the clock's ticks. Time is always given as the
wall time since the room's last step, so nothing here reads a clock. The room that is passed in is
never changed. The engine, game scripts, the arena and the simulation all play through this module.
"""

from roundtrip.games.game import Game, Millis, Seat
from roundtrip.refusal import Refused
from roundtrip.table import absence
from roundtrip.table.chance import SEEDED, Chance
from roundtrip.table.draft import Draft
from roundtrip.table.seating import holders
from roundtrip.table.timing import has_ended, next_alarm
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.room_pb2 import Room, Tick
from roundtrip.v1.table_pb2 import (
    CONTROL_BOT,
    CONTROL_HUMAN,
    PHASE_PAUSED,
    PHASE_RUNNING,
    Command,
    Event,
)


def take(
    game: Game,
    room: Room,
    elapsed_ms: Millis,
    seat: Seat,
    command: Command,
    *,
    by_bot: bool = False,
    chance: Chance = SEEDED,
) -> Draft:
    """Carries out a command from the seat's player or, if `by_bot`, from its bot or stand-in."""
    state = room.seats[seat - 1]
    if has_ended(room):
        raise Refused(codes.REFUSAL_CODE_GAME_ENDED)
    if state.control == (CONTROL_HUMAN if by_bot else CONTROL_BOT):
        raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
    if not by_bot and not state.connected:
        raise Refused(codes.REFUSAL_CODE_DISCONNECTED)
    draft = Draft(game, room, elapsed_ms, chance)
    match command.WhichOneof("kind"):
        case "move" if command.move.WhichOneof("game") == game.info.game:
            _take_move(draft, seat, command, by_bot)
        case "resume" if not by_bot:
            absence.resume(draft, seat)
        case "leave" if not by_bot:
            absence.lose_seat(draft, seat, Event(left=Event.AtSeat(seat=seat)))
            absence.settle_phase(draft)
        case _:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="command")
    return draft


def apply_tick(
    game: Game, room: Room, elapsed_ms: Millis, tick: Tick, chance: Chance = SEEDED
) -> Draft | None:
    """Does what the clock has judged, in the order of C7. None if that changes nothing."""
    if has_ended(room) or tick.epoch != room.epoch:
        return None
    draft = recover(game, room) if tick.recover else Draft(game, room, elapsed_ms, chance)
    for seat in holders(room).values():
        absence.set_connected(draft, seat, seat in tick.connected)
        if seat in tick.ended_holds and seat not in tick.connected and not tick.recover:
            absence.lose_seat(draft, seat, Event(hold_ended=Event.AtSeat(seat=seat)))
    absence.settle_phase(draft)
    is_due = draft.room.phase == PHASE_RUNNING and draft.now_ms == tick.alarm.at_ms
    if is_due and tick.alarm == next_alarm(game, draft.room):
        _ring(draft)
    return draft if draft.events or draft.private_events else None


def recover(game: Game, room: Room) -> Draft:
    """Takes a game up again after an outage, from the instant of its last step."""
    draft = Draft(game, room, 0, SEEDED)
    absence.recover(draft)
    return draft


def close(game: Game, room: Room, elapsed_ms: Millis) -> Draft:
    """Ends a game without a result, on the operator's word."""
    draft = Draft(game, room, elapsed_ms, SEEDED)
    draft.close()
    return draft


def _take_move(draft: Draft, seat: Seat, command: Command, by_bot: bool) -> None:
    room, game = draft.room, draft.game
    state, prompt = room.seats[seat - 1], room.prompt
    if room.phase == PHASE_PAUSED:
        raise Refused(codes.REFUSAL_CODE_GAME_PAUSED)
    if not by_bot and state.control != CONTROL_HUMAN:
        raise Refused(codes.REFUSAL_CODE_AWAY)
    if state.bankruptcy:
        raise Refused(codes.REFUSAL_CODE_BANKRUPT, seat=seat)
    if game.is_aside(command.move):
        game.take_aside(draft, seat, command.move)
        return
    if command.prompt != prompt.id:
        raise Refused(codes.REFUSAL_CODE_PROMPT_CLOSED)
    if seat != prompt.seat:
        raise Refused(codes.REFUSAL_CODE_NOT_YOUR_TURN)
    if not by_bot:
        room.chance.salt = command.id
        draft.events.append(Event(answered=Event.Answered(seat=seat, command_id=command.id)))
    was_first = prompt.first_of_turn
    game.answer(draft, seat, command.move)
    if was_first and not by_bot and (prompt.id != command.prompt or has_ended(room)):  # A4
        state.misses = 0


def _ring(draft: Draft) -> None:
    room = draft.room
    draft.game.ring(draft)
    if room.time_ms >= room.setup.hard_stop_ms:
        # T34. Past the hard stop, the end of a turn is the end of the game.
        while not has_ended(room):
            _take_default(draft)
    elif room.time_ms >= room.prompt.deadline_ms:
        absence.time_out(draft)
        _take_default(draft)


def _take_default(draft: Draft) -> None:
    draft.game.answer(draft, draft.prompt_seat, draft.game.prompts[draft.prompt_kind].default)
