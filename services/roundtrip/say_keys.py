"""What tells one line of chat from another. A client chooses `Say.id`, and can use one twice."""

import hashlib

from roundtrip.v1.gateway_pb2 import Say


def say_key(say: Say) -> str:
    """Its id, a dot, and a hash of what it says. Only a true repeat has the same one."""
    digest = hashlib.sha256(f"{say.emoticon}.{say.text}".encode()).hexdigest()
    return f"{say.id}.{digest[:32]}"


def say_id_of(key: str) -> str:
    return key.partition(".")[0]
