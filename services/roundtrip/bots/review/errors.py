"""Why a replay has no review."""

from enum import StrEnum, auto


class Cause(StrEnum):
    UNFINISHED = auto()
    CLOSED = auto()
    UNKNOWN_GAME = auto()
    BAD_BOARD = auto()
    TOO_LONG = auto()
    GAP = auto()
    IMPOSSIBLE_POSITION = auto()
    IMPOSSIBLE_STEP = auto()
    WRONG_RESULT = auto()


class Unreviewable(Exception):
    def __init__(self, cause: Cause, update: int = 0, detail: str = "") -> None:
        super().__init__(cause, update, detail)
        self.cause = cause
        self.update = update
        """The number of the update at fault, if one is."""
        self.detail = detail
        """In English. It may quote the replay."""

    def __str__(self) -> str:
        where = f" at update {self.update}" if self.update else ""
        return f"{self.cause}{where}{': ' if self.detail else ''}{self.detail}"
