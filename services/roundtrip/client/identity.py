"""The client's calls about who its player is, and whom they block."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence

from google.protobuf.message import Message

from roundtrip.client.link import Response
from roundtrip.ids import new_id
from roundtrip.refusal import Refused
from roundtrip.v1 import gateway_pb2 as gateway
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Player

FreshToken = Callable[[], Awaitable[str]]

_JWT = re.compile(r"[\w-]+\.[\w-]+\.[\w-]+", re.ASCII)
_SignedIn = (
    gateway.CreateGuestResponse
    | gateway.RenewGuestResponse
    | gateway.RedeemTransferResponse
    | gateway.SignOutElsewhereResponse
)


class IdentityCalls(ABC):
    def __init__(self, token: str, fresh_token: FreshToken | None) -> None:
        self.token = token
        self.player = Player()
        self._fresh_token = fresh_token
        self._replacing_token = asyncio.Lock()
        # A call that failed may have revoked the old token, and only its id gets the new one.
        self._pending_redemptions: dict[str, str] = {}
        self._pending_sign_out = ""

    @abstractmethod
    async def call(self, request: Message, response: type[Response]) -> Response: ...

    async def create_guest(self, nickname: str = "") -> Player:
        request = gateway.CreateGuestRequest(nickname=nickname)
        return self._sign_in(await self.call(request, gateway.CreateGuestResponse))

    async def renew_guest(self, nickname: str = "") -> Player:
        """With a nickname, renames the guest everywhere."""
        request = gateway.RenewGuestRequest(nickname=nickname)
        async with self._replacing_token:
            return self._sign_in(await self.call(request, gateway.RenewGuestResponse))

    async def create_transfer(self) -> gateway.CreateTransferResponse:
        return await self.call(gateway.CreateTransferRequest(), gateway.CreateTransferResponse)

    async def redeem_transfer(self, secret: str) -> Player:
        """Call it before connecting, since a stream stays with its first player.

        If it fails without an answer, call it again on this client.
        """
        secret = secret.strip()
        async with self._replacing_token:
            request_id = self._pending_redemptions.setdefault(secret, new_id())
            request = gateway.RedeemTransferRequest(secret=secret, request_id=request_id)
            guest = await self.call(request, gateway.RedeemTransferResponse)
            del self._pending_redemptions[secret]
            return self._sign_in(guest)

    async def get_transfer(self, secret: str) -> gateway.GetTransferResponse:
        request = gateway.GetTransferRequest(secret=secret)
        return await self.call(request, gateway.GetTransferResponse)

    async def sign_out_elsewhere(self) -> None:
        """Revokes the player's other tokens. A guest's `token` changes, so save it again.

        If it fails without an answer, call it again on this client.
        """
        async with self._replacing_token:
            self._pending_sign_out = self._pending_sign_out or new_id()
            request = gateway.SignOutElsewhereRequest(request_id=self._pending_sign_out)
            self._sign_in(await self.call(request, gateway.SignOutElsewhereResponse))
            self._pending_sign_out = ""

    async def link_account(self, token: str, fresh_token: FreshToken | None = None) -> Player:
        """Gives this guest's record to the account that has this token, and becomes that player."""
        request = gateway.LinkAccountRequest(account_token=token)
        async with self._replacing_token:
            linked = await self.call(request, gateway.LinkAccountResponse)
            self.player, self.token, self._fresh_token = linked.player, token, fresh_token
        return self.player

    async def block_player(self, player_id: str) -> Sequence[Player]:
        """Returns all who are blocked, latest first."""
        request = api.BlockPlayerRequest(player_id=player_id)
        return (await self.call(request, api.BlockPlayerResponse)).blocked

    async def unblock_player(self, player_id: str) -> Sequence[Player]:
        request = api.UnblockPlayerRequest(player_id=player_id)
        return (await self.call(request, api.UnblockPlayerResponse)).blocked

    async def list_blocked(self) -> Sequence[Player]:
        return (await self.call(api.ListBlockedRequest(), api.ListBlockedResponse)).blocked

    def _sign_in(self, guest: _SignedIn) -> Player:
        self.player, self.token = guest.player, guest.token
        return self.player

    async def _renew_token(self) -> None:
        if self._fresh_token:
            self.token = await _ask_for_token(self._fresh_token)
        else:
            await self.renew_guest()

    async def _settled_token(self) -> str:
        """A stream can learn that its token is revoked before the call that replaces it returns."""
        async with self._replacing_token:
            return self.token


async def _ask_for_token(fresh_token: FreshToken) -> str:
    """An app that fails, or gives an error page, is unavailable. It can raise Refused itself."""
    try:
        token = (await fresh_token()).strip()
        if not _JWT.fullmatch(token):
            raise ValueError("fresh_token must give a JWT")
    except Refused:
        raise
    except Exception as error:
        raise Refused(REFUSAL_CODE_UNAVAILABLE) from error
    return token
