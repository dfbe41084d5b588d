"""The `--language` flag of the commands that speak to players."""

import os
from typing import Annotated

import typer

from roundtrip.catalogue.i18n import LANGUAGES

LanguageFlag = Annotated[
    str,
    typer.Option(
        metavar="|".join(LANGUAGES), envvar="ROUNDTRIP_LANGUAGE", help="If not the locale's."
    ),
]


def choose_language(flag: str) -> str:
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    language = flag.lower() or ("ko" if locale.startswith("ko") else "en")
    if language not in LANGUAGES:
        raise typer.BadParameter(f"choose from {', '.join(LANGUAGES)}", param_hint="--language")
    return language
