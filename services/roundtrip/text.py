"""Text that people type, made fit to show on one line in any script."""

import unicodedata

import regex

from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes

_CONTROL = regex.compile(r"[\p{Cc}\p{Bidi_Control}--[\p{bc=L}\p{bc=R}\p{bc=AL}]]", regex.V1)
"""With those that reorder the text around them, somebody else's included."""
# Emoji that are yet to be assigned count. No property says that the last three draw nothing.
_VISIBLE = regex.compile(
    r"[[\p{L}\p{N}\p{P}\p{S}\p{Extended_Pictographic}]--[\p{Default_Ignorable_Code_Point}"
    r"\N{BRAILLE PATTERN BLANK}\N{MUSICAL SYMBOL NULL NOTEHEAD}\N{OBJECT REPLACEMENT CHARACTER}]]",
    regex.V1,
)


def clean_text(text: str, field: str, most: int) -> str:
    """Refuses text that is longer than `most` characters, or shows nothing."""
    cleaned = unicodedata.normalize("NFC", _CONTROL.sub("", " ".join(text.split()))).strip()
    if len(cleaned) > most:
        raise Refused(codes.REFUSAL_CODE_TOO_LONG, field=field, most=most)
    if is_blank(cleaned):
        raise Refused(codes.REFUSAL_CODE_BLANK_TEXT, field=field)
    return cleaned


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)
