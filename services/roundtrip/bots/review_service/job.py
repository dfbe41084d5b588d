"""What both the bot runner and its worker know of a job. It imports little, for a quick start."""

from dataclasses import dataclass
from typing import Literal

from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_GAME_NOT_OVER, REFUSAL_CODE_NO_RESULT
from roundtrip.v1.table_pb2 import PHASE_CLOSED, PHASE_OVER, Phase

Kind = Literal["review", "trades"]


@dataclass(frozen=True)
class SerializedReplay:
    board: bytes
    """A GetBoardResponse."""
    pages: list[bytes]
    """Each is a GetHistoryResponse."""


def require_result(phase: Phase.ValueType) -> None:
    if phase == PHASE_CLOSED:
        raise Refused(REFUSAL_CODE_NO_RESULT)
    if phase != PHASE_OVER:
        raise Refused(REFUSAL_CODE_GAME_NOT_OVER)
