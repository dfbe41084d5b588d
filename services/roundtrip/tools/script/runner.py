"""Runs a script statement by statement, up to the first that fails."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from roundtrip.games.board_files import Boards, load_boards
from roundtrip.games.dialect import Unreadable, Words
from roundtrip.games.registry import GAMES
from roundtrip.refusal import Refused
from roundtrip.table.seats import LiveSeating
from roundtrip.tools.script.expectations import compare
from roundtrip.tools.script.harness import Harness, Mismatch, QueuedRng
from roundtrip.tools.script.setup import ScriptSetup
from roundtrip.v1.table_pb2 import Command

MOST_BYTES = 16 * 1024 * 1024
MOST_STATEMENT_LENGTH = 2000


@dataclass(frozen=True)
class Failure:
    line: int
    cause: str


def run_file(path: Path, boards: Boards | None = None) -> Failure | None:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        return Failure(1, f"cannot read the file: {error.strerror}")
    if len(data) > MOST_BYTES:
        return Failure(1, f"cannot read the file: it is over {MOST_BYTES >> 20} MiB")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Statements are ASCII, so a comment in some other encoding does no harm.
    return run_script(data.decode("utf-16" if is_utf16 else "utf-8", errors="replace"), boards)


def run_script(text: str, boards: Boards | None = None) -> Failure | None:
    """On the built-in boards, unless others are given."""
    script = _Script(boards or _built_in_boards())
    last = 1
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        if statement := line.partition("#")[0].strip():
            last = number
            try:
                script.run(statement)
            except Unreadable as cause:
                return Failure(number, f"cannot read the line: {cause}")
            except Mismatch as mismatch:
                return Failure(number, str(mismatch))
    if not script.seats:
        return Failure(last, "cannot read the file: a script begins with `game` and `seats`")
    return None


@cache
def _built_in_boards() -> Boards:
    return load_boards(GAMES)


class _Script:
    def __init__(self, boards: Boards) -> None:
        self.seats = 0
        self._boards = boards
        self._position: ScriptSetup | None = None
        self._harness: Harness | None = None
        self._rng = QueuedRng()

    def run(self, statement: str) -> None:
        if len(statement) > MOST_STATEMENT_LENGTH:
            raise Unreadable(f"it is over {MOST_STATEMENT_LENGTH} characters long")
        words = Words(statement.lower().split(), self.seats)
        if self._position is None:
            if not words.accept("game"):
                raise Unreadable("the first statement must be `game`")
            self._position = ScriptSetup(words, self._boards)
        elif not self.seats:
            if not words.accept("seats"):
                raise Unreadable("the second statement must be `seats`")
            self._position.seat_players(words)
            self.seats = len(self._position.room.seats)
        elif words.accept("set"):
            if self._harness:
                raise Unreadable("`set` must come before play begins")
            self._position.set(words)
        else:
            position = self._position
            self._harness = self._harness or Harness(position.game, position.room, self._rng)
            self._play(position, self._harness, words)
        words.end()

    def _play(self, position: ScriptSetup, harness: Harness, words: Words) -> None:
        if words.at_seat():
            act = _read_command(position, harness, words)
            try:
                act()
            except Refused as refused:
                raise Mismatch("the command to be taken", f"it refused: {refused}") from None
            return
        match words.one_of(("expect", "wait", "dice", "card", "refused")):
            case "expect":
                expected, found = compare(harness, position.dialect, words)
                words.end()
                if expected != found:
                    raise Mismatch(expected, found)
            case "wait":
                duration_ms = words.millis()
                words.end()
                harness.wait(duration_ms)
            case "dice":
                self._rng.rolls.append((words.within(1, 6), words.within(1, 6)))
            case "card":
                cards = list(harness.game.board.cards)
                self._rng.cards.append(cards.index(words.one_of(cards)))
            case _:
                _expect_refusal(_read_command(position, harness, words))


def _read_command(position: ScriptSetup, harness: Harness, words: Words) -> Callable[[], None]:
    seat = words.seat()
    if words.peek() in ("connect", "disconnect"):
        act = partial(harness.set_connected, seat, words.word() == "connect")
    elif words.accept("leave"):
        act = partial(harness.command, seat, Command(leave=Command.Plain()))
    elif words.accept("resume"):
        act = partial(harness.command, seat, Command(resume=Command.Plain()))
    else:
        move = position.dialect.move(LiveSeating(harness.room), seat, words)
        act = partial(harness.command, seat, Command(move=move))
    words.end()
    return act


def _expect_refusal(act: Callable[[], None]) -> None:
    try:
        act()
    except Refused:
        return
    except Mismatch:
        pass  # It got as far as the dice or the deck, so it was taken.
    raise Mismatch("a refusal", "the command taken")
