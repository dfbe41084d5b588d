"""Reads the files for /.well-known/, by which a phone lets this site's links open an app."""

import json
import re
from pathlib import Path
from typing import NoReturn

from roundtrip.runtime.errors import CannotRun

MOST_FILES = 32
MOST_BYTES = 128 * 1024

_SHAPES = {
    "apple-app-site-association": (dict, "an object, in { }"),
    "assetlinks.json": (list, "a list, in [ ]"),
}


def read_well_known(folder: Path | None) -> dict[str, tuple[str, bytes]]:
    """The content type and the contents of each file, by name. Raises CannotRun."""
    if not folder:
        return {}
    try:
        # Kubernetes keeps hidden folders beside the files that it mounts.
        files = sorted(each for each in folder.iterdir() if not each.name.startswith("."))
        if not 0 < len(files) <= MOST_FILES:
            raise CannotRun(f"{folder} must hold 1 to {MOST_FILES} files for /.well-known/.")
        return {file.name: _read(file) for file in files}
    except OSError as error:
        raise CannotRun(f"Cannot read {error.filename}: {error.strerror}.") from None


def _read(file: Path) -> tuple[str, bytes]:
    """A phone would ignore a faulty file in silence, so it is checked here."""
    if not (file.is_file() and re.fullmatch(r"[A-Za-z0-9._-]+", file.name)):
        raise CannotRun(f"{file} must be a file, whose name has only A-Z a-z 0-9 . _ and -.")
    for name in _SHAPES.keys() - {file.name}:
        if file.name.lower().partition(".")[0] == name.partition(".")[0]:
            raise CannotRun(f"{file} must be named {name}, or no phone will find it.")
    if file.stat().st_size > MOST_BYTES:
        raise CannotRun(f"{file} is larger than {MOST_BYTES // 1024} KiB.")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise CannotRun(f"{file} is not UTF-8 text: save it as UTF-8.") from None
    if file.name not in _SHAPES and file.suffix != ".json":
        return "text/plain; charset=utf-8", text.encode()
    try:
        document = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        rule = "which allows no comments or trailing commas"
        raise CannotRun(f"{file} is not JSON, {rule}. {error}.") from None
    kind, shape = _SHAPES.get(file.name, (object, ""))
    if not isinstance(document, kind):
        raise CannotRun(f"{file} must hold {shape}.")
    return "application/json", text.encode()


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"it holds {name}")
