"""A file that holds one key of the admin API."""

import re
from pathlib import Path

from roundtrip.runtime.errors import CannotRun

KEY = re.compile(r"[!-~]{32,512}")
_MOST_BYTES = 4096


def read_key_file(path: Path) -> str:
    """Raises CannotRun."""
    try:
        with path.open("rb") as file:
            key = file.read(_MOST_BYTES).decode("utf-8-sig").strip()
    except OSError as error:
        raise CannotRun(f"Cannot read the key in {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CannotRun(f"{path} is not UTF-8 text: save it as that.") from None
    if not KEY.fullmatch(key):
        raise CannotRun(
            f"{path} should hold one key: a line of 32 to 512 ASCII characters with no space, "
            "such as `openssl rand -hex 32` prints."
        )
    return key
