"""The kinds of field that moderation's requests share."""

from roundtrip.refusal import Refused
from roundtrip.text import clean_text
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_MANY

_MOST_CHARACTERS = 300
_LONGEST_S = 3650 * 86_400


def read_text(text: str, field: str, *, optional: bool = False) -> str:
    return "" if optional and not text.strip() else clean_text(text, field, _MOST_CHARACTERS)


def read_seconds(seconds: int, field: str, most: int = _LONGEST_S) -> int:
    if seconds > most:
        raise Refused(REFUSAL_CODE_TOO_MANY, limit=field, most=most)
    return seconds
