"""Nicknames and chat, made fit to show on one line in any script."""

import unicodedata

from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes

# These reorder the text around them, somebody else's included.
_BIDI_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
# Letters and symbols by their category, which draw nothing.
_BLANKS = frozenset("\u115f\u1160\u3164\uffa0\u2800")


def clean_text(text: str, field: str, most: int) -> str:
    """Refuses text that is longer than `most` characters, or shows nothing."""
    kept = "".join(
        character
        for character in " ".join(text.split())
        if character not in _BIDI_CONTROLS and unicodedata.category(character) != "Cc"
    )
    cleaned = unicodedata.normalize("NFC", kept).strip()
    if len(cleaned) > most:
        raise Refused(codes.REFUSAL_CODE_TOO_LONG, field=field, most=most)
    if not any(map(_is_visible, cleaned)):
        raise Refused(codes.REFUSAL_CODE_BLANK_TEXT, field=field)
    return cleaned


def _is_visible(character: str) -> bool:
    # An emoji that is newer than this Python is unassigned (Cn), and counts.
    category = unicodedata.category(character)
    return character not in _BLANKS and category not in ("Cf", "Zs", "Mn", "Me")
