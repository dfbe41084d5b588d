"""Compares what a room's clients sent and saw with the game as it is stored."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from roundtrip.tools.chaos.history import History
from roundtrip.v1.table_pb2 import Answer, Update


@dataclass
class CheckResults:
    """Each list has a text for each case: one line, and then the clients' side and the store's."""

    moves: int = 0
    lost: list[str] = field(default_factory=list)
    doubled: list[str] = field(default_factory=list)
    turns_lost: list[str] = field(default_factory=list)
    seats_lost: list[str] = field(default_factory=list)
    stuck: list[str] = field(default_factory=list)
    silent_timeouts: int = 0

    @property
    def failures(self) -> list[str]:
        return [*self.lost, *self.doubled, *self.turns_lost, *self.seats_lost, *self.stuck]


def check(history: History, stored: Sequence[Update], results: CheckResults) -> None:
    def case(what: str, *numbers: int) -> str:
        return f"{history.room_id}: {what}\n{history.beside(stored, *numbers)}"

    _check_commands(history, stored, results, case)
    by_number = {update.number: update for update in stored}
    seen = (entry.message for entry in history.entries if isinstance(entry.message, Update))
    for number in sorted({at.number for at in seen if not _agree(at, by_number.get(at.number))}):
        results.lost.append(case(f"update {number} was seen, and is not stored as it was", number))
    for update in stored:
        for event in update.events:
            kind, number = event.WhichOneof("kind"), update.number
            if kind == "timed_out":
                if (seat := event.timed_out.seat) in history.attentive_seats:
                    what = f"in update {number}, P{seat} took a default"
                    results.turns_lost.append(case(what, number))
                elif update.table.setup.plan.occupants[seat - 1].HasField("player"):
                    results.silent_timeouts += 1
            elif kind == "hold_ended" and event.hold_ended.seat in history.attentive_seats:
                what = f"in update {number}, the hold of P{event.hold_ended.seat} ended"
                results.seats_lost.append(case(what, number))


def applied_commands(stored: Sequence[Update]) -> list[tuple[str, int]]:
    return [
        (event.answered.command_id, update.number)
        for update in stored
        for event in update.events
        if event.HasField("answered")
    ]


def _check_commands(
    history: History, stored: Sequence[Update], results: CheckResults, case: Callable[..., str]
) -> None:
    applied_in = defaultdict(list)
    for command, number in applied_commands(stored):
        applied_in[command].append(number)
    for command, numbers in applied_in.items():
        if len(numbers) > 1:
            results.doubled.append(case(f"{command} was applied {len(numbers)} times", *numbers))
    for entry in history.entries:
        if not isinstance(answer := entry.message, Answer):
            continue
        command, numbers = answer.command_id, applied_in[answer.command_id]
        results.moves += answer.HasField("update")
        if answer.HasField("update") and answer.update not in numbers:
            what = f"{command} was acknowledged, and is not in update {answer.update}"
            results.lost.append(case(what, answer.update, *numbers))
        if answer.HasField("refusal") and numbers:
            what = f"{command} was refused, and applied as well"
            results.doubled.append(case(what, entry.number, *numbers))


def _agree(seen: Update, stored: Update | None) -> bool:
    if stored is None:
        return False
    return seen.game == stored.game and (seen.snapshot or seen.events == stored.events)
