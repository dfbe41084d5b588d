"""Which of a player's tokens a revocation refuses."""

import hashlib
import time

from roundtrip.gateway.tokens import Identity
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_TOKEN
from roundtrip.v1.restriction_pb2 import Restriction

Revocation = Restriction.Revocation


def is_revoked(identity: Identity, revocation: Revocation) -> bool:
    if not revocation.at:
        return False
    if not identity.is_guest:
        return identity.issued_at <= revocation.at and _digest(identity) != revocation.kept_token
    if identity.generation is None:
        # An older gateway drops the generation when it renews a token, which must not lose a guest.
        return identity.expires_at <= revocation.last_expiry
    return identity.generation < revocation.generation


def revoked() -> Refused:
    """Every client already gives up a token that is refused with this code."""
    return Refused(REFUSAL_CODE_BAD_TOKEN, reason="revoked")


def generation_of(identity: Identity, revocation: Revocation) -> int:
    """For a successor of a token that is not revoked."""
    return max(identity.generation or 0, revocation.generation)


def revoke(identity: Identity, request: str, new_expiry: float, restriction: Restriction) -> None:
    """Revokes a player's tokens, on the word of one of them. An account keeps that one.

    `new_expiry` is that of a guest's token that is signed now.
    """
    revocation = restriction.revocation
    # An account's repeat acts again: it keeps its token, and may have been given others since.
    if identity.is_guest and revocation.request == request:
        return
    if is_revoked(identity, revocation):
        raise revoked()
    revocation.request = request
    revocation.at = max(time.time(), identity.issued_at, revocation.at)
    if identity.is_guest:
        revocation.generation = generation_of(identity, revocation) + 1
        revocation.last_expiry = max(new_expiry, identity.expires_at, revocation.last_expiry)
    else:
        revocation.kept_token = _digest(identity)


def _digest(identity: Identity) -> bytes:
    return hashlib.sha256(identity.token.encode()).digest()
