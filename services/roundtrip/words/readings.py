"""A text as the letters that it looks like, and where its words begin and end."""

import functools
import itertools
import unicodedata
from collections.abc import Callable, Iterator

import regex

from roundtrip.nicknames import fold

UNSPACED = regex.compile(r"[\p{Hangul}\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")
"""Scripts in which a word runs on into the next, or into its particles."""
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_JAMO = regex.compile(r"[\p{Block=Hangul_Compatibility_Jamo}]")
_LAUGH_OR_TEAR = regex.compile("[ㅋㅎㅠㅜ]")
_LEET = str.maketrans("013457@$!|丨", "oleastaslll")
_PARTICLES = regex.compile(
    r"""(?: 님 | 들 | 짓 | 이 | 가 | 은 | 는 | 을 | 를 | 도 | 만 | 과 | 와 | 랑 | 요
          | 에서? | 에게 | 한테 | 으?로 | 부터 | 까지 | 보다 | 처럼
          | 네 | 냐 | 다 | 임 | 인 | 인데 | 인가 | 이[고지면나니라래]
          | 이?라[고서니면] | 이?구[나만] | 이?잖아 | [이예]에?요 | 세요
          | (?: 같 | 하 | 한 | 할 | 함 | 합 | 해 | 했 | 되 | 된 | 됨 | 됩 | 돼 | 됐
              | 입니 | 이었 | 였 | 스[럽러] | 떨 ) \p{Hangul}{0,4}
        ){0,3} [아야]?""",
    regex.VERBOSE,
)
"""What can follow a Korean noun within its word: particles, and forms of verbs such as 하다."""
_MOST_PARTICLE_LENGTH = 8

Span = tuple[int, int]


def key_of(word: str) -> str:
    """Empty if the word has nothing to search for."""
    return Reading(Text(word), _with_leet, 1).letters


class Text:
    def __init__(self, text: str) -> None:
        self.characters: list[str] = []
        """Each with the accents and invisible characters that follow it."""
        for character in unicodedata.normalize("NFC", text):
            if fold(character) or not self.characters:
                self.characters.append(character)
            else:
                self.characters[-1] += character
        self.bases = "".join(each[0] for each in self.characters)

    def readings(self) -> Iterator["Reading"]:
        """A digit or a lone jamo may stand for a letter, or be put in to break a word up."""
        yield Reading(self, _with_leet, 1)
        yield Reading(self, _letters_only, 2)
        if any(map(_JAMO.match, self.bases)):
            yield Reading(self, _without_jamo, 2)

    def is_boundary(self, at: int) -> bool:
        """Whether a word may end before this character, or begin with it."""
        if at in (0, len(self.bases)):
            return True
        before, after = self.bases[at - 1], self.bases[at]
        if before in "'’" and at > 1 and is_letter(self.bases[at - 2]):
            return not is_letter(after)
        if not (is_letter(before) and is_letter(after)) or (before.islower() and after.isupper()):
            return True
        kinds = (UNSPACED, _JAMO, _LAUGH_OR_TEAR)
        return any(bool(kind.match(before)) != bool(kind.match(after)) for kind in kinds)

    def ends_stem(self, at: int) -> bool:
        """Whether the word has nothing from this character on, or only particles."""
        ends = filter(self.is_boundary, range(at, at + _MOST_PARTICLE_LENGTH + 1))
        end = next(ends, None)
        return end is not None and bool(_PARTICLES.fullmatch(self.bases[at:end]))


class Reading:
    """The letters of a text, and which of its characters each came from."""

    def __init__(self, text: Text, read: Callable[[str], str], long_run_counts: int) -> None:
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


@functools.lru_cache(maxsize=8192)
def is_letter(character: str) -> bool:
    return bool(_LETTER.search(unicodedata.normalize("NFKC", character)))


def _is_gap(character: str) -> bool:
    return character.isspace() or is_letter(character)


@functools.lru_cache(maxsize=8192)
def _with_leet(character: str) -> str:
    folded = fold(character).translate(_LEET)
    return folded if folded.isascii() and folded.isalnum() else _letters_only(character)


@functools.lru_cache(maxsize=8192)
def _letters_only(character: str) -> str:
    folded = fold(character).translate(_LEET) if is_letter(character) else ""
    return "".join(_LETTER.findall(folded))


def _without_jamo(character: str) -> str:
    return "" if _JAMO.match(character) else _letters_only(character)
