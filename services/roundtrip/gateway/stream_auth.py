"""Keeps each stream to its token and its player's standing: welcomes it, and ends it."""

import asyncio
from collections.abc import Callable

from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.session import Session
from roundtrip.gateway.standings import Standings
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
        standings: Standings,
        settings: Settings,
        page_version: str,
        disconnect: Callable[[Session, Refused], None],
    ) -> None:
        self._authenticator = authenticator
        self._standings = standings
        self._settings = settings
        self._page_version = page_version
        self._disconnect = disconnect

    def accept(self, session: Session, token: str) -> str:
        """Takes a stream's first token or a newer one, and returns its player's id."""
        identity = self._authenticator.identify(token)
        self._standings.check(identity, session.source)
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
            if identity.token:  # An account's has the name to go back to when a rename is lifted.
                identity = session.identity = self._authenticator.identify(identity.token)
            self._authenticator.check(identity)
            self._standings.check(identity, session.source)
        except Refused as refused:
            self._disconnect(session, refused)
            return
        identity.player.nickname = self._authenticator.nickname_of(identity)
        if identity.player.nickname != session.nickname:
            self._welcome(session, identity)
        self.tell_standing(session)

    def tell_standing(self, session: Session) -> None:
        standing = self._standings.of(session.player_id)
        if session.player_id and standing.SerializeToString() != session.standing:
            session.standing = standing.SerializeToString()
            session.send(PlayResponse(standing=standing))

    def _welcome(self, session: Session, identity: Identity) -> None:
        session.nickname = identity.player.nickname
        standing = self._standings.of(identity.player.id)
        session.standing = standing.SerializeToString()
        welcome = PlayResponse.Welcome(
            player=identity.player,
            time_scale=self._settings.time_scale,
            public_url=self._settings.public_url,
            page_version=self._page_version,
            token_valid_seconds=int(_valid_for_s(identity)),
            standing=standing if session.standing else None,
        )
        session.send(PlayResponse(welcome=welcome))

    def _expire(self, session: Session) -> None:
        self._disconnect(session, Refused(codes.REFUSAL_CODE_TOKEN_EXPIRED))


def _valid_for_s(identity: Identity) -> float:
    return min(identity.valid_for_s(), _LONGEST_TOKEN_S)
