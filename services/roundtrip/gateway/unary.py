"""The unary calls of the public API, whatever carries them."""

import contextlib
from dataclasses import dataclass

from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from roundtrip.gateway.admission import Admission
from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.identity_calls import LocalHandlers, Relay
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.metrics import count_refusal
from roundtrip.gateway.routes import METHODS, ROUTES, Route
from roundtrip.gateway.standings import Standings
from roundtrip.gateway.tokens import Identity
from roundtrip.mesh.membership import BOTS, GATEWAY
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import AdviseRequest, AdviseResponse

_WRONG_GUESSES = (
    codes.REFUSAL_CODE_BAD_CODE,
    codes.REFUSAL_CODE_ROOM_GONE,
    codes.REFUSAL_CODE_BAD_TRANSFER,
)


@dataclass(frozen=True, slots=True)
class Call:
    path: str
    request: bytes
    token: str
    source: Source


class UnaryCalls:
    def __init__(
        self,
        authenticator: Authenticator,
        limits: Limits,
        admission: Admission,
        relay: Relay,
        standings: Standings,
        local: LocalHandlers,
    ) -> None:
        self._authenticator = authenticator
        self._limits = limits
        self._admission = admission
        self._relay = relay
        self._standings = standings
        self._local = dict(local)
        self._local[api.GetHintRequest] = self._get_hint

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
        identity = None
        if route.needs_token:
            identity = await self._authenticator.wait_and_identify(
                call.token, even_if_revoked=route.takes_revoked
            )
            self._standings.check_call(identity, call.source, request)
        elif route.reads_token and call.token:
            with contextlib.suppress(Refused):
                identity = await self._authenticator.wait_and_identify(call.token)
        async with self._admission.slot(route.service, route.priority):
            if route.service == GATEWAY:
                handler = self._local[type(request)]
                return (await handler(identity, call.source, request)).SerializeToString()
            request.DiscardUnknownFields()
            return await self._relay(route.service, request, identity.player if identity else None)

    async def _get_hint(
        self, identity: Identity, _: Source, request: api.GetHintRequest
    ) -> Message:
        question = AdviseRequest(room_id=request.room_id, player_id=identity.player.id)
        advice = AdviseResponse.FromString(await self._relay(BOTS, question, None))
        move = advice.move if advice.HasField("move") else None
        return api.GetHintResponse(prompt=advice.prompt, move=move)
