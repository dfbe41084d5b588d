"""`roundtrip verify`."""

from dataclasses import replace
from typing import Annotated

import typer

from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.cli.language import LanguageFlag, choose_language
from roundtrip.tools.screen import show
from roundtrip.tools.verify.check import check
from roundtrip.tools.verify.file import MOST_BYTES, read_replay
from roundtrip.tools.verify.verdict import UNCHECKABLE, Fault, format_fault, format_summary

_ALTERED, _UNCHECKED = 1, 2

ReplayFile = Annotated[
    typer.FileBinaryRead,
    typer.Argument(metavar="FILE", help="From the page or `play --save`; - is standard input."),
]


def verify(file: ReplayFile, language: LanguageFlag = "") -> None:
    """Check a replay's dice and cards against what was promised before the game.

    Exits with 0 if they match, 1 if they do not, and 2 if the file cannot be checked.
    """
    language = choose_language(language)
    i18n = Translator(language, load_templates(language))
    try:
        replay = read_replay(file.read(MOST_BYTES + 1))
        i18n = replace(i18n, board=replay.board)
        summary = check(replay)
    except Fault as fault:
        show(format_fault(fault, i18n))
        raise typer.Exit(_UNCHECKED if fault.verdict in UNCHECKABLE else _ALTERED) from None
    for line in format_summary(summary, i18n):
        show(line)
