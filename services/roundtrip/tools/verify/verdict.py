"""What a check comes to. The page's checker has the same fields, and the same sentences."""

from dataclasses import dataclass
from enum import StrEnum, auto

from roundtrip.catalogue.i18n import Translator


class Verdict(StrEnum):
    TOO_BIG = auto()
    NO_REPLAY = auto()
    OTHER_FORMAT = auto()
    NOT_JSON = auto()
    DAMAGED = auto()
    CUT_SHORT = auto()
    GAP = auto()
    COMMITMENT_CHANGED = auto()
    COMMITMENT_NOT_KEPT = auto()
    WRONG_SEED = auto()
    WRONG_FIRST_PLAYER = auto()
    WRONG_ROLL = auto()
    WRONG_CARD = auto()
    WRONG_RETURN = auto()
    ANSWER_OF_NOBODY = auto()
    ANSWER_DROPPED = auto()


UNCHECKABLE = frozenset(
    {
        Verdict.TOO_BIG,
        Verdict.NOT_JSON,
        Verdict.NO_REPLAY,
        Verdict.OTHER_FORMAT,
        Verdict.DAMAGED,
        Verdict.CUT_SHORT,
    }
)
"""These are about the file, and say nothing of the dice."""


@dataclass
class Fault(Exception):
    """The first thing that is wrong."""

    verdict: Verdict
    update: int = 0
    seat: int = 0
    count: int = 0
    """Which roll or card of the game it is, from 1."""
    shown: str = ""
    derived: str = ""


@dataclass
class Summary:
    """What was checked, in a replay that has no fault."""

    rolls: int = 0
    cards: int = 0
    unsalted: int = 0
    """Rolls and cards that came before any human's answer."""
    seat: int = 0
    """The seat of the client that kept notes, if one did."""
    kept: int = 0
    unknown: int = 0
    """Answers put down to that seat which the client did not keep."""


def format_fault(fault: Fault, i18n: Translator) -> str:
    return i18n.fill(f"dice.{fault.verdict}", vars(fault))


def format_summary(summary: Summary, i18n: Translator) -> list[str]:
    said = {
        "matches": True,
        "counts": True,
        "kept": summary.seat,
        "nothing_kept": not summary.seat,
        "unknown": summary.unknown,
        "unsalted": summary.unsalted,
    }
    return [i18n.fill(f"dice.{key}", vars(summary)) for key, applies in said.items() if applies]
