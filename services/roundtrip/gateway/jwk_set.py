"""Reads the public keys in a JWK Set."""

import json
from typing import Any

import jwt
import structlog

log = structlog.get_logger()

MOST_KEYS = 100
MOST_BYTES = 2**20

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


class Unusable(Exception):
    """Says why, and quotes nothing that could be secret."""


def parse(content: bytes) -> list[jwt.PyJWK]:
    """Raises Unusable."""
    keys, left_out, private = [], [], []
    for number, entry in enumerate(_entries(content), 1):
        try:
            keys += _public_keys(entry)
        except Unusable as fault:
            left_out.append(f"key {number} {fault}")
        else:
            private += [number] * ("d" in entry)
    if not keys:
        raise Unusable("; ".join(left_out))
    for cause in left_out:
        log.warning("one of the issuer's keys is left out", cause=cause)
    for number in private:
        log.warning("one of the issuer's keys is private: give only its public half", key=number)
    return keys


def public_part(content: bytes) -> bytes:
    """A usable set, without any private key or secret that its issuer let slip."""
    kept = (*_PUBLIC_MEMBERS, "alg", "use")
    entries = [each for each in _entries(content) if isinstance(each, dict)]
    keys = [{name: each[name] for name in kept if name in each} for each in entries]
    return json.dumps({"keys": keys}).encode()


def matching(keys: list[jwt.PyJWK], key_id: str | None, algorithm: object) -> list[jwt.PyJWK]:
    """The keys that may have signed a token. A missing id, on either side, matches any."""
    return [
        key
        for key in keys
        if key.algorithm_name == algorithm and (key_id is None or key.key_id in (key_id, None))
    ]


def is_supported(algorithm: object) -> bool:
    return any(algorithm in each for each in _ALGORITHMS.values())


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Unusable(f"it is larger than {MOST_BYTES:,} bytes")


def _entries(content: bytes) -> list[Any]:
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        if error.doc[: error.pos + 1].rstrip("]}").rstrip().endswith(","):
            where += ", after a comma"
        raise Unusable(f"it is not JSON at {where} ({error.msg})") from None
    except UnicodeError:
        raise Unusable("it is not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise Unusable("its JSON has a number too long, or is nested too deeply") from None
    entries = document.get("keys") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not 0 < len(entries) <= MOST_KEYS:
        raise Unusable(f'it must be {{"keys": [...]}}, with 1 to {MOST_KEYS} keys')
    return entries


def _public_keys(entry: Any) -> list[jwt.PyJWK]:
    """One for each algorithm that the entry allows."""
    if not isinstance(entry, dict):
        raise Unusable("is not a JSON object")
    public = {name: entry[name] for name in _PUBLIC_MEMBERS if entry.get(name) is not None}
    if odd := [name for name, value in public.items() if not isinstance(value, str)]:
        raise Unusable(f'needs a string for "{odd[0]}"')
    if entry.get("use") == "enc":
        raise Unusable("is for encryption")
    kind = public.get("kty", "")
    if kind == "oct":
        raise Unusable("is a shared secret")
    algorithms = _ALGORITHMS.get((kind, None if kind == "RSA" else public.get("crv")))
    if not algorithms:
        raise Unusable('has a missing or unknown "kty" or "crv"')
    if named := entry.get("alg"):
        if named not in algorithms:
            raise Unusable(f'needs an "alg" among {", ".join(algorithms)}, or none')
        algorithms = (named,)
    try:
        return [jwt.PyJWK(public, algorithm) for algorithm in algorithms]
    except jwt.PyJWTError:
        members = {"RSA": '"n" or "e"', "EC": '"x" or "y"', "OKP": '"x"'}[kind]
        raise Unusable(f"has a missing or damaged {members}") from None
