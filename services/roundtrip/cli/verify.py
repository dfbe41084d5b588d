"""`roundtrip verify`."""

from dataclasses import replace
from typing import Annotated

import typer

from roundtrip.catalogue.words import Words, load_templates
from roundtrip.cli.language import LanguageFlag, choose_language
from roundtrip.tools.screen import show
from roundtrip.tools.verify.check import check
from roundtrip.tools.verify.file import MOST_BYTES, read_replay
from roundtrip.tools.verify.finding import UNCHECKABLE, Fault, tell_fault, tell_tally

_ALTERED, _UNCHECKED = 1, 2


def verify(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="FILE", help="From the page or `play --save`; - is standard input."),
    ],
    language: LanguageFlag = "",
) -> None:
    """Check a replay's dice and cards against what was promised before the game.

    Exits with 0 if they match, 1 if they do not, and 2 if the file cannot be checked.
    """
    language = choose_language(language)
    words = Words(language, load_templates(language))
    try:
        replay = read_replay(file.read(MOST_BYTES + 1))
        words = replace(words, board=replay.board)
        tally = check(replay)
    except Fault as fault:
        show(tell_fault(fault, words))
        raise typer.Exit(_UNCHECKED if fault.verdict in UNCHECKABLE else _ALTERED) from None
    for line in tell_tally(tally, words):
        show(line)
