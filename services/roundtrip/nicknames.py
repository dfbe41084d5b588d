"""Which texts look alike, by Unicode's table of confusables, and how like names are told apart."""

import functools
import hashlib
import itertools
import unicodedata
from collections.abc import Iterable

import regex
from confusable_homoglyphs.utils import load

_BEFORE_NUMBER = "\N{NO-BREAK SPACE}"
"""No nickname has one, since gateways turn every space into a plain one."""
_UNSEEN = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}[\p{M}&&\p{sc=Inherited}--\p{ccc=Kana_Voicing}]]", regex.V1
)
_SPACING = regex.compile(r"[\s\p{C}\N{BRAILLE PATTERN BLANK}]")
_SMALL_CAPITAL = regex.compile(r"LATIN (?:LETTER SMALL CAPITAL|SMALL CAPITAL LETTER) ([A-Z])")


def numbered_nickname(player_id: str) -> str:
    """For a player who has no name that can be shown. It reads in any language."""
    return f"#{int.from_bytes(hashlib.sha256(player_id.encode()).digest()[:4]) % 9000 + 1000}"


def told_apart(nicknames: Iterable[str]) -> list[str]:
    """The names of one table. Each that looks like an earlier one gets a number."""
    shown: dict[str, str] = {}
    for nickname in nicknames:
        numbered = (f"{nickname}{_BEFORE_NUMBER}({number})" for number in itertools.count(2))
        free = next(x for x in itertools.chain([nickname], numbered) if skeleton(x) not in shown)
        shown[skeleton(free)] = free
    return list(shown.values())


def without_number(shown: str) -> str:
    """The nickname from which `told_apart` made this."""
    return shown.partition(_BEFORE_NUMBER)[0]


@functools.lru_cache(maxsize=4096)
def skeleton(text: str) -> str:
    """Equal for texts that differ only in case, accents, spacing and look-alike characters."""
    return "".join(_look_up(fold(each)) for each in _SPACING.sub("", text)).casefold()


@functools.lru_cache(maxsize=8192)
def fold(character: str) -> str:
    """What a character looks like: lower case, unaccented, as jamo, and Latin if it passes for it.

    Empty if it draws nothing. Other ASCII is left alone, but `i` is `l`, as `I` looks like both.
    """
    folded: list[str] = []
    for part in _UNSEEN.sub("", unicodedata.normalize("NFKD", character)):
        # A capital can pass for Latin where its small letter does not, and the other way round.
        like = part if part.isascii() else _look_up(part)
        for each in like.casefold():
            folded += [each] if each.isascii() else map(_as_letter, _look_up(each))
    return _UNSEEN.sub("", "".join(folded)).lower().replace("i", "l")


def _look_up(text: str) -> str:
    prototypes = _prototypes()
    return "".join(prototypes.get(each, each) for each in text)


def _as_letter(character: str) -> str:
    small_capital = _SMALL_CAPITAL.fullmatch(unicodedata.name(character, ""))
    return small_capital[1] if small_capital else character


def load_look_alikes() -> None:
    """For start-up. Otherwise the first table of players waits while they are read."""
    _prototypes()


@functools.cache
def _prototypes() -> dict[str, str]:
    """The library lists each pair both ways, and only a prototype is in more than one."""
    likes = {
        text.strip("\u200e"): [each["c"].strip("\u200e") for each in others]
        for text, others in load("confusables.json").items()
    }

    def rank(text: str) -> tuple[int, int, str]:
        return -len(likes[text]), -len(text), text

    return {
        text: others[0]
        for text, others in likes.items()
        if len(text) == len(others) == 1 and rank(others[0]) < rank(text)
    }
