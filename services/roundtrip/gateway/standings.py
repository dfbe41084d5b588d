"""What sanctions and deletions keep a player from doing, and what the player is shown of them."""

import time
from dataclasses import dataclass

from google.protobuf.message import Message

from roundtrip.gateway.address_bans import AddressBans
from roundtrip.gateway.limits import Source
from roundtrip.gateway.revocation import revoked
from roundtrip.gateway.tokens import Identity
from roundtrip.refusal import Refused
from roundtrip.runtime import deletion, sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1.conduct_pb2 import Standing
from roundtrip.v1.matchmaking_pb2 import JoinQueueRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.restriction_pb2 import Restriction

_DELETION_RETRY_MS = 5000


@dataclass
class Standings:
    """Each check raises Refused."""

    _restrictions: Restrictions
    address_bans: AddressBans

    def of(self, player_id: str) -> Standing:
        now_s, everybody = time.time(), self._restrictions.get(sanctions.ANNOUNCEMENT)
        announcement = sanctions.announcement_in(everybody, now_s)
        return Standing(
            sanctions=sanctions.in_force(self._restrictions.get(player_id), now_s),
            announcement=announcement if announcement.ByteSize() else None,
        )

    def check(self, identity: Identity, source: Source) -> None:
        """For a stream, and for most calls."""
        self._check_not_deleted(identity)
        self.address_bans.note(identity.player.id, source)
        self._check_sanction(identity.player.id, sanctions.BAN)

    def check_call(self, identity: Identity, source: Source, request: Message) -> None:
        """A banned player keeps the right to their data."""
        if isinstance(request, api.ExportOwnDataRequest):
            self._check_not_deleted(identity)
        elif not isinstance(request, api.DeleteOwnDataRequest | api.GetTransferRequest):
            self.check(identity, source)
        if isinstance(request, JoinQueueRequest):
            self.address_bans.check(identity.player.id)
        elif isinstance(request, api.RenewGuestRequest) and request.nickname:
            self._check_sanction(identity.player.id, sanctions.RENAME)

    def check_may_chat(self, player_id: str) -> None:
        self._check_sanction(player_id, sanctions.MUTE)
        self.address_bans.check(player_id)

    def _check_sanction(self, player_id: str, kind: sanctions.Kind) -> None:
        sanctions.check(self._restrictions.get(player_id), kind, time.time())

    def _check_not_deleted(self, identity: Identity) -> None:
        restriction = self._restrictions.get(identity.player.id)
        if was_deleted(identity, restriction):
            raise revoked()
        if deletion.is_under_way(restriction):
            raise Refused(REFUSAL_CODE_UNAVAILABLE, _DELETION_RETRY_MS)


def was_deleted(identity: Identity, restriction: Restriction) -> bool:
    """Whether the token is from before a deletion. One that has no date is, while that goes on."""
    if identity.is_guest or not identity.issued_at:
        return deletion.is_gone(identity.player.id, restriction)
    return identity.issued_at <= restriction.deletion.at
