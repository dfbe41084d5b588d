"""What matchmaking is told of a room: its result, who went out when, and who gave worth away."""

from roundtrip.games.game import Game
from roundtrip.v1.room_pb2 import Outcome, Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, PHASE_OVER, Occupant, Seat


def outcome(room: Room) -> Outcome:
    told = Outcome(
        room_id=room.id,
        plan=room.setup.plan,
        result=room.result if room.phase == PHASE_OVER else None,
        round=room.round,
        everybody_left=all(seat.control == CONTROL_BOT for seat in room.seats),
    )
    for at, (occupant, seat) in enumerate(zip(told.plan.occupants, room.seats, strict=True), 1):
        facts = told.seats.add(given=seat.given, most_given_percent=seat.most_given_percent)
        if is_lost := is_lost_seat(occupant, seat):
            told.lost_seats.append(at)
            facts.excused = seat.excused
        if is_lost or seat.bankruptcy:
            facts.out_number, facts.out_round = seat.out_number, seat.out_round
    return told


def is_lost_seat(occupant: Occupant, seat: Room.Seat | Seat) -> bool:
    """Whether a bot has played on in a player's place."""
    return occupant.HasField("player") and seat.control == CONTROL_BOT and not seat.retired


def note_out(room: Room, seat: Room.Seat) -> None:
    """The seat has gone bankrupt, or its player has left or disconnected."""
    seat.out_number, seat.out_round = room.number, room.round


def note_gifts(game: Game, before: Room, room: Room) -> None:
    """Adds up the worth that a trade or an unforced sale has moved."""
    old, new = game.scores(before.game), game.scores(room.game)
    # Or a player whom bad luck has left with next to nothing could spoil a win by giving that.
    least_whole = sum(score.worth for score in old) // (2 * len(old)) or 1
    for seat, was, now in zip(room.seats, old, new, strict=True):
        if seat.control != CONTROL_BOT and was.worth != now.worth:
            seat.given += was.worth - now.worth
            percent = 100 * seat.given // max(now.worth + seat.given, least_whole)
            seat.most_given_percent = max(seat.most_given_percent, percent)
