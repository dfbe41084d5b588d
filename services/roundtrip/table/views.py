"""What is shown of a room: to everybody, to one seat, and to the clock.

Each is built up from what may be shown. None begins as a copy of the room.
"""

from collections.abc import Iterable

from roundtrip.games.game import Game, Millis, Seat
from roundtrip.table import pause
from roundtrip.table.seats import CachedSeating, Roster, holders, is_paused_by_player
from roundtrip.table.timing import game_time, has_ended, hold_left_ms, next_alarm
from roundtrip.v1.room_pb2 import Room, RoomTimers
from roundtrip.v1.table_pb2 import (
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
    update.MergeFrom(frame(room))
    show_play(game, CachedSeating(room, Roster(room)), update, elapsed_ms)
    return update


def frame(room: Room) -> Update:
    """The part of the public view that follows from the room's setup and `seats.attendance`."""
    update = Update()
    table = update.table
    table.setup.CopyFrom(room.setup)
    table.phase = room.phase
    for seat in room.seats[:]:
        table.seats.add(
            control=seat.control,
            connected=seat.connected,
            bankrupt=seat.bankruptcy > 0,
            resuming=seat.resuming,
            misses=seat.misses,
            retired=seat.retired,
        )
    return update


def show_play(game: Game, seating: CachedSeating, update: Update, elapsed_ms: Millis = 0) -> None:
    """Fills in the rest of a `frame`."""
    room, table = seating.room, update.table
    table.round = room.round
    table.time_ms = now_ms = game_time(game, room, elapsed_ms)
    seats = table.seats[:]
    for shown, score in zip(seats, game.scores(seating.state), strict=True):
        shown.worth = score.worth
    game.show(seating.state, update.game)
    if has_ended(room):
        table.seed = room.rng.seed
        if room.phase == PHASE_OVER:
            table.result.CopyFrom(room.result)
        return
    _show_prompt(game, seating.prompt, now_ms, table.prompt)
    for seat in seating.roster.absent:
        seats[seat - 1].hold_left_ms = max(0, hold_left_ms(room, room.seats[seat - 1], elapsed_ms))
    if is_paused_by_player(room):
        table.pause_left_ms = max(1, pause.left_ms(room, elapsed_ms))


def own_part(
    game: Game, room: Room, seat: Seat, events: Iterable[Event] = (), *, for_bot: bool = False
) -> Own:
    """For the seat's player or, if `for_bot`, for its bot. Only its controller gets choices."""
    own = Own()
    show_own(game, CachedSeating(room, Roster(room)), seat, own, events, for_bot=for_bot)
    return own


def show_own(
    game: Game,
    seating: CachedSeating,
    seat: Seat,
    own: Own,
    events: Iterable[Event] = (),
    *,
    for_bot: bool = False,
) -> None:
    """`own_part`, written into an empty message."""
    own.seat = seat
    if events:
        own.events.extend(events)
    game.show_own(seating, seat, own, may_move=seating.roster.may_move(seat, for_bot))


def timers(game: Game, room: Room, elapsed_ms: Millis = 0) -> RoomTimers:
    result = RoomTimers(room_id=room.id, number=room.number, epoch=room.epoch, phase=room.phase)
    result.recovered_epoch, result.idle_ms = room.recovered_epoch, elapsed_ms
    for player_id, seat in holders(room).items():
        state = room.seats[seat - 1]
        result.holders.add(
            seat=seat,
            player_id=player_id,
            connected=state.connected,
            hold_left_ms=0 if state.connected else hold_left_ms(room, state, elapsed_ms),
            awaited=room.round == 1 and state.excused and not state.connected,
        )
    if room.phase == PHASE_RUNNING:
        result.alarm.CopyFrom(next_alarm(game, room))
        result.alarm_left_ms = result.alarm.at_ms - game_time(game, room, elapsed_ms)
    elif is_paused_by_player(room):
        result.alarm.at_ms = room.time_ms + 1
        result.alarm_left_ms = pause.left_ms(room, elapsed_ms)
    return result


def _show_prompt(game: Game, prompt: Room.Prompt, now_ms: Millis, shown: Prompt) -> None:
    shown.id = prompt.id
    shown.seat = prompt.seat
    shown.kind = kind = prompt.kind
    shown.left_ms = prompt.deadline_ms - now_ms
    shown.turn_left_ms = max(0, prompt.turn_deadline_ms - now_ms)
    shown.allowance_left_ms = max(0, prompt.allowance_ends_ms - now_ms)
    shown.default_move.CopyFrom(game.prompts[kind].default)
