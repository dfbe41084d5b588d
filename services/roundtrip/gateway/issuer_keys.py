"""An issuer's public keys: a JWK Set in a file, which is read again when it changes."""

import time
from pathlib import Path

import jwt
import structlog

from roundtrip.gateway import jwk_set
from roundtrip.runtime.errors import CannotRun

log = structlog.get_logger()

RETRY_S = 1.0


class IssuerKeys:
    def __init__(self, file: Path) -> None:
        """Raises CannotRun."""
        self._file = file
        self._version = self._stat()
        self._fault = ""
        self._retry_at = float("inf")
        try:
            self._keys = _read(file)
        except jwk_set.Unusable as fault:
            raise CannotRun(f"{file} is not a usable JWK Set: {fault}.") from None

    def matching(self, key_id: str | None, algorithm: object) -> list[jwt.PyJWK]:
        self._refresh()
        return jwk_set.matching(self._keys, key_id, algorithm)

    def _refresh(self) -> None:
        """A file that cannot be used leaves the keys as they were, and is tried again."""
        version = self._stat()
        if version == self._version and time.monotonic() < self._retry_at:
            return
        self._version = version
        try:
            self._keys, self._fault, self._retry_at = _read(self._file), "", float("inf")
        except jwk_set.Unusable as fault:
            if str(fault) != self._fault:
                log.error("the issuer's keys cannot be read", cause=str(fault))
            self._fault, self._retry_at = str(fault), time.monotonic() + RETRY_S

    def _stat(self) -> tuple[int, ...]:
        try:
            status = self._file.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _read(file: Path) -> list[jwt.PyJWK]:
    try:
        jwk_set.check_size(file.stat().st_size)
        return jwk_set.parse(file.read_bytes())
    except OSError as error:
        raise jwk_set.Unusable(error.strerror) from None
