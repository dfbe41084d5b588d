"""An app's side of the page's messages, in an iframe or a WebView."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.fixtures.stacks import eventually
from tests.page.browser_user import HOST, PHONE, TIMEOUT_MS, BrowserUser
from tests.page.conftest import NO_TIPS

_SHOW_FRAME = """(src) => {
    const frame = Object.assign(document.createElement("iframe"), { src });
    frame.style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
    addEventListener("message", ({ source, data }) => source === frames[0] && heard.push(data));
    document.body.append(frame);
    return new Promise((loaded) => (frame.onload = loaded));
}"""
BRIDGES = {
    "android": "window.RoundtripApp = bridge",
    "ios": "window.webkit = { messageHandlers: { RoundtripApp: bridge } }",
    "react-native": "window.ReactNativeWebView = bridge",
}


class _EmptyPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><body><script>heard = []</script>")

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def empty_site():
    """Yields its origin, which is on the page's site: Chromium may store nothing for another."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _EmptyPage) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}"
        server.shutdown()


async def new_tab(chromium, size=PHONE, tips=False, **options):
    context = await chromium.new_context(**{"locale": "en", "viewport": size} | options)
    context.set_default_timeout(TIMEOUT_MS)
    if not tips:
        await context.add_init_script(NO_TIPS)
    return await context.new_page()


class FramedUser(BrowserUser):
    """A person in a tab of the app at `app_origin`. Once `enter` is called, `page` is its frame."""

    def __init__(self, tab, stack, errors, app_origin, language="en"):
        super().__init__(tab, stack, language, errors)
        self.tab, self.app_origin = tab, app_origin

    async def enter(self):
        self.page = await (await self.tab.wait_for_selector("iframe")).content_frame()

    def _on_request(self, request):
        if "eyJ" in request.url:
            self._errors.append(f"a token is in {request.url}")
        if not request.url.startswith(self.app_origin):
            super()._on_request(request)


class Host(FramedUser):
    """The test plays the app's part."""

    async def show_frame(self, path="/"):
        await self.tab.goto(self.app_origin)
        await self.tab.evaluate(_SHOW_FRAME, self.origin + path)
        await self.enter()

    async def show_web_view(self, bridge, path="/"):
        await self.tab.add_init_script(
            "heard = []; const bridge = { postMessage: (json) => heard.push(JSON.parse(json)) };"
            + BRIDGES[bridge]
        )
        await self.open(path)

    async def send(self, kind, **fields):
        post = "RoundtripPage.postMessage(JSON.stringify(message))"
        if self.page is not self.tab:
            post = f"frames[0].postMessage(message, '{self.origin}')"
        await self.tab.evaluate(f"(message) => {post}", {"type": f"roundtrip:{kind}"} | fields)

    async def heard(self, kind):
        """The fields of each message of a kind."""
        messages = await self.tab.evaluate("heard")
        return [each for each in messages if each.pop("type") == f"roundtrip:{kind}"]

    async def hear(self, kind, count=1):
        async def enough():
            return (await self.heard(kind))[count - 1 :]

        return (await eventually(enough))[0]

    async def sign_in(self, token):
        await self.hear("token-needed")
        await self.send("token", token=token)
        return await self.hear("signed-in")
