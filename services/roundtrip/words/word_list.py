"""Finds listed words in a text, however they are spaced, split into jamo or disguised.

The text is folded to what it looks like and searched with an Aho-Corasick automaton, in time
linear in its length. What surrounds a match then decides whether it is the word or part of another.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import ahocorasick
import regex

from roundtrip.words.readings import UNSPACED, Reading, Span, Text, is_letter, key_of

_ENGLISH_ENDINGS = ("", "s", "es", "ed", "er", "ers", "ing")
_KOREAN_ENDINGS = ("", "놈", "년", "새끼")
_INITIALS = regex.compile(r"[\p{Hangul_Syllable_Type=L}ㄱ-ㅎ]+")
_DEPARTURE = regex.compile(r"(?<![0-9])(?:[01]?[0-9]|2[0-4])시 ?발(?= ?\p{L})")
"""As in 9시발 열차. No exception can say this, since its digits would stand for letters."""


@dataclass(frozen=True, slots=True)
class _Entry:
    length: int
    may_begin_inside: bool
    may_end_inside: bool
    has_letters: bool
    has_spaces: bool
    is_initials: bool


class _Spared(NamedTuple):
    """Where an exception was found, and whether it begins and ends there as a word should."""

    start: int
    end: int
    begins_word: bool
    ends_word: bool

    def covers(self, span: Span) -> bool:
        """The side that makes it another word must be whole, or 시발차 would spare 시발차라리."""
        before, after = span[0] - self.start, self.end - span[1]
        if before < 0 or after < 0:
            return False
        return bool(before and after) or (self.begins_word if before else self.ends_word)


class WordList:
    def __init__(self, words: Iterable[str], exceptions: Iterable[str]) -> None:
        """Both are written as in docs/players.md, an exception without its `!`."""
        words = list(words)
        keys, spellings = set(map(key_of, words)), set(map(_spelling, words))
        exceptions = [each for each in exceptions if _spelling(each) not in spellings]
        self._words = _automaton(x for each in words for x in _forms(each, is_exception=False))
        self._exceptions = _automaton(
            form
            for each in exceptions
            if key_of(each) not in keys
            for form in _forms(each, is_exception=True)
        )
        self._spared_spellings = {_spelling(each) for each in exceptions if key_of(each) in keys}
        """Those that fold to a listed word, such as who're."""

    def has_match(self, text: str) -> bool:
        return any(self._matches(Text(text)))

    def mask(self, text: str) -> str:
        """With an asterisk for each character of a listed word."""
        parsed = Text(text)
        shown = list(parsed.characters)
        masked_until = 0
        for start, end in sorted(self._matches(parsed)):
            for at in range(max(start, masked_until), end):
                shown[at] = " " if shown[at].isspace() else "*"
            masked_until = max(masked_until, end)
        return "".join(shown)

    def _matches(self, text: Text) -> Iterator[Span]:
        for reading in text.readings():
            spans = [
                span for word, span in _find(self._words, reading) if _fits(word, span, reading)
            ]
            spared = self._spared_at(reading) if spans else {}
            for start, end in spans:
                if not (
                    any(each.covers((start, end)) for each in spared.get(start, ()))
                    or _spelling("".join(text.characters[start:end])) in self._spared_spellings
                ):
                    yield start, end

    def _spared_at(self, reading: Reading) -> dict[int, list[_Spared]]:
        """For each character, the exceptions that it is part of."""
        text = reading.text
        found = [_Spared(*each.span(), True, True) for each in _DEPARTURE.finditer(text.bases)]
        for entry, (start, end) in _find(self._exceptions, reading):
            if entry.has_spaces or not reading.has_gap((start, end)):
                begins_word = entry.may_begin_inside or text.is_boundary(start)
                ends_word = entry.may_end_inside or text.ends_stem(end)
                found.append(_Spared(start, end, begins_word, ends_word))
        spared = defaultdict(list)
        for each in found:
            for at in range(each.start, each.end):
                spared[at].append(each)
        return spared


def _fits(word: _Entry, span: Span, reading: Reading) -> bool:
    """Across a gap it must be made of whole words, or 다시 발견 would hold 시발."""
    text, (start, end) = reading.text, span
    if word.has_letters and not any(map(is_letter, text.bases[start:end])):
        return False
    begins_word, ends_word = text.is_boundary(start), text.ends_stem(end)
    if reading.has_gap(span):
        return begins_word and ends_word
    if word.is_initials:
        # In ㅂㅂㅅㄱ, ㅂㅅ is the end of one abbreviation and the start of the next.
        is_stretched = end - start > word.length
        return (begins_word and ends_word) if is_stretched else (begins_word or ends_word)
    return (begins_word or word.may_begin_inside) and (ends_word or word.may_end_inside)


def _forms(written: str, *, is_exception: bool) -> Iterator[tuple[str, _Entry]]:
    """The key of a line of the list, and of each form that an ending makes of it."""
    is_exact, is_unspaced = written[0] == "=", bool(UNSPACED.search(written))
    runs_on = is_unspaced and not (is_exact or is_exception)
    endings = _KOREAN_ENDINGS if runs_on else ("",) if is_exact or is_unspaced else _ENGLISH_ENDINGS
    stem = key_of(written)
    inside = (runs_on or written[0] == "*", runs_on or written[-1] == "*")
    kind = (any(map(is_letter, written)), " " in written, bool(_INITIALS.fullmatch(written)))
    for ending in endings:
        key = stem + key_of(ending)
        yield key, _Entry(len(key), *inside, *kind)


def _spelling(written: str) -> str:
    return unicodedata.normalize("NFKC", written).strip("*=").replace("’", "'").casefold()


def _automaton(forms: Iterable[tuple[str, _Entry]]) -> ahocorasick.Automaton:
    automaton = ahocorasick.Automaton()
    for key, entry in forms:
        automaton.add_word(key, {*automaton.get(key, ()), entry})
    automaton.make_automaton()
    return automaton


def _find(automaton: ahocorasick.Automaton, reading: Reading) -> Iterator[tuple[_Entry, Span]]:
    for last, entries in automaton.iter(reading.letters) if len(automaton) else ():
        for entry in entries:
            if span := reading.span(last + 1 - entry.length, last + 1):
                yield entry, span
