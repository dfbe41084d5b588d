"""Compares what a room's clients sent and saw with the game as it is stored."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from roundtrip.v1.table_pb2 import Answer, Update


@dataclass
class History:
    """What the clients of one room know at first hand."""

    room_id: str
    attentive_seats: set[int]
    """Those whose clients answer and reconnect at once."""
    answers: list[Answer] = field(default_factory=list)
    seen: set[tuple[int, int | None, int]] = field(default_factory=set)

    def see(self, update: Update) -> None:
        self.seen.add(_fingerprint(update))


@dataclass
class CheckResults:
    """Each list has a line for each case."""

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
    _check_commands(history, stored, results)
    room = history.room_id
    known = {_fingerprint(update) for update in stored if history.seen}
    known |= {(number, None, view) for number, _, view in known}
    for number in sorted({seen[0] for seen in history.seen - known}):
        results.lost.append(f"{room}: update {number} was seen, and is not stored as it was")
    for update in stored:
        for event in update.events:
            where = f"{room}: in update {update.number},"
            if (seat := event.timed_out.seat) in history.attentive_seats:
                results.turns_lost.append(f"{where} P{seat} took a default")
            elif seat and update.table.setup.plan.occupants[seat - 1].HasField("player"):
                results.silent_timeouts += 1
            if (seat := event.hold_ended.seat) in history.attentive_seats:
                results.seats_lost.append(f"{where} the hold of P{seat} ended")


def applied_commands(stored: Sequence[Update]) -> list[tuple[str, int]]:
    return [
        (event.answered.command_id, update.number)
        for update in stored
        for event in update.events
        if event.HasField("answered")
    ]


def _check_commands(history: History, stored: Sequence[Update], results: CheckResults) -> None:
    applied = applied_commands(stored)
    places, times = set(applied), Counter(command for command, _ in applied)
    for command, count in times.items():
        if count > 1:
            results.doubled.append(f"{history.room_id}: {command} was applied {count} times")
    for answer in history.answers:
        what = f"{history.room_id}: {answer.command_id}"
        results.moves += answer.HasField("update")
        if answer.HasField("update") and (answer.command_id, answer.update) not in places:
            results.lost.append(f"{what} was acknowledged, and is not in update {answer.update}")
        if answer.HasField("refusal") and times[answer.command_id]:
            results.doubled.append(f"{what} was refused, and applied as well")


def _fingerprint(update: Update) -> tuple[int, int | None, int]:
    events = hash(tuple(event.SerializeToString() for event in update.events))
    return update.number, None if update.snapshot else events, hash(update.game.SerializeToString())
