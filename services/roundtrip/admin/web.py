"""The console's HTTP server: its files, its headers, and the names that it answers to."""

import contextlib
import re
from collections.abc import AsyncIterator, Iterable
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from roundtrip.runtime.process import cannot_listen
from roundtrip.runtime.settings import Settings

CONSOLE = Path(__file__).parent / "console"

_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?")
_FILE = re.compile(r"(/\w[\w.-]{0,99}){1,4}", re.ASCII)
_METHOD = re.compile(r"/api/[\w.]+/\w+")
_STOP_S = 2
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "font-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextlib.asynccontextmanager
async def serve_web(settings: Settings, routes: Iterable[web.RouteDef]) -> AsyncIterator[int]:
    """Gives the port. Raises CannotRun."""

    @web.middleware
    async def check_host(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any site can point a name of its own at this address. That gains it nothing in a call
        # that rests on a key, which a backend makes by whatever name its network has.
        host = request.headers.get("Host", "").lower()
        is_own = _LOOPBACK.fullmatch(host) or host == (urlsplit(settings.admin_url).netloc or None)
        if not (is_own or (_METHOD.fullmatch(request.path) and "Authorization" in request.headers)):
            raise web.HTTPMisdirectedRequest(
                text="The console does not answer to this name: set ROUNDTRIP_ADMIN_URL."
            )
        return await handler(request)

    app = web.Application(middlewares=[check_host], client_max_size=settings.max_message_bytes)
    app.add_routes([*routes, web.get("/{path:(?!api/).*}", _serve_file)])
    app.on_response_prepare.append(_add_headers)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_STOP_S, auto_decompress=False)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.admin_port).start()
        except OSError:
            raise cannot_listen("the console", settings.host, settings.admin_port) from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


async def _serve_file(request: web.Request) -> web.StreamResponse:
    """A path with no dot is one of the console's screens."""
    path = request.path if "." in request.path else "/index.html"
    file = CONSOLE / path.lstrip("/")
    if not (_FILE.fullmatch(path) and file.is_file()):
        is_built = (CONSOLE / "index.html").is_file()
        raise web.HTTPNotFound(text=None if is_built else "The console is not built: `make page`.")
    # Their names change with their content.
    is_asset = path.startswith("/assets/")
    caching = "max-age=31536000, immutable" if is_asset else "no-cache"
    return web.FileResponse(file, headers={"Cache-Control": caching})


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
