"""From a plan to a room's first prompt."""

from roundtrip.games.game import Game
from roundtrip.games.options import describe
from roundtrip.plans import BOARD, DEFAULT_BOARD, complete_plan
from roundtrip.table.rng import SEEDED, Rng, below, commit
from roundtrip.table.timing import hard_stop_after_ms
from roundtrip.table.transition import Transition
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, CONTROL_HUMAN, PHASE_PAUSED, Event, Plan


def new_room(game: Game, room_id: str, plan: Plan, seed: bytes) -> Room:
    """A room before its first turn, with nobody connected yet. Refuses a plan that is unfit.

    The caller has found `game` on the board that the plan names.
    """
    info = describe(dict.fromkeys((DEFAULT_BOARD, plan.options.get(BOARD, DEFAULT_BOARD)), game))
    plan = complete_plan(info, plan)
    room = Room(id=room_id, phase=PHASE_PAUSED, round=1, rng=Room.RngState(seed=seed))
    for occupant in plan.occupants:
        control = CONTROL_HUMAN if occupant.HasField("player") else CONTROL_BOT
        room.seats.add(control=control, hold_ends_ms=plan.hold_ms, excused=control == CONTROL_HUMAN)
    setup = room.setup
    setup.plan.CopyFrom(plan)
    setup.board_hash = game.board.hash
    setup.commitment = commit(seed)
    setup.first_seat = below(room.rng, len(room.seats)) + 1
    setup.last_round_ms = game.set_up(room.game, len(room.seats), plan.options)
    setup.hard_stop_ms = setup.last_round_ms + hard_stop_after_ms(room)
    return room


def begin(game: Game, room: Room, rng: Rng = SEEDED) -> Transition:
    transition = Transition(game, room, 0, rng)
    transition.events.append(Event(began=Event.AtSeat(seat=room.setup.first_seat)))
    transition.begin_turn(room.setup.first_seat)
    return transition
