"""What a room's clients know at first hand, and how that reads beside the stored game."""

import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import zip_longest

from google.protobuf import text_format
from google.protobuf.message import Message

from roundtrip.v1.table_pb2 import Answer, Command, Update

_COLUMN = 76
_UPDATES_BEFORE = 2


@dataclass(frozen=True, slots=True)
class Entry:
    at: float
    seat: int
    number: int
    """Of the update that it is, follows or answers."""
    message: Message


@dataclass
class History:
    room_id: str
    attentive_seats: set[int]
    """Those whose clients answer and reconnect at once."""
    entries: list[Entry] = field(default_factory=list)

    @property
    def last_number(self) -> int:
        return self.entries[-1].number if self.entries else 0

    def record(self, seat: int, message: Message) -> None:
        """Notes a command that a client has sent, or anything that it has received."""
        number = self.last_number
        if isinstance(message, Update):
            number = message.number
        elif isinstance(message, Command):
            number = message.seen
        elif isinstance(message, Answer):
            number = message.update or number
        self.entries.append(Entry(time.time(), seat, number, message))

    def beside(self, stored: Sequence[Update], *numbers: int) -> str:
        """Two columns, for the updates around each number. Times are in UTC, as in the logs."""
        by_number = {update.number: update for update in stored}
        rows = [("The clients", f"The store, which has {len(stored)} updates")]
        shown = {each for at in numbers for each in range(max(1, at - _UPDATES_BEFORE), at + 2)}
        for number in sorted(shown):
            kept = by_number.get(number)
            entries = [entry for entry in self.entries if entry.number == number]
            left = [line for entry in entries for line in _describe_entry(entry, kept)]
            seen = (each.message for each in entries if isinstance(each.message, Update))
            other = next((each for each in seen if kept and each.game != kept.game), None)
            right = list(_describe_update(kept, other)) if kept else [f"no update {number}"]
            if left or kept:
                rows += [("", ""), *zip_longest(_wrap(left), _wrap(right), fillvalue="")]
        return "\n".join(f"  {left:<{_COLUMN}} | {right}".rstrip() for left, right in rows)


def _describe_entry(entry: Entry, kept: Update | None) -> Iterator[str]:
    message = entry.message
    who = f"{datetime.fromtimestamp(entry.at, UTC):%H:%M:%S.%f}"[:-3] + f" P{entry.seat}"
    if isinstance(message, Update):
        title, *lines = _describe_update(message, kept)
        is_same = kept and message.events == kept.events and message.game == kept.game
        yield from [f"{who} saw {title}", *([] if is_same else lines)]
    elif isinstance(message, Command):
        yield f"{who} sent {message.id} for prompt {message.prompt}: {_text(message.move)}"
    else:
        yield f"{who} got {_text(message)}"


def _describe_update(update: Update, other: Update | None) -> Iterator[str]:
    """Of the game's view, only the lines that the other update does not have in that place."""
    prompt = update.table.prompt
    yield (
        f"{'snapshot' if update.snapshot else 'update'} {update.number}: "
        f"prompt {prompt.id}, P{prompt.seat} to {prompt.kind} in {prompt.left_ms} ms"
    )
    yield from (f"  {_text(event)}" for event in update.events)
    if other and other.game != update.game:
        own, others = (text_format.MessageToString(at.game).splitlines() for at in (update, other))
        lines = (
            line.strip() for line, theirs in zip_longest(own, others) if line and line != theirs
        )
        yield f"  view: {' '.join(lines)}"


def _text(message: Message) -> str:
    return text_format.MessageToString(message, as_one_line=True)


def _wrap(lines: Iterable[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(_COLUMN, subsequent_indent="    ", max_lines=6)
    return [part for line in lines for part in wrapper.wrap(line)]
