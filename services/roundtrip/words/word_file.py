"""The text file of a word list."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import structlog

from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.text_file import read_lines
from roundtrip.words.readings import key_of
from roundtrip.words.word_list import WordList

log = structlog.get_logger()

_BUILT_IN = Path(__file__).parent
MOST_WORDS = 20_000
MOST_WORD_LENGTH = 100

_COMMENT = re.compile(r"(^|\s)(#|//).*")
_SEPARATOR = re.compile(r"[,;、\t]")
_AROUND = " \"'“”‘’\ufeff\u200b\u200e\u200f\u2060"


class _Entries(NamedTuple):
    words: list[str]
    exceptions: list[str]


def load_word_list(file: Path | None) -> WordList:
    """The operator's words replace the built-in ones, whose exceptions stay. Raises CannotRun."""
    built_in = _read(_BUILT_IN / "default.txt")
    own = _read(file) if file else built_in
    if not own.words:
        log.warning("the word list has no words, so none is masked", file=str(file))
    return WordList(own.words, built_in.exceptions + own.exceptions)


def load_reserved_names() -> WordList:
    return WordList(*_read(_BUILT_IN / "reserved.txt"))


def _read(file: Path) -> _Entries:
    entries = _Entries([], [])
    for number, line in enumerate(read_lines(file), 1):
        line = _COMMENT.sub("", unicodedata.normalize("NFKC", line).strip(_AROUND))
        for entry in filter(None, (each.strip(_AROUND) for each in _SEPARATOR.split(line))):
            word = entry.strip("! ")
            if len(word) > MOST_WORD_LENGTH:
                problem = f"a word has at most {MOST_WORD_LENGTH} characters"
            elif not key_of(word) or "\N{REPLACEMENT CHARACTER}" in word:
                problem = f"{entry!r} is not a word. A comment starts with #"
            elif len(entries.words) + len(entries.exceptions) >= MOST_WORDS:
                problem = f"a list has at most {MOST_WORDS:,} words"
            else:
                (entries.exceptions if entry.startswith("!") else entries.words).append(word)
                continue
            raise CannotRun(f"{file}, line {number}: {problem}.")
    return entries
