"""Ids of rooms, players and commands, which are safe in subjects, keys, links and logs."""

import base64
import hashlib
import re
import secrets

from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_MALFORMED

_ID = re.compile(r"[A-Za-z0-9_-]{8,40}")
_LOAD_TEST = "load-"
ACCOUNT = "app-"
"""Begins the id of every player who signs in through an app, and of no guest."""


def new_id() -> str:
    """96 random bits. It never begins with a dash, which a command line would take for a flag."""
    return secrets.token_urlsafe(12).replace("-", "_")


def check_id(text: str, field: str) -> str:
    if not _ID.fullmatch(text):
        raise Refused(REFUSAL_CODE_MALFORMED, field=field)
    return text


def account_digest(issuer: str, subject: str) -> bytes:
    """An account's own id may be any text, or an e-mail address that others must not see."""
    return hashlib.sha256(f"{issuer}\0{subject}".encode()).digest()


def account_id(digest: bytes) -> str:
    return ACCOUNT + base64.urlsafe_b64encode(digest[:15]).decode()


def new_load_test_id() -> str:
    return _LOAD_TEST + new_id()


def is_load_test(player_id: str) -> bool:
    """Whether the player was made with the operator's load key, and so is never rated."""
    return player_id.startswith(_LOAD_TEST)
