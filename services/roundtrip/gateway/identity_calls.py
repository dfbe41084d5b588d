"""The calls that make, renew, move, link and sign out a player."""

import asyncio
import contextlib
import hashlib
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from google.protobuf.message import Message

from roundtrip.gateway.address_bans import AddressBans
from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.fetched_keys import KeyPending
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.revocation import generation_of, is_revoked, revoke, revoked
from roundtrip.gateway.standings import was_deleted
from roundtrip.gateway.tokens import Identity, Tokens
from roundtrip.ids import check_id, new_id, new_load_test_id
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.nicknames import numbered_nickname
from roundtrip.refusal import Refused
from roundtrip.runtime import deletion, sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.profiles_pb2 import MoveRecordRequest, SyncNicknameRequest, SyncNicknameResponse
from roundtrip.v1.table_pb2 import Player
from roundtrip.v1.transfer_pb2 import Transfer
from roundtrip.words.nickname_rules import NicknameRules

TRANSFER_S = 600
_SYNC_S = 1.0

Relay = Callable[[str, Message, Player | None], Awaitable[bytes]]
"""Makes a call on a service behind the gateway: (service, request, caller) -> response."""
LocalHandlers = dict[type[Message], Callable[[Any, Source, Any], Awaitable[Message]]]
"""Each takes the caller's Identity, if it needs a token, its source and the request."""


class Transfers(Protocol):
    async def put(self, key: str, transfer: Transfer) -> None: ...

    async def get(self, key: str) -> Transfer | None: ...

    async def take(self, key: str, taker: str) -> bool:
        """True for the first taker alone, however often that one asks."""

    async def mark_redeemed(self, key: str) -> None: ...

    async def was_redeemed(self, key: str) -> bool: ...


