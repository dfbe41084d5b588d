"""The one way to the terminal, on which text stays text."""

import sys
import unicodedata

# Controls, line breaks, lone surrogates, and the marks that turn the rest of a line around.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cs", "Zl", "Zp"})
_UNSAFE_DIRECTIONS = frozenset({"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"})


def show(line: str) -> None:
    """Prints one line, whoever wrote it and whatever the terminal's encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(line).encode(encoding, "replace").decode(encoding), flush=True)


def note(line: str) -> None:
    """As `show`, for what is not the command's result."""
    print(printable(line), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """The text with all that a terminal would act on spelt out, as `\\x1b` is."""
    return "".join(ascii(each)[1:-1] if _is_unsafe(each) else each for each in text)


def _is_unsafe(character: str) -> bool:
    return (
        unicodedata.category(character) in _UNSAFE_CATEGORIES
        or unicodedata.bidirectional(character) in _UNSAFE_DIRECTIONS
    )
