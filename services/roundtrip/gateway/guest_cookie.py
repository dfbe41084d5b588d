"""Keeps a copy of a guest's token in a cookie, for browsers that lose what the page stores.

Safari deletes a script's storage after seven days without a visit, but not a cookie that a server
has set. The cookie authenticates no call: it can only be swapped for the token, by our own page.
"""

import re
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.limits import Limits
from roundtrip.gateway.tokens import Identity
from roundtrip.gateway.web import Callers
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes

PATH = "/guest"
NAME = "roundtrip_guest"
TRANSFER_HEADER = "Roundtrip-Transfer"

_SEPARATOR = "~"
_TRANSFER_SECRET = re.compile(rb"[\w-]{0,64}")
_STATUSES = {codes.REFUSAL_CODE_TOO_FAST: 429, codes.REFUSAL_CODE_MALFORMED: 400}


class GuestCookie:
    def __init__(self, authenticator: Authenticator, limits: Limits, callers: Callers) -> None:
        self._authenticator = authenticator
        self._limits = limits
        self._callers = callers

    def routes(self) -> list[web.RouteDef]:
        return [
            web.put(PATH, self._guarded(self._save)),
            # Not GET, for which a browser sends no Origin.
            web.post(PATH, self._guarded(self._restore)),
            web.delete(PATH, self._guarded(_clear)),
        ]

    def _guarded(self, handler: Callable[[web.Request], Awaitable[web.Response]]) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            self._callers.check_origin(request)
            source = self._callers.source(request)
            try:
                self._limits.calls.spend(source, source.address)
                response = await handler(request)
            except Refused as refused:
                response = web.Response(
                    status=_STATUSES.get(refused.code, 401), text=f"{refused}\n"
                )
            response.headers["Cache-Control"] = "no-store"
            return response

        return handle

    async def _save(self, request: web.Request) -> web.Response:
        """The body is the secret of the guest's open transfer, if there is one."""
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        identity = self._check_guest(token)
        if not _TRANSFER_SECRET.fullmatch(transfer := await request.read()):
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="transfer")
        value = token + _SEPARATOR + transfer.decode()
        return _set_cookie(request, value, int(identity.valid_for_s()))

    async def _restore(self, request: web.Request) -> web.Response:
        """A token that is refused keeps its cookie, since another gateway may have its key."""
        token, _, transfer = request.cookies.get(NAME, "").partition(_SEPARATOR)
        try:
            self._check_guest(token)
        except Refused:
            # With the secret, the page can still find out that its guest has moved.
            is_secret = transfer and _TRANSFER_SECRET.fullmatch(transfer.encode(errors="replace"))
            return web.Response(
                status=204, headers={TRANSFER_HEADER: transfer} if is_secret else {}
            )
        return web.json_response({"token": token, "transfer": transfer})

    def _check_guest(self, token: str) -> Identity:
        identity = self._authenticator.identify(token)
        if not identity.is_guest:
            raise Refused(codes.REFUSAL_CODE_GUESTS_OFF)
        return identity


async def _clear(request: web.Request) -> web.Response:
    return _set_cookie(request, "", 0)


def _set_cookie(request: web.Request, value: str, max_age_s: int) -> web.Response:
    # Behind a proxy that ends TLS, the browser's Origin tells the scheme.
    is_secure = request.secure or request.headers.get("Origin", "").startswith("https://")
    response = web.Response(status=204)
    response.set_cookie(
        NAME,
        value,
        max_age=max_age_s,
        path=PATH,
        secure=is_secure,
        httponly=True,
        samesite="Strict",
    )
    return response
