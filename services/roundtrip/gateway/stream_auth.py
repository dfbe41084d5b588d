"""Keeps each stream to its token: welcomes it, and ends it when that expires or is revoked."""

import asyncio
from collections.abc import Callable

from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.session import Session
from roundtrip.gateway.tokens import Identity
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import PlayResponse

_LONGEST_TOKEN_S = 365 * 86_400


class StreamAuth:
    def __init__(
        self,
        authenticator: Authenticator,
        settings: Settings,
        page_version: str,
        disconnect: Callable[[Session, Refused], None],
    ) -> None:
        self._authenticator = authenticator
        self._settings = settings
        self._page_version = page_version
        self._disconnect = disconnect

    def accept(self, session: Session, token: str) -> str:
        """Takes a stream's first token or a newer one, and returns its player's id."""
        identity = self._authenticator.identify(token)
        if session.player_id not in ("", identity.player.id):
            raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)
        if session.expiry:
            session.expiry.cancel()
        loop = asyncio.get_running_loop()
        session.expiry = loop.call_later(_valid_for_s(identity), self._expire, session)
        session.identity = identity
        self._welcome(session, identity)
        return identity.player.id

    def check_again(self, session: Session) -> None:
        """For when its player's restriction has changed."""
        if not (identity := session.identity):
            return
        try:
            self._authenticator.check(identity)
        except Refused as refused:
            self._disconnect(session, refused)
            return
        identity.player.nickname = self._authenticator.nickname_of(identity)
        if identity.player.nickname != session.nickname:
            self._welcome(session, identity)

    def _welcome(self, session: Session, identity: Identity) -> None:
        session.nickname = identity.player.nickname
        welcome = PlayResponse.Welcome(
            player=identity.player,
            time_scale=self._settings.time_scale,
            public_url=self._settings.public_url,
            page_version=self._page_version,
            token_valid_seconds=int(_valid_for_s(identity)),
        )
        session.send(PlayResponse(welcome=welcome))

    def _expire(self, session: Session) -> None:
        self._disconnect(session, Refused(codes.REFUSAL_CODE_TOKEN_EXPIRED))


def _valid_for_s(identity: Identity) -> float:
    return min(identity.valid_for_s(), _LONGEST_TOKEN_S)
