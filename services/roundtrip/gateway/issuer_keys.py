"""An issuer's public keys: a JWK Set in a file, which is read again when it changes."""

import json
import time
from pathlib import Path
from typing import Any

import jwt
import structlog

from roundtrip.runtime.errors import CannotRun

log = structlog.get_logger()

MOST_KEYS = 100
MOST_BYTES = 2**20
RETRY_S = 1.0

_ALGORITHMS = {
    # By `kty` and `crv`. A key with no `alg` verifies with any of its kind.
    ("RSA", None): ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    ("EC", "P-256"): ("ES256",),
    ("EC", "P-384"): ("ES384",),
    ("EC", "P-521"): ("ES512",),
    ("EC", "secp256k1"): ("ES256K",),
    ("OKP", "Ed25519"): ("EdDSA",),
    ("OKP", "Ed448"): ("EdDSA",),
}
_PUBLIC_MEMBERS = ("kty", "kid", "crv", "n", "e", "x", "y")


class _Unusable(Exception):
    """Says why, and quotes nothing that could be secret."""


class IssuerKeys:
    def __init__(self, file: Path) -> None:
        """Raises CannotRun."""
        self._file = file
        self._version = self._stat()
        self._fault = ""
        self._retry_at = float("inf")
        try:
            self._keys = _read(file)
        except _Unusable as fault:
            raise CannotRun(f"{file} is not a usable JWK Set: {fault}.") from None

    def matching(self, key_id: str | None, algorithm: object) -> list[jwt.PyJWK]:
        """The keys that may have signed a token. A missing id, on either side, matches any."""
        self._refresh()
        return [
            key
            for key in self._keys
            if key.algorithm_name == algorithm and (key_id is None or key.key_id in (key_id, None))
        ]

    def _refresh(self) -> None:
        """A file that cannot be used leaves the keys as they were, and is tried again."""
        version = self._stat()
        if version == self._version and time.monotonic() < self._retry_at:
            return
        self._version = version
        try:
            self._keys, self._fault, self._retry_at = _read(self._file), "", float("inf")
        except _Unusable as fault:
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
    keys, left_out, private = [], [], []
    for number, entry in enumerate(_read_entries(file), 1):
        try:
            keys += _public_keys(entry)
        except _Unusable as fault:
            left_out.append(f"key {number} {fault}")
        else:
            private += [number] * ("d" in entry)
    if not keys:
        raise _Unusable("; ".join(left_out))
    for cause in left_out:
        log.warning("one of the issuer's keys is left out", cause=cause)
    for number in private:
        log.warning("one of the issuer's keys is private: give only its public half", key=number)
    return keys


def _read_entries(file: Path) -> list[Any]:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise _Unusable(f"it is larger than {MOST_BYTES:,} bytes")
        document = json.loads(file.read_bytes())
    except OSError as error:
        raise _Unusable(error.strerror) from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        if error.doc[: error.pos + 1].rstrip("]}").rstrip().endswith(","):
            where += ", after a comma"
        raise _Unusable(f"it is not JSON at {where} ({error.msg})") from None
    except UnicodeError:
        raise _Unusable("it is not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise _Unusable("its JSON has a number too long, or is nested too deeply") from None
    entries = document.get("keys") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not 0 < len(entries) <= MOST_KEYS:
        raise _Unusable(f'it must be {{"keys": [...]}}, with 1 to {MOST_KEYS} keys')
    return entries


def _public_keys(entry: Any) -> list[jwt.PyJWK]:
    """One for each algorithm that the entry allows."""
    if not isinstance(entry, dict):
        raise _Unusable("is not a JSON object")
    public = {name: entry[name] for name in _PUBLIC_MEMBERS if entry.get(name) is not None}
    if odd := [name for name, value in public.items() if not isinstance(value, str)]:
        raise _Unusable(f'needs a string for "{odd[0]}"')
    if entry.get("use") == "enc":
        raise _Unusable("is for encryption")
    kind = public.get("kty", "")
    if kind == "oct":
        raise _Unusable("is a shared secret")
    algorithms = _ALGORITHMS.get((kind, None if kind == "RSA" else public.get("crv")))
    if not algorithms:
        raise _Unusable('has a missing or unknown "kty" or "crv"')
    if named := entry.get("alg"):
        if named not in algorithms:
            raise _Unusable(f'needs an "alg" among {", ".join(algorithms)}, or none')
        algorithms = (named,)
    try:
        return [jwt.PyJWK(public, algorithm) for algorithm in algorithms]
    except jwt.PyJWTError:
        members = {"RSA": '"n" or "e"', "EC": '"x" or "y"', "OKP": '"x"'}[kind]
        raise _Unusable(f"has a missing or damaged {members}") from None
