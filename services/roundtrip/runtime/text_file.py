"""Reads the operator's plain text files."""

from pathlib import Path

from roundtrip.runtime.errors import CannotRun


def read_lines(file: Path) -> list[str]:
    """Each without the space around it. Raises CannotRun."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CannotRun(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise CannotRun(f"{file} is not UTF-8 text: save it as UTF-8.")
    return [line.strip() for line in text.splitlines()]
