"""A room's memory of recent commands, by which a repeated one acts once (C8)."""

from roundtrip.games.game import Seat
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_COMMAND_TOO_OLD, Refusal
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import Answer, Command

REMEMBERED = 8
"""Commands per seat. A connection may have no more than this unanswered."""


def recall(room: Room, seat: Seat, command: Command) -> Answer | None:
    """The answer that the command must get without being judged, if it may have been before."""
    state = room.seats[seat - 1]
    command_id = command.id
    for answer in state.answers[:]:
        if answer.command_id == command_id:
            return answer
    if command.seen < state.horizon:
        return Answer(command_id=command.id, refusal=Refusal(code=REFUSAL_CODE_COMMAND_TOO_OLD))
    return None


def remember(room: Room, seat: Seat, answer: Answer) -> None:
    state = room.seats[seat - 1]
    answers = state.answers
    answers.append(answer)
    if len(answers) > REMEMBERED:
        # A command was sent before the update that shows it, so a repeat of the forgotten one has
        # seen less than that. A forgotten refusal had no effect, and may be judged again.
        state.horizon = max(state.horizon, answers[0].update)
        del answers[0]
