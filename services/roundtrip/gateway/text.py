"""Nicknames and chat, made fit to show on one line in any script."""

import functools
import unicodedata

import regex

from roundtrip.gateway.word_list import WordList
from roundtrip.nicknames import numbered_nickname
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
_MOST_REMEMBERED = 16384


def clean_text(text: str, field: str, most: int) -> str:
    """Refuses text that is longer than `most` characters, or shows nothing."""
    cleaned = unicodedata.normalize("NFC", _CONTROL.sub("", " ".join(text.split()))).strip()
    if len(cleaned) > most:
        raise Refused(codes.REFUSAL_CODE_TOO_LONG, field=field, most=most)
    if not _VISIBLE.search(cleaned):
        raise Refused(codes.REFUSAL_CODE_BLANK_TEXT, field=field)
    return cleaned


class NicknameRules:
    def __init__(self, words: WordList, reserved: WordList, most_length: int) -> None:
        self._words = words
        self._reserved = reserved
        self._most_length = most_length
        self._is_allowed = functools.lru_cache(_MOST_REMEMBERED)(self._judge)

    def check(self, typed: str) -> str:
        """The nickname as it will be shown. Raises Refused."""
        nickname = clean_text(typed, "nickname", self._most_length)
        if self._reserved.has_match(nickname):
            raise Refused(codes.REFUSAL_CODE_NICKNAME_RESERVED)
        if self._words.has_match(nickname):
            raise Refused(codes.REFUSAL_CODE_NICKNAME_NOT_ALLOWED)
        return nickname

    def or_numbered(self, player_id: str, nickname: str) -> str:
        """For a name that its player cannot be asked to change: an app's, or an older token's."""
        return nickname if self._is_allowed(nickname) else numbered_nickname(player_id)

    def _judge(self, nickname: str) -> bool:
        is_listed = self._reserved.has_match(nickname) or self._words.has_match(nickname)
        return bool(_VISIBLE.search(nickname)) and not is_listed
