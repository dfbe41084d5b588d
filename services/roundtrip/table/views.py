"""What is shown of a room: to everybody, to one seat, and to the clock.

Each is built up from what may be shown. None begins as a copy of the room.
"""

from collections.abc import Iterable

from roundtrip.games.game import Game, Millis, Seat
from roundtrip.table.seating import RoomSeating, holders
from roundtrip.table.timing import game_time, has_ended, hold_left_ms, next_alarm
from roundtrip.v1.room_pb2 import Header, Room
from roundtrip.v1.table_pb2 import (
    CONTROL_BOT,
    CONTROL_HUMAN,
    PHASE_OVER,
    PHASE_RUNNING,
    Event,
    Own,
    Prompt,
    Update,
)


def public_update(
    game: Game, room: Room, events: Iterable[Event] | None = None, elapsed_ms: Millis = 0
) -> Update:
    """With no events, a snapshot."""
    update = Update(room_id=room.id, number=room.number, snapshot=events is None, events=events)
    table = update.table
    table.setup.CopyFrom(room.setup)
    table.phase = room.phase
    table.round = room.round
    table.time_ms = now_ms = game_time(game, room, elapsed_ms)
    ended = has_ended(room)
    for seat, score in zip(room.seats, game.scores(room.game), strict=True):
        is_held = not (seat.connected or ended or seat.control == CONTROL_BOT)
        table.seats.add(
            control=seat.control,
            connected=seat.connected,
            bankrupt=seat.bankruptcy > 0,
            resuming=seat.resuming,
            hold_left_ms=max(0, hold_left_ms(room, seat, elapsed_ms)) if is_held else 0,
            worth=score.worth,
            misses=seat.misses,
        )
    if ended:
        table.seed = room.chance.seed
    else:
        _show_prompt(game, room.prompt, now_ms, table.prompt)
    if room.phase == PHASE_OVER:
        table.result.CopyFrom(room.result)
    game.show(room.game, update.game)
    return update


def own_part(
    game: Game, room: Room, seat: Seat, events: Iterable[Event] = (), *, for_bot: bool = False
) -> Own:
    """For the seat's player or, if `for_bot`, for its bot. Only its controller gets choices."""
    own = Own(seat=seat, events=events)
    state = room.seats[seat - 1]
    in_control = (state.control == CONTROL_HUMAN) != for_bot
    may_move = in_control and room.phase == PHASE_RUNNING and not state.bankruptcy
    game.show_own(RoomSeating(room), seat, own, may_move=may_move)
    return own


def header(game: Game, room: Room, elapsed_ms: Millis = 0) -> Header:
    result = Header(room_id=room.id, number=room.number, epoch=room.epoch, phase=room.phase)
    result.recovered_epoch = room.recovered_epoch
    for player_id, seat in holders(room).items():
        state = room.seats[seat - 1]
        result.holders.add(
            seat=seat,
            player_id=player_id,
            connected=state.connected,
            hold_left_ms=0 if state.connected else hold_left_ms(room, state, elapsed_ms),
        )
    if room.phase == PHASE_RUNNING:
        result.alarm.CopyFrom(next_alarm(game, room))
        result.alarm_left_ms = result.alarm.at_ms - game_time(game, room, elapsed_ms)
    return result


def _show_prompt(game: Game, prompt: Room.Prompt, now_ms: Millis, shown: Prompt) -> None:
    shown.id = prompt.id
    shown.seat = prompt.seat
    shown.kind = prompt.kind
    shown.left_ms = prompt.deadline_ms - now_ms
    shown.turn_left_ms = max(0, prompt.turn_deadline_ms - now_ms)
    shown.allowance_left_ms = max(0, prompt.allowance_ends_ms - now_ms)
    shown.default_move.CopyFrom(game.prompts[prompt.kind].default)
