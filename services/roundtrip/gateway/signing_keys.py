"""The file of keys for guests' tokens."""

import hashlib
import hmac
import re
from pathlib import Path

import structlog

from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.text_file import read_lines

log = structlog.get_logger()

_SHORTEST_KEY = 32
_ACCEPT_ONLY = "accept:"
_COMMENT = re.compile(r"[\ufeff\u200b-\u200f\u2060\s]*([#＃]|(//|;+|--)(\s|$))")


class SigningKeys:
    def __init__(self, file: Path) -> None:
        """Raises CannotRun."""
        self._accepted: dict[str, bytes] = {}
        self._comment_lines: dict[str, int] = {}
        """By the key id that each would have."""
        self.signing_id = ""
        for number, line in enumerate(read_lines(file), 1):
            key = line.removeprefix(_ACCEPT_ONLY).strip()
            key_id = hashlib.sha256(key.encode()).hexdigest()[:8]
            if _COMMENT.match(line):
                self._comment_lines[key_id] = number
            elif line.startswith("\x1b"):
                raise CannotRun(f"{file}, line {number}: remove the terminal's colour codes.")
            elif line.startswith("-----BEGIN"):
                raise CannotRun(f"{file}, line {number}: a key is one line of text, not PEM.")
            elif line and len(key.encode()) < _SHORTEST_KEY:
                raise CannotRun(
                    f"{file}, line {number}: a key needs at least {_SHORTEST_KEY} characters. "
                    "A comment starts with #."
                )
            elif line:
                self._accepted[key_id] = key.encode()
                if key == line:
                    self.signing_id = self.signing_id or key_id
        if not self.signing_id:
            raise CannotRun(
                f"{file} has no key to sign with: add a line of at least {_SHORTEST_KEY} "
                f"characters that starts with neither # nor {_ACCEPT_ONLY}"
            )

    def __contains__(self, key_id: str) -> bool:
        return key_id in self._accepted

    def hashes_of(self, address: str) -> list[str]:
        """Under each key, the one that signs first. Without the key it cannot be undone."""
        keys = {self.signing_id: self[self.signing_id]} | self._accepted
        message = f"address {address}".encode()
        return [hmac.digest(key, message, "sha256")[:16].hex() for key in keys.values()]

    def __getitem__(self, key_id: str) -> bytes:
        if key_id not in self._accepted and (line := self._comment_lines.pop(key_id, 0)):
            log.warning("a token names a comment of the signing key file as its key", line=line)
        return self._accepted[key_id]
