"""Which nicknames a player may have."""

import functools

import regex

from roundtrip.nicknames import numbered_nickname
from roundtrip.refusal import Refused
from roundtrip.text import clean_text, is_blank
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.words.word_list import WordList

_MOST_REMEMBERED = 16384
_KOREAN_SPACING = regex.compile(r"(?<=\p{Hangul})\s+(?=\p{Hangul})")


class NicknameRules:
    def __init__(self, words: WordList, reserved: WordList, most_length: int) -> None:
        self._words = words
        self._reserved = reserved
        self._most_length = most_length
        self._is_allowed = functools.lru_cache(_MOST_REMEMBERED)(self._judge)

    def check(self, typed: str) -> str:
        """The nickname as it will be shown. Raises Refused."""
        nickname = clean_text(typed, "nickname", self._most_length)
        if self._is_reserved(nickname):
            raise Refused(codes.REFUSAL_CODE_NICKNAME_RESERVED)
        if self._words.has_match(nickname):
            raise Refused(codes.REFUSAL_CODE_NICKNAME_NOT_ALLOWED)
        return nickname

    def or_numbered(self, player_id: str, nickname: str) -> str:
        """For a name that its player cannot be asked to change: an app's, or an older token's."""
        return nickname if self._is_allowed(nickname) else numbered_nickname(player_id)

    def _is_reserved(self, nickname: str) -> bool:
        """Korean reads the same without its spaces. English does not: Vlad Minsk is no admin."""
        return any(map(self._reserved.has_match, {nickname, _KOREAN_SPACING.sub("", nickname)}))

    def _judge(self, nickname: str) -> bool:
        is_listed = self._is_reserved(nickname) or self._words.has_match(nickname)
        return not (is_blank(nickname) or is_listed)


def account_nickname(name: str, digest: bytes, most_length: int) -> str:
    """The name that an app gives its user, cut to fit, or a number if it shows nothing."""
    try:
        return clean_text(name[:most_length], "nickname", most_length)
    except Refused:
        return f"#{int.from_bytes(digest[-4:]) % 9000 + 1000}"
