"""The console's HTTP, as a browser or a script would speak it."""

import contextlib

import aiohttp
from google.protobuf.json_format import MessageToJson

from roundtrip.runtime.rpc import method_of, path_of

CONSOLE_HEADERS = {"Content-Type": "application/json", "Connect-Protocol-Version": "1"}


class Browser:
    def __init__(self, session, url):
        self.session = session
        self.url = url

    async def post(self, path, body="{}", **headers):
        """The response, read. A header of None is left out, and `_` in its name is `-`."""
        headers = CONSOLE_HEADERS | {name.replace("_", "-"): x for name, x in headers.items()}
        sent = {name: value for name, value in headers.items() if value is not None}
        async with self.session.post(f"{self.url}/api{path}", data=body, headers=sent) as response:
            await response.read()
            return response

    async def call(self, request, **headers):
        return await self.post(path_of(method_of(type(request))), MessageToJson(request), **headers)


@contextlib.asynccontextmanager
async def open_browser(url):
    # The jar takes no cookie from an IP address unless it is told to.
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        yield Browser(session, url)
