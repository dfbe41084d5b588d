"""The admin API over HTTP, in the Connect protocol's unary form, and the console's sign-in."""

import asyncio
import base64
import json
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus

from aiohttp import web
from google.protobuf import json_format
from google.protobuf.message import Message
from grpc import StatusCode

from roundtrip.admin.authentication import SESSION_S, Authenticator
from roundtrip.admin.context import Caller
from roundtrip.admin.fields import to_json
from roundtrip.admin.rpc import bearer_key, parse_binary
from roundtrip.admin.service import Admin, refusing
from roundtrip.proto_json import parse_fields
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import method_of, path_of, status_of
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.admin_pb2 import SignIn

PREFIX = "/api"
COOKIE = "roundtrip_admin"

_JSON, _BINARY = "application/json", "application/proto"
_BODY_S = 10
_LONGEST_CAUSE = 300
_STATUSES = {
    StatusCode.UNAUTHENTICATED: HTTPStatus.UNAUTHORIZED,
    StatusCode.PERMISSION_DENIED: HTTPStatus.FORBIDDEN,
    StatusCode.NOT_FOUND: HTTPStatus.NOT_FOUND,
    StatusCode.RESOURCE_EXHAUSTED: HTTPStatus.TOO_MANY_REQUESTS,
    StatusCode.INTERNAL: HTTPStatus.INTERNAL_SERVER_ERROR,
    StatusCode.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
}

Endpoint = Callable[[web.Request, bytes], Awaitable[web.Response]]


class ConnectApi:
    def __init__(self, admin: Admin, authenticator: Authenticator, console_url: str) -> None:
        self._admin = admin
        self._authenticator = authenticator
        self._console_url = console_url

    def routes(self) -> list[web.RouteDef]:
        endpoints: dict[str, Endpoint] = {"/sign-in": self._sign_in, "/sign-out": self._sign_out}
        for kind in self._admin.requests:
            endpoints[path_of(method_of(kind))] = partial(self._call, kind)
        return [web.post(PREFIX + path, partial(_serve, each)) for path, each in endpoints.items()]

    async def _call(self, kind: type[Message], request: web.Request, body: bytes) -> web.Response:
        identify, parse = partial(self._identify, request), partial(_parse, kind, request, body)
        response = await self._admin.answer(kind, identify, parse)
        if request.content_type == _BINARY:
            return web.Response(body=response.SerializeToString(), content_type=_BINARY)
        # A replay takes a good part of a second.
        text = await asyncio.to_thread(to_json, response)
        return web.Response(body=text.encode(), content_type=_JSON)

    async def _identify(self, request: web.Request) -> Caller:
        if "Authorization" in request.headers:
            return await self._authenticator.by_key(bearer_key(request.headers["Authorization"]))
        self._require_console(request)
        return await self._authenticator.by_session(request.cookies.get(COOKIE, ""))

    async def _sign_in(self, request: web.Request, body: bytes) -> web.Response:
        self._require_console(request)
        asked, authenticator = _parse(SignIn, request, body), self._authenticator
        assert isinstance(asked, SignIn)
        with refusing("SignIn"):
            finding = authenticator.by_link if asked.link else authenticator.by_key
            token = await authenticator.sign_in(await finding(asked.link or asked.key))
        response = web.json_response({})
        response.set_cookie(
            COOKIE,
            token,
            max_age=SESSION_S,
            path=PREFIX,
            httponly=True,
            samesite="Strict",
            secure=request.headers.get("Origin", self._console_url).startswith("https:"),
        )
        return response

    async def _sign_out(self, request: web.Request, _: bytes) -> web.Response:
        self._require_console(request)
        with refusing("SignOut"):
            await self._authenticator.sign_out(request.cookies.get(COOKIE, ""))
        response = web.json_response({})
        response.del_cookie(COOKIE, path=PREFIX)
        return response

    def _require_console(self, request: web.Request) -> None:
        """SameSite is not enough: the players' page, on another port or name, is the same site.

        A page of another origin cannot add a header without a preflight, which is never answered.
        """
        origins = (None, f"http://{request.host}", self._console_url or None)
        if (
            request.headers.get("Connect-Protocol-Version") != "1"
            or request.headers.get("Origin") not in origins
            or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
        ):
            raise Refused(codes.REFUSAL_CODE_BAD_KEY)


async def _serve(endpoint: Endpoint, request: web.Request) -> web.Response:
    if request.content_type not in (_JSON, _BINARY):
        raise web.HTTPUnsupportedMediaType(text=f"Content-Type must be {_JSON} or {_BINARY}.")
    try:
        return await endpoint(request, await _read(request))
    except Refused as refused:
        return _error(refused)


async def _read(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(_BODY_S):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        most = request.client_max_size
        raise Refused(codes.REFUSAL_CODE_TOO_LONG, field="request", most=most) from None
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="request") from None


def _parse(kind: type[Message], request: web.Request, body: bytes) -> Message:
    if request.content_type == _BINARY:
        return parse_binary(kind, body)
    cause = "It is not a JSON object."
    try:
        if isinstance(fields := json.loads(body), dict):
            return parse_fields(fields, kind())
    except (json_format.ParseError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).encode(errors="replace").decode().split())[:_LONGEST_CAUSE]
    raise Refused(codes.REFUSAL_CODE_MALFORMED, field="request", cause=cause)


def _error(refused: Refused) -> web.Response:
    status, refusal = status_of(refused), refused.refusal
    detail = {
        "type": refusal.DESCRIPTOR.full_name,
        "value": base64.b64encode(refusal.SerializeToString()).decode().rstrip("="),
        "debug": json_format.MessageToDict(refusal),
    }
    error = {"code": status.name.lower(), "message": str(refused), "details": [detail]}
    return web.json_response(error, status=_STATUSES.get(status, HTTPStatus.BAD_REQUEST))