@dataclass
class IdentityCalls:
    _tokens: Tokens
    _authenticator: Authenticator
    _restrictions: Restrictions
    _nicknames: NicknameRules
    _limits: Limits
    _relay: Relay
    _transfers: Transfers
    _address_bans: AddressBans

    def handlers(self) -> LocalHandlers:
        return {
            api.CreateGuestRequest: self._create_guest,
            api.RenewGuestRequest: self._renew_guest,
            api.CreateTransferRequest: self._create_transfer,
            api.RedeemTransferRequest: self._redeem_transfer,
            api.GetTransferRequest: self._get_transfer,
            api.SignOutElsewhereRequest: self._sign_out_elsewhere,
            api.LinkAccountRequest: self._link_account,
        }

    async def _create_guest(
        self, _: None, source: Source, request: api.CreateGuestRequest
    ) -> Message:
        self._tokens.require_guests()
        self._limits.guests.spend(source, source.address)
        player_id = new_load_test_id() if source.is_load_test else new_id()
        nickname = request.nickname and self._nicknames.check(request.nickname)
        guest = Player(id=player_id, nickname=nickname or numbered_nickname(player_id))
        await self._address_bans.mark_if_banned(player_id, source)
        return api.CreateGuestResponse(token=self._tokens.sign(guest), player=guest)

    async def _renew_guest(
        self, caller: Identity, source: Source, request: api.RenewGuestRequest
    ) -> Message:
        player = _require_guest(caller).player
        generation = generation_of(caller, self._restrictions.get(player.id).revocation)
        if request.nickname:
            player.nickname = self._nicknames.check(request.nickname)
            self._limits.profile_changes.spend(source, source.address)
            await self._restrictions.rename(player.id, player.nickname)
        guest = await self._with_current_nickname(player)
        return api.RenewGuestResponse(token=self._tokens.sign(guest, generation), player=guest)

    async def _create_transfer(self, caller: Identity, *_: object) -> Message:
        guest, secret = _require_guest(caller).player, secrets.token_urlsafe(24)
        generation = generation_of(caller, self._restrictions.get(guest.id).revocation)
        transfer = Transfer(guest=guest, generation=generation, token_expiry=caller.expires_at)
        await self._transfers.put(_transfer_key(secret), transfer)
        return api.CreateTransferResponse(secret=secret, valid_ms=TRANSFER_S * 1000)

    async def _redeem_transfer(
        self, _: None, source: Source, request: api.RedeemTransferRequest
    ) -> Message:
        self._tokens.require_guests()
        key, taker = _transfer_key(request.secret), _request_id(request.request_id)
        if not (transfer := await self._transfers.get(key)):
            raise Refused(codes.REFUSAL_CODE_BAD_TRANSFER)
        maker, name = self._maker_of(transfer), _redemption_prefix(key) + taker
        revocation = (await self._restrictions.read(maker.player.id)).revocation
        is_void = is_revoked(maker, revocation) and revocation.request != name
        if is_void or not await self._transfers.take(key, taker):
            raise Refused(codes.REFUSAL_CODE_BAD_TRANSFER)
        try:
            generation = await self._revoke(maker, name)
        except Refused:
            raise Refused(codes.REFUSAL_CODE_BAD_TRANSFER) from None
        # Only now, since this tells the maker to forget its token.
        await self._transfers.mark_redeemed(key)
        maker.player.nickname = self._authenticator.nickname_of(maker)
        guest = await self._with_current_nickname(maker.player)
        return api.RedeemTransferResponse(token=self._tokens.sign(guest, generation), player=guest)

    async def _get_transfer(
        self, caller: Identity, _: Source, request: api.GetTransferRequest
    ) -> Message:
        guest, key = _require_guest(caller).player, _transfer_key(request.secret)
        # The revocation is stored before the mark, and the mark outlasts it.
        revocation = (await self._restrictions.read(guest.id)).revocation
        is_its_cause = revocation.request.startswith(_redemption_prefix(key))
        redeemed = is_its_cause or await self._transfers.was_redeemed(key)
        return api.GetTransferResponse(redeemed=redeemed)

    async def _sign_out_elsewhere(
        self, caller: Identity, _: Source, request: api.SignOutElsewhereRequest
    ) -> Message:
        if not (caller.is_guest or caller.issued_at):
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="iat")
        generation = await self._revoke(caller, f"sign-out:{_request_id(request.request_id)}")
        token = self._tokens.sign(caller.player, generation) if caller.is_guest else caller.token
        return api.SignOutElsewhereResponse(token=token, player=caller.player)

    async def _link_account(
        self, caller: Identity, _: Source, request: api.LinkAccountRequest
    ) -> Message:
        guest = _require_guest(caller).player
        account = await self._account_of(request.account_token)
        name = f"link:{account.id}"
        revocation = (await self._restrictions.read(guest.id)).revocation
        if revocation.request != name:
            if is_revoked(caller, revocation):
                raise revoked()
            await self._relay(MATCHMAKING, MoveRecordRequest(guest_id=guest.id), account)
            await self._revoke(caller, name)
        return api.LinkAccountResponse(player=account)

    async def _account_of(self, token: str) -> Player:
        """A refusal of this token must not be taken for one of the guest's."""
        try:
            if not (account := await self._authenticator.wait_and_identify(token)).is_guest:
                restriction = await self._restrictions.read(account.player.id)
                sanctions.check(restriction, sanctions.BAN, time.time())
                if not (was_deleted(account, restriction) or deletion.is_under_way(restriction)):
                    return account.player
        except KeyPending:
            raise
        except Refused:
            pass
        raise Refused(codes.REFUSAL_CODE_BAD_ACCOUNT_TOKEN)

    async def _revoke(self, identity: Identity, request: str) -> int:
        """Returns the generation of a guest's next token."""
        edit = partial(revoke, identity, request, self._tokens.new_expiry())
        return (await self._restrictions.change(identity.player.id, edit)).revocation.generation

    def _maker_of(self, transfer: Transfer) -> Identity:
        if transfer.token_expiry:
            return Identity(transfer.guest, transfer.token_expiry, True, transfer.generation)
        # An older gateway made it, at the earliest TRANSFER_S ago.
        return Identity(transfer.guest, self._tokens.new_expiry() - TRANSFER_S, True, None)

    async def _with_current_nickname(self, player: Player) -> Player:
        """A guest can sign in while matchmaking is down. The profile catches up by itself."""
        nickname = player.nickname
        with contextlib.suppress(Refused, TimeoutError):
            async with asyncio.timeout(_SYNC_S):
                response = await self._relay(MATCHMAKING, SyncNicknameRequest(), player)
            nickname = SyncNicknameResponse.FromString(response).nickname
        if (allowed := self._nicknames.or_numbered(player.id, nickname)) != nickname:
            await self._restrictions.rename(player.id, allowed)
        return Player(id=player.id, nickname=allowed)


def _require_guest(identity: Identity) -> Identity:
    if not identity.is_guest:
        # Or an app's user could swap its short-lived token for a guest's long-lived one.
        raise Refused(codes.REFUSAL_CODE_GUESTS_OFF)
    return identity


def _request_id(given: str) -> str:
    return check_id(given or new_id(), "request_id")


def _redemption_prefix(key: str) -> str:
    return f"transfer:{key}:"


def _transfer_key(secret: str) -> str:
    """Only the hash is stored, so a backup holds no working link."""
    return hashlib.sha256(secret.strip().encode()).hexdigest()
