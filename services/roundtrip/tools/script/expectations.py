"""A script's `expect` statements, judged by what a player is shown."""

from roundtrip.games.dialect import Comparison, Dialect, Words
from roundtrip.games.game import Millis, Seat
from roundtrip.tools.script.harness import Harness
from roundtrip.v1 import table_pb2
from roundtrip.v1.table_pb2 import TableView

_PHASES = {
    table_pb2.PHASE_RUNNING: "running",
    table_pb2.PHASE_PAUSED: "paused",
    table_pb2.PHASE_OVER: "over",
    table_pb2.PHASE_CLOSED: "closed",
}
_CONTROLS = {
    table_pb2.CONTROL_HUMAN: "human",
    table_pb2.CONTROL_STAND_IN: "stand-in",
    table_pb2.CONTROL_BOT: "bot",
}


def compare(harness: Harness, dialect: Dialect, words: Words) -> Comparison:
    table = harness.view().table
    seat = words.seat() if words.at_seat() else 0
    comparison = _of_seat(table, seat, words) if seat else _of_table(harness, table, words)
    return comparison or dialect.compare(harness.room.game, seat, words)


def _of_seat(table: TableView, seat: Seat, words: Words) -> Comparison | None:
    shown = table.seats[seat - 1]
    if words.accept("worth"):
        return words.within(), shown.worth
    if words.accept("control"):
        return words.one_of(_CONTROLS.values()), _CONTROLS[shown.control]
    if words.peek() in ("playing", "bankrupt"):
        return words.word(), "bankrupt" if shown.bankrupt else "playing"
    return None


def _of_table(harness: Harness, table: TableView, words: Words) -> Comparison | None:
    phase, prompt = _PHASES[table.phase], table.prompt

    def if_open(found: str) -> str:
        return found if table.HasField("prompt") else f"the game {phase}"

    if words.accept("prompt"):
        expected = f"P{words.seat()} {words.one_of(harness.game.prompts)}"
        return expected, if_open(f"P{prompt.seat} {prompt.kind}")
    if words.accept("left"):
        return _seconds(words.millis()), if_open(_seconds(prompt.left_ms))
    if words.accept("turn-left"):
        return _seconds(words.millis()), if_open(_seconds(prompt.turn_left_ms))
    if words.accept("clock"):
        return _seconds(words.millis()), _seconds(table.time_ms)
    if words.accept("game"):
        return words.one_of(_PHASES.values()), phase
    if words.accept("ranks"):
        expected = " ".join(str(words.within()) for _ in table.seats)
        by_seat = sorted(table.result.standings, key=lambda standing: standing.seat)
        return expected, " ".join(str(each.rank) for each in by_seat) or f"the game {phase}"
    return None


def _seconds(millis: Millis) -> str:
    return f"{millis // 1000}.{millis % 1000:03}".rstrip("0").rstrip(".")
