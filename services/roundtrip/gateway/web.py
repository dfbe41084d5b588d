"""The routes of the page's port: the page, its WebSocket and the health check."""

import contextlib
import re
from collections.abc import AsyncIterator, Callable, Iterable

from aiohttp import web
from aiohttp.typedefs import Handler

from roundtrip.gateway.http_server import HEALTH_PATH, HttpServer
from roundtrip.gateway.limits import LOAD_KEY_HEADER, Limits, Source
from roundtrip.gateway.poller import Poller
from roundtrip.gateway.result_previews import ResultPreviews
from roundtrip.gateway.static import StaticSite
from roundtrip.runtime.process import cannot_listen, host_port
from roundtrip.runtime.settings import Settings, listed
from roundtrip.runtime.tls import web_context

_SPARE_CONNECTIONS = 256
_HOST = re.compile(r"[A-Za-z0-9.:\[\]_-]{1,255}")


class Callers:
    """What a route may ask about the sender of a request."""

    def __init__(self, settings: Settings, limits: Limits) -> None:
        self._limits = limits
        origins = listed(f"{settings.allowed_origins},{settings.public_url}")
        self._origins = {origin.rstrip("/").lower() for origin in origins}

    def check_origin(self, request: web.Request) -> None:
        """A program sends no Origin. A browser does, and only our own page is let in."""
        host = _host(request).lower()
        origin = request.headers.get("Origin", f"http://{host}").lower()
        if origin.partition("://")[2] != host and origin not in self._origins:
            raise web.HTTPForbidden(text="This origin is not allowed.\n")

    def source(self, request: web.Request) -> Source:
        return self._limits.source(
            request.remote or "",
            ",".join(request.headers.getall("X-Forwarded-For", ())),
            request.headers.get(LOAD_KEY_HEADER, ""),
        )


@contextlib.asynccontextmanager
async def serve_web(
    settings: Settings,
    site: StaticSite,
    previews: ResultPreviews,
    callers: Callers,
    is_ready: Callable[[], bool],
    routes: Iterable[web.RouteDef],
    poller: Poller | None,
) -> AsyncIterator[None]:
    """Serves `routes` and the health check, and the page at every other address."""

    async def health(_: web.Request) -> web.Response:
        status, text = (200, "ready\n") if is_ready() else (503, "not ready\n")
        return web.Response(status=status, text=text, headers={"Cache-Control": "no-store"})

    async def page(request: web.Request) -> web.Response:
        origin = settings.public_url or f"{request.scheme}://{_host(request)}"
        path = request.rel_url.raw_path
        preview = await previews.of(path, callers.source(request))
        found = site.respond(path, request.headers, origin, preview)
        return web.Response(status=found.status, headers=found.headers, body=found.body)

    app = web.Application(middlewares=[_check_host], client_max_size=settings.max_message_bytes)
    app.add_routes([*routes, web.get(HEALTH_PATH, health), web.get(r"/{path:[\s\S]*}", page)])
    # Every WebSocket begins as HTTP, and all the players may return at once.
    most_connections = settings.max_connections + _SPARE_CONNECTIONS
    server = HttpServer(app, web_context(settings), most_connections, poller)
    async with contextlib.AsyncExitStack() as serving:
        try:
            await serving.enter_async_context(server.listen(settings.host, settings.web_port))
        except OSError:
            raise cannot_listen("the page", settings.host, settings.web_port) from None
        yield


@web.middleware
async def _check_host(request: web.Request, handler: Handler) -> web.StreamResponse:
    if "Host" in request.headers and not _HOST.fullmatch(request.headers["Host"]):
        raise web.HTTPBadRequest(text="The request needs a valid Host header.\n")
    return await handler(request)


def _host(request: web.Request) -> str:
    """HTTP/1.0 may name none."""
    if host := request.headers.get("Host"):
        return host
    return host_port(*request.get_extra_info("sockname", ("localhost", 80))[:2])
