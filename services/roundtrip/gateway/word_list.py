"""Finds listed words in a text, however they are spaced, split into jamo or disguised.

The text is folded to what it looks like and searched with an Aho-Corasick automaton, in time
linear in its length. What surrounds a match then decides whether it is the word or part of another.
"""

import functools
import itertools
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import ahocorasick
import regex

from roundtrip.nicknames import fold

_LETTER = regex.compile(r"[\p{L}\p{M}]")
_UNSPACED = regex.compile(r"[\p{Hangul}\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")
"""Scripts in which a word runs on into the next, or into its particles."""
_JAMO = regex.compile(r"[\p{Block=Hangul_Compatibility_Jamo}]")
_LEET = str.maketrans("013457@$!|丨", "oleastaslll")
_ENGLISH_ENDINGS = ("", "s", "es", "ed", "er", "ers", "ing")
_KOREAN_ENDINGS = (
    "",
    "아",
    "야",
    "들",
    "들아",
    "놈",
    "놈아",
    "놈들",
    "년",
    "년아",
    "새끼",
    "새끼야",
)

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Word:
    length: int
    may_begin_inside: bool
    may_end_inside: bool
    has_letters: bool


class WordList:
    def __init__(self, words: Iterable[str], exceptions: Iterable[str]) -> None:
        """A `*` at either end of a word lets it be part of a longer one there."""
        variants: dict[str, set[_Word]] = {}
        listed = set()
        for word in words:
            listed.add(key_of(word))
            is_unspaced = bool(_UNSPACED.search(word))
            inside = (is_unspaced or word[0] == "*", is_unspaced or word[-1] == "*")
            for ending in _KOREAN_ENDINGS if is_unspaced else _ENGLISH_ENDINGS:
                key = key_of(word) + key_of(ending)
                found = _Word(len(key), *inside, any(map(_is_letter, word)))
                variants.setdefault(key, set()).add(found)
        self._words = _automaton(variants.items())
        spared = ((key_of(each), (len(key_of(each)), " " in each)) for each in exceptions)
        self._exceptions = _automaton(each for each in spared if each[0] not in listed)

    def has_match(self, text: str) -> bool:
        return any(self._matches(_Text(text)))

    def mask(self, text: str) -> str:
        """With an asterisk for each character of a listed word."""
        parsed = _Text(text)
        shown = list(parsed.characters)
        masked_until = 0
        for start, end in sorted(self._matches(parsed)):
            for at in range(max(start, masked_until), end):
                shown[at] = " " if shown[at].isspace() else "*"
            masked_until = max(masked_until, end)
        return "".join(shown)

    def _matches(self, text: "_Text") -> Iterator[Span]:
        for reading in text.readings() if len(self._words) else ():
            spared_until = self._spared_until(reading)
            for last, words in self._words.iter(reading.letters):
                for word in words:
                    span = reading.span(last + 1 - word.length, last + 1)
                    if span and spared_until[span[0]] < span[1] and reading.fits(word, span):
                        yield span

    def _spared_until(self, reading: "_Reading") -> list[int]:
        """For each character, the end of the longest exception that has begun by then."""
        ends = [0] * len(reading.text.characters)
        found = self._exceptions.iter(reading.letters) if len(self._exceptions) else ()
        for last, (length, has_spaces) in found:
            span = reading.span(last + 1 - length, last + 1)
            if span and (has_spaces or not reading.has_gap(span)):
                ends[span[0]] = max(ends[span[0]], span[1])
        return list(itertools.accumulate(ends, max))


def key_of(word: str) -> str:
    """Empty if the word has nothing to search for."""
    return _Reading(_Text(word), _with_leet, 1).letters


class _Text:
    def __init__(self, text: str) -> None:
        self.characters: list[str] = []
        """Each with the accents and invisible characters that follow it."""
        for character in unicodedata.normalize("NFC", text):
            if fold(character) or not self.characters:
                self.characters.append(character)
            else:
                self.characters[-1] += character
        self.bases = [each[0] for each in self.characters]

    def readings(self) -> Iterator["_Reading"]:
        """A digit or a lone jamo may stand for a letter, or be put in to break a word up."""
        yield _Reading(self, _with_leet, 1)
        yield _Reading(self, _letters_only, 2)
        if any(map(_JAMO.match, self.bases)):
            yield _Reading(self, _without_jamo, 2)

    def is_boundary(self, at: int) -> bool:
        """Whether a word may end before this character, or begin with it."""
        if at in (0, len(self.bases)):
            return True
        before, after = self.bases[at - 1 : at + 1]
        if before in "'’" and at > 1 and _is_letter(self.bases[at - 2]):
            return not _is_letter(after)
        if not (_is_letter(before) and _is_letter(after)) or (before.islower() and after.isupper()):
            return True
        return any(bool(x.match(before)) != bool(x.match(after)) for x in (_UNSPACED, _JAMO))


class _Reading:
    """The letters of a text, and which of its characters each came from."""

    def __init__(self, text: _Text, read: Callable[[str], str], long_run_counts: int) -> None:
        self.text = text
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        letters, gaps, offset = [], [0], 0
        for _, group in itertools.groupby(enumerate(text.bases), lambda each: each[1].lower()):
            run = list(group)
            for index, (at, character) in enumerate(run):
                folded = read(character)
                gaps.append(gaps[-1] + (not folded and _is_gap(character)))
                if folded and (len(run) < 3 or index < long_run_counts):
                    self._starts[offset] = at
                    letters.append(folded)
                    offset += len(folded)
                if folded:
                    self._ends[offset] = at + 1
        self.letters = "".join(letters)
        self._gaps_before = gaps

    def span(self, start: int, end: int) -> Span | None:
        """The characters that make up exactly these letters. None for part of a syllable."""
        if start in self._starts and end in self._ends:
            return self._starts[start], self._ends[end]
        return None

    def has_gap(self, span: Span) -> bool:
        return self._gaps_before[span[1]] > self._gaps_before[span[0]]

    def fits(self, word: _Word, span: Span) -> bool:
        """Across a gap it must be made of whole words, or 다시 발견 would hold 시발."""
        text, is_joined = self.text, not self.has_gap(span)
        return (
            (text.is_boundary(span[0]) or (is_joined and word.may_begin_inside))
            and (text.is_boundary(span[1]) or (is_joined and word.may_end_inside))
            and (not word.has_letters or any(map(_is_letter, text.bases[slice(*span)])))
        )


@functools.lru_cache(maxsize=8192)
def _is_letter(character: str) -> bool:
    return bool(_LETTER.search(unicodedata.normalize("NFKC", character)))


def _is_gap(character: str) -> bool:
    return character.isspace() or _is_letter(character)


@functools.lru_cache(maxsize=8192)
def _with_leet(character: str) -> str:
    folded = fold(character).translate(_LEET)
    return folded if folded.isascii() and folded.isalnum() else _letters_only(character)


@functools.lru_cache(maxsize=8192)
def _letters_only(character: str) -> str:
    folded = fold(character).translate(_LEET) if _is_letter(character) else ""
    return "".join(_LETTER.findall(folded))


def _without_jamo(character: str) -> str:
    return "" if _JAMO.match(character) else _letters_only(character)


def _automaton(entries: Iterable[tuple[str, object]]) -> ahocorasick.Automaton:
    automaton = ahocorasick.Automaton()
    for key, value in entries:
        automaton.add_word(key, value)
    automaton.make_automaton()
    return automaton
