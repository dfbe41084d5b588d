"""Signs the tokens with which this app's users play, and publishes the key that checks them."""

import hashlib
import time
from pathlib import Path

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.algorithms import OKPAlgorithm

NAME = "example-app"
"""Roundtrip's `issuer`. Players' ids are made from it, so it must never change."""


class Issuer:
    def __init__(self, key_file: Path, token_seconds: int) -> None:
        if not key_file.exists():
            key_file.write_bytes(Ed25519PrivateKey.generate().private_bytes_raw())
        self._key = Ed25519PrivateKey.from_private_bytes(key_file.read_bytes())
        # A new key has a new id, which makes Roundtrip fetch the key set again.
        self._key_id = hashlib.sha256(self._key.public_key().public_bytes_raw()).hexdigest()[:16]
        self._token_seconds = token_seconds

    def key_set(self) -> dict[str, object]:
        public = OKPAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        return {"keys": [public | {"kid": self._key_id}]}

    def token(self, user_id: str, name: str) -> str:
        now = int(time.time())
        claims = {
            "iss": NAME,
            "aud": "roundtrip",
            "sub": user_id,
            "nickname": name,
            "iat": now,
            "exp": now + self._token_seconds,
        }
        return jwt.encode(claims, self._key, "EdDSA", {"kid": self._key_id})
