"""Options that take a length of time, such as `--for 7d`."""

import re
import unicodedata
from typing import Annotated, Any

import typer

_UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LONGEST_S = 3650 * 86_400


def duration_option(name: str, summary: str) -> Any:
    return typer.Option(name, metavar="TIME", help=summary, parser=_seconds, show_default=False)


def _seconds(typed: str | int) -> int:
    """The default, which means none, comes as a number."""
    if isinstance(typed, int):
        return typed
    text = unicodedata.normalize("NFKC", typed).strip().lower()
    found = re.fullmatch(r"([0-9]{1,9}) ?([smhdw])", text)
    if not (found and 0 < (seconds := int(found[1]) * _UNITS_S[found[2]]) <= _LONGEST_S):
        raise typer.BadParameter("give a time such as 90s, 30m, 12h, 7d or 2w, up to 3650d.")
    return seconds


Duration = Annotated[
    int, duration_option("--for", "How long, such as 30m, 12h or 7d. Left out, it has no end.")
]
