"""The unary calls of the public API, whatever carries them."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from roundtrip.gateway.admission import Admission
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.metrics import count_refusal
from roundtrip.gateway.routes import METHODS, ROUTES, Route
from roundtrip.gateway.tokens import Identity, Tokens
from roundtrip.ids import check_id, new_id, new_load_test_id
from roundtrip.mesh.membership import BOTS, GATEWAY
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import AdviseRequest, AdviseResponse
from roundtrip.v1.table_pb2 import Player

TRANSFER_S = 600

_WRONG_GUESSES = (
    codes.REFUSAL_CODE_BAD_CODE,
    codes.REFUSAL_CODE_ROOM_GONE,
    codes.REFUSAL_CODE_BAD_TRANSFER,
)

Relay = Callable[[str, Message, Player | None], Awaitable[bytes]]
"""Makes a call on a service behind the gateway: (service, request, caller) -> response."""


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


class UnaryCalls:
    def __init__(
        self,
        tokens: Tokens,
        limits: Limits,
        admission: Admission,
        relay: Relay,
        transfers: Transfers,
    ) -> None:
        self._tokens = tokens
        self._limits = limits
        self._admission = admission
        self._relay = relay
        self._transfers = transfers
        self._local: dict[type[Message], Callable[[Any, Any], Awaitable[Message]]] = {
            api.RenewGuestRequest: self._renew_guest,
            api.CreateTransferRequest: self._create_transfer,
            api.GetTransferRequest: self._get_transfer,
            api.GetHintRequest: self._get_hint,
            api.CreateGuestRequest: self._create_guest,
            api.RedeemTransferRequest: self._redeem_transfer,
        }
        """Each takes the caller (an Identity, or a Source if it needs no token) and the request."""

    async def answer(self, call: Call) -> bytes:
        """The serialized response. Raises Refused."""
        try:
            return await self._answer_within_limits(call)
        except StoreUnavailable:
            refused = Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        except Refused as caught:
            refused = caught
        except Exception:
            refused = internal_error("a call failed", method=call.path)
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
        route = ROUTES[type(request)]
        self._admission.check(route.priority)  # Before the limit: a retry must not use it up.
        if route.rate:
            limits.rates[route.rate].spend(source, source.address)
        if not route.is_guess:
            return await self._route(call, route, request)
        # A guess is paid for first, so that many at once cannot all slip under the limit.
        limits.wrong_codes.spend(source, source.address)
        is_wrong = False
        try:
            return await self._route(call, route, request)
        except Refused as refused:
            is_wrong = refused.code in _WRONG_GUESSES
            raise
        finally:
            if not is_wrong:
                limits.wrong_codes.refund(source, source.address)

    async def _route(self, call: Call, route: Route, request: Message) -> bytes:
        identity = self._tokens.check(call.token) if route.needs_token else None
        async with self._admission.slot(route.service, route.priority):
            if route.service == GATEWAY:
                handler = self._local[type(request)]
                return (await handler(identity or call.source, request)).SerializeToString()
            request.DiscardUnknownFields()
            return await self._relay(route.service, request, identity.player if identity else None)

    async def _create_guest(self, source: Source, request: api.CreateGuestRequest) -> Message:
        self._tokens.require_guests()
        self._limits.guests.spend(source, source.address)
        player_id = new_load_test_id() if source.is_load_test else new_id()
        guest = self._tokens.guest(player_id, request.nickname)
        return api.CreateGuestResponse(token=self._tokens.sign(guest), player=guest)

    async def _renew_guest(self, identity: Identity, request: api.RenewGuestRequest) -> Message:
        guest = _guest(identity)
        if request.nickname:
            guest = self._tokens.guest(guest.id, request.nickname)
        return api.RenewGuestResponse(token=self._tokens.sign(guest), player=guest)

    async def _create_transfer(self, identity: Identity, _: api.CreateTransferRequest) -> Message:
        secret = secrets.token_urlsafe(24)
        await self._transfers.put(_transfer_key(secret), _guest(identity))
        return api.CreateTransferResponse(secret=secret, valid_ms=TRANSFER_S * 1000)

    async def _redeem_transfer(self, _: Source, request: api.RedeemTransferRequest) -> Message:
        self._tokens.require_guests()
        taker = check_id(request.request_id or new_id(), "request_id")
        guest = await self._transfers.take(_transfer_key(request.secret), taker)
        if guest is None:
            raise Refused(codes.REFUSAL_CODE_BAD_TRANSFER)
        return api.RedeemTransferResponse(token=self._tokens.sign(guest), player=guest)

    async def _get_transfer(self, identity: Identity, request: api.GetTransferRequest) -> Message:
        _guest(identity)
        redeemed = await self._transfers.was_taken(_transfer_key(request.secret))
        return api.GetTransferResponse(redeemed=redeemed)

    async def _get_hint(self, identity: Identity, request: api.GetHintRequest) -> Message:
        question = AdviseRequest(room_id=request.room_id, player_id=identity.player.id)
        advice = AdviseResponse.FromString(await self._relay(BOTS, question, None))
        move = advice.move if advice.HasField("move") else None
        return api.GetHintResponse(prompt=advice.prompt, move=move)


def _guest(identity: Identity) -> Player:
    if not identity.is_guest:
        # Or an app's user could swap its short-lived token for a guest's long-lived one.
        raise Refused(codes.REFUSAL_CODE_GUESTS_OFF)
    return identity.player


def _transfer_key(secret: str) -> str:
    """Only the hash is stored, so a backup holds no working link."""
    return hashlib.sha256(secret.strip().encode()).hexdigest()
