"""Who a token's holder is now: the token, with the restrictions and the rules for names applied."""

from collections.abc import Callable

from roundtrip.gateway.fetched_keys import KeyPending
from roundtrip.gateway.revocation import is_revoked, revoked
from roundtrip.gateway.tokens import Identity
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.words.nickname_rules import NicknameRules


class Authenticator:
    def __init__(
        self,
        check_token: Callable[[str], Identity],
        restrictions: Restrictions,
        nicknames: NicknameRules,
    ) -> None:
        self._check_token = check_token
        self._restrictions = restrictions
        self._nicknames = nicknames

    def identify(self, token: str, *, even_if_revoked: bool = False) -> Identity:
        """Raises Refused."""
        identity = self._check_token(token)
        if not even_if_revoked:
            self.check(identity)
        identity.player.nickname = self.nickname_of(identity)
        return identity

    async def wait_and_identify(self, token: str, *, even_if_revoked: bool = False) -> Identity:
        """The same, after waiting a while for the token's key if that is being fetched."""
        try:
            return self.identify(token, even_if_revoked=even_if_revoked)
        except KeyPending as pending:
            await pending.wait()
        return self.identify(token, even_if_revoked=even_if_revoked)

    def check(self, identity: Identity) -> None:
        """Raises Refused if the player may no longer act. Open streams are checked again."""
        if is_revoked(identity, self._restrictions.get(identity.player.id).revocation):
            raise revoked()

    def nickname_of(self, identity: Identity) -> str:
        player = identity.player
        renamed = self._restrictions.get(player.id).rename.nickname
        if identity.generation is not None and not renamed:
            return player.nickname  # It was judged when the token was signed.
        return self._nicknames.or_numbered(player.id, renamed or player.nickname)
