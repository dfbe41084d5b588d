"""The unary calls of the public API, whatever carries them."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.metrics import count_refusal
from roundtrip.gateway.tokens import Tokens
from roundtrip.ids import check_id, new_id, new_load_test_id
from roundtrip.mesh.roster import BOTS, ENGINE, MATCHMAKING
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import matchmaking_pb2
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import AdviseRequest, AdviseResponse
from roundtrip.v1.table_pb2 import Player

SERVICES = (
    api.DESCRIPTOR.services_by_name["GatewayService"],
    matchmaking_pb2.DESCRIPTOR.services_by_name["MatchmakingService"],
)
METHODS = {
    f"/{service.full_name}/{method.name}": method
    for service in SERVICES
    for method in service.methods
    if not method.server_streaming
}
TRANSFER_S = 600

_OF_THE_ENGINE = ("ListGames", "GetBoard", "GetHistory")
_UNSIGNED = ("ListTables", "GetLeaderboard")
_MAKING_ROOMS = ("CreateLobby", "Rematch", "JoinQueue")
_GUESSING = ("JoinLobby", "RedeemTransfer")
_WRONG_GUESSES = (
    codes.REFUSAL_CODE_BAD_CODE,
    codes.REFUSAL_CODE_ROOM_GONE,
    codes.REFUSAL_CODE_BAD_TRANSFER,
)

Relay = Callable[[str, str, bytes, Player | None], Awaitable[bytes]]
"""Makes a call on a service behind the gateway: (service, path, request, caller) -> response."""


class Transfers(Protocol):
    async def put(self, key: str, guest: Player) -> None: ...

    async def take(self, key: str, taker: str) -> Player | None:
        """Gives each guest to the first taker alone, however often that one asks."""

    async def was_taken(self, key: str) -> bool: ...


@dataclass(frozen=True, slots=True)
class Call:
    path: str
    request: bytes
    token: str
    source: Source


class Calls:
    def __init__(self, tokens: Tokens, limits: Limits, relay: Relay, transfers: Transfers) -> None:
        self._tokens = tokens
        self._limits = limits
        self._relay = relay
        self._transfers = transfers
        self._own: dict[str, Callable[[Call, Any], Awaitable[Message]]] = {
            "CreateGuest": self._create_guest,
            "RenewGuest": self._renew_guest,
            "CreateTransfer": self._create_transfer,
            "RedeemTransfer": self._redeem_transfer,
            "GetTransfer": self._get_transfer,
            "GetHint": self._get_hint,
        }

    async def answer(self, call: Call) -> bytes:
        """The serialized response. Raises Refused."""
        try:
            return await self._answer_within_limits(call)
        except StoreUnavailable:
            refused = Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        except Refused as caught:
            refused = caught
        count_refusal(refused.code)
        raise refused

    async def _answer_within_limits(self, call: Call) -> bytes:
        source, limits = call.source, self._limits
        limits.calls.spend(source, source.address)
        if not (method := METHODS.get(call.path)):
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="method")
        try:
            request = GetMessageClass(method.input_type).FromString(call.request)
        except DecodeError:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="request") from None
        if method.name in _MAKING_ROOMS:
            limits.rooms.spend(source, source.address)
        elif method.name == "GetHistory":
            limits.histories.spend(source, source.address)
        if method.name not in _GUESSING:
            return await self._route(call, method.name, request)
        # A guess is paid for first, so that many at once cannot all slip under the limit.
        limits.wrong_codes.spend(source, source.address)
        is_wrong = False
        try:
            return await self._route(call, method.name, request)
        except Refused as refused:
            is_wrong = refused.code in _WRONG_GUESSES
            raise
        finally:
            if not is_wrong:
                limits.wrong_codes.refund(source, source.address)

    async def _route(self, call: Call, name: str, request: Message) -> bytes:
        if name in self._own:
            return (await self._own[name](call, request)).SerializeToString()
        request.DiscardUnknownFields()
        data = request.SerializeToString()
        if name in _OF_THE_ENGINE:
            return await self._relay(ENGINE, call.path, data, None)
        caller = None if name in _UNSIGNED else self._tokens.check(call.token).player
        return await self._relay(MATCHMAKING, call.path, data, caller)

    async def _create_guest(self, call: Call, request: api.CreateGuestRequest) -> Message:
        self._tokens.require_guests()
        self._limits.guests.spend(call.source, call.source.address)
        player_id = new_load_test_id() if call.source.is_load_test else new_id()
        guest = self._tokens.guest(player_id, request.nickname)
        return api.CreateGuestResponse(token=self._tokens.sign(guest), player=guest)

    async def _renew_guest(self, call: Call, request: api.RenewGuestRequest) -> Message:
        guest = self._guest(call)
        if request.nickname:
            guest = self._tokens.guest(guest.id, request.nickname)
        return api.RenewGuestResponse(token=self._tokens.sign(guest), player=guest)

    async def _create_transfer(self, call: Call, _: api.CreateTransferRequest) -> Message:
        secret = secrets.token_urlsafe(24)
        await self._transfers.put(_transfer_key(secret), self._guest(call))
        return api.CreateTransferResponse(secret=secret, valid_ms=TRANSFER_S * 1000)

    async def _redeem_transfer(self, _: Call, request: api.RedeemTransferRequest) -> Message:
        self._tokens.require_guests()
        taker = check_id(request.request_id or new_id(), "request_id")
        guest = await self._transfers.take(_transfer_key(request.secret), taker)
        if guest is None:
            raise Refused(codes.REFUSAL_CODE_BAD_TRANSFER)
        return api.RedeemTransferResponse(token=self._tokens.sign(guest), player=guest)

    async def _get_transfer(self, call: Call, request: api.GetTransferRequest) -> Message:
        self._guest(call)
        redeemed = await self._transfers.was_taken(_transfer_key(request.secret))
        return api.GetTransferResponse(redeemed=redeemed)

    async def _get_hint(self, call: Call, request: api.GetHintRequest) -> Message:
        player = self._tokens.check(call.token).player
        question = AdviseRequest(room_id=request.room_id, player_id=player.id).SerializeToString()
        advice = AdviseResponse.FromString(
            await self._relay(BOTS, "/roundtrip.v1.BotsService/Advise", question, None)
        )
        move = advice.move if advice.HasField("move") else None
        return api.GetHintResponse(prompt=advice.prompt, move=move)

    def _guest(self, call: Call) -> Player:
        identity = self._tokens.check(call.token)
        if not identity.is_guest:
            # Or an app's user could swap its short-lived token for a guest's long-lived one.
            raise Refused(codes.REFUSAL_CODE_GUESTS_OFF)
        return identity.player


def _transfer_key(secret: str) -> str:
    """Only the hash is stored, so a backup holds no working link."""
    return hashlib.sha256(secret.strip().encode()).hexdigest()
