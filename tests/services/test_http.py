"""The page's port, as curl, a proxy, a health check and a stalled client meet it."""

import asyncio
import contextlib
import gzip
import re
import socket
import ssl

import pytest
from aiohttp import web
from tests.fixtures.stacks import eventually
from tests.services.test_listeners import write_certificate

from roundtrip.gateway import http_server
from roundtrip.gateway.acceptor import ACCEPTS_PER_TURN, Acceptor
from roundtrip.gateway.http_server import HttpServer
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


class Http:
    """One connection, on which requests go out exactly as they are written."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def ask(self, line, headers=(), host="roundtrip.test"):
        fields = ({"Host": host} if host else {}) | dict(headers)
        lines = [line, *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        self.writer.write("\r\n".join(lines).encode())
        first, *rest = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        got = {name.lower(): value for name, value in (each.split(": ", 1) for each in rest)}
        length = 0 if line.startswith("HEAD") else int(got.get("content-length", 0))
        return int(first.split()[1]), got, await self.reader.readexactly(length)

    async def rest(self):
        """What comes before the server closes the connection."""
        async with asyncio.timeout(20):
            with contextlib.suppress(ConnectionError):
                return await self.reader.read()
        return b""


@pytest.fixture
async def dial():
    with contextlib.ExitStack() as opened:

        async def dial(to, **options):
            port = to if isinstance(to, int) else int(to.web.rpartition(":")[2])
            http = Http(*await asyncio.open_connection("127.0.0.1", port, **options))
            opened.callback(http.writer.transport.abort)
            return http

        yield dial


@pytest.fixture
async def serve():
    """`await serve(tls)`: the port of a server in this process, whose limits a test can lower."""

    async def zeros(request):
        return web.Response(body=bytes(int(request.match_info["size"])))

    async with contextlib.AsyncExitStack() as servers:

        async def serve(tls=None, most_connections=100):
            app = web.Application()
            app.add_routes([web.get("/{size}", zeros)])
            acceptor = await servers.enter_async_context(
                HttpServer(app, tls, most_connections).listen("127.0.0.1", 0)
            )
            return acceptor.sockets[0].getsockname()[1]

        yield serve


async def test_head_and_http_1_0_get_the_page(stack, dial):
    http, old = await dial(stack), await dial(stack)

    head, get = await http.ask("HEAD / HTTP/1.1"), await http.ask("GET / HTTP/1.1")
    status, _, body = await old.ask("GET /r/K7M2QX HTTP/1.0", host=None)

    assert (head[0], get[0], status) == (200, 200, 200)
    assert int(head[1]["content-length"]) == len(get[2]) > 0
    assert f'content="{stack.web}/r/K7M2QX"' in body.decode()
    assert await old.rest() == b""


async def test_the_page_and_its_assets_have_an_etag_for_each_encoding(stack, dial):
    http = await dial(stack)
    script = re.search(r'src="([^"]+)"', (await http.ask("GET / HTTP/1.1"))[2].decode())[1]
    for line in ("GET / HTTP/1.1", f"GET {script} HTTP/1.1"):
        _, plain, text = await http.ask(line)
        _, zipped, data = await http.ask(line, {"Accept-Encoding": "gzip"})

        cached = await http.ask(line, {"If-None-Match": f'"other", W/{plain["etag"]}'})

        assert gzip.decompress(data) == text
        assert (cached[0], cached[1]["etag"], cached[2]) == (304, plain["etag"], b"")
        assert (await http.ask(line, {"If-None-Match": zipped["etag"]}))[0] == 200


async def test_a_connection_that_carried_requests_can_become_a_websocket(stack, dial):
    http = await dial(stack)
    assert (await http.ask("GET /healthz HTTP/1.1"))[::2] == (200, b"ready\n")
    assert (await http.ask("GET /socket HTTP/1.1"))[0] == 400

    status, headers, _ = await http.ask("GET /socket?v=1 HTTP/1.1", UPGRADE)
    ping = SocketRequest(play=PlayRequest(ping=PlayRequest.Ping())).SerializeToString()
    http.writer.write(bytes([0x82, 0x80 | len(ping), 0, 0, 0, 0]) + ping)
    frame = await http.reader.readexactly((await http.reader.readexactly(2))[1])

    assert (status, headers["sec-websocket-accept"]) == (101, "ICX+Yqv66kxgM0FcWaLWlFLwTAI=")
    assert PlayResponse.FromString(SocketResponse.FromString(frame).play).HasField("pong")


@pytest.mark.parametrize(
    ("line", "headers", "status"),
    [
        ("POST / HTTP/1.1", {}, 405),
        ("GET /a%0Ab%ff HTTP/1.1", {}, 404),
        ("GET http://roundtrip.test/tables HTTP/1.1", {}, 200),
        ("GET / HTTP/1.1", {"Host": "a<b>"}, 400),
        ("GET / HTTP/1.1", {"Cookie": "a-secret" * 2000}, 400),
        ("GET / HTTP/1.1", {"Bad Name": "a-secret"}, 400),
        ("HEAD /socket HTTP/1.1", UPGRADE, 400),
        ("GET /socket HTTP/1.1", UPGRADE | {"Sec-WebSocket-Key": "열쇠" * 900}, 400),
        ("GET /socket HTTP/1.1", UPGRADE | {"Sec-WebSocket-Version": "99"}, 400),
    ],
)
async def test_an_odd_request_gets_its_status_and_is_not_logged(stack, dial, line, headers, status):
    logged = len(stack.logs("gateway"))

    assert (await (await dial(stack)).ask(line, headers))[0] == status
    assert not re.search("a-secret|Traceback", stack.logs("gateway")[logged:])


async def test_the_health_check_fails_while_the_gateway_cannot_work(start_stack, dial):
    stack = start_stack(services=["gateway"])
    http = await dial(stack)

    async def says(status):
        return (await http.ask("GET /healthz HTTP/1.1"))[0] == status

    async with stack.down("nats"):
        await eventually(lambda: says(503))
    await eventually(lambda: says(200))


async def test_silent_slow_idle_and_unread_connections_are_closed(
    serve, dial, monkeypatch, tmp_path
):
    for limit, seconds in {"REQUEST_S": 1, "RESPONSE_S": 1, "IDLE_S": 3}.items():
        monkeypatch.setattr(http_server, limit, seconds)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(*write_certificate(tmp_path))
    port, size = await serve(), 16 * 2**20
    silent, slow, idle, deaf = [await dial(port) for _ in range(4)]
    no_handshake = await dial(await serve(tls))
    await slow.ask("GET /1 HTTP/1.1")
    await idle.ask("GET /1 HTTP/1.1")
    slow.writer.write(b"GET /1 HT")
    deaf.writer.write(f"GET /{size} HTTP/1.1\r\nHost: a\r\n\r\n".encode())

    assert [await each.rest() for each in (silent, slow, no_handshake)] == [b""] * 3
    assert not idle.reader.at_eof()
    assert await idle.rest() == b""
    assert len(await deaf.rest()) < size


async def test_a_connection_past_the_limit_closes_the_least_recently_used(serve, dial):
    port = await serve(most_connections=2)
    first, second = await dial(port), await dial(port)
    await second.ask("GET /1 HTTP/1.1")
    await first.ask("GET /1 HTTP/1.1")

    assert (await (await dial(port)).ask("GET /1 HTTP/1.1"))[0] == 200
    assert await second.rest() == b""
    assert (await first.ask("GET /1 HTTP/1.1"))[0] == 200


async def test_an_endless_request_is_cut_off(serve, dial):
    http = await dial(await serve())

    http.writer.write(b"GET /1 HTTP/1.1\r\n" + (b"A: " + b"a" * 8000 + b"\r\n") * 5)

    async with asyncio.timeout(http_server.REQUEST_S / 2):
        assert await http.rest() == b""


async def test_a_crowd_is_accepted_in_batches():
    turn, turns = [0], []
    with contextlib.ExitStack() as sockets:

        def on_accept(accepted):
            accepted.close()
            turns.append(turn[0])

        acceptor = sockets.enter_context(contextlib.closing(Acceptor("127.0.0.1", 0, on_accept)))
        for _ in range(ACCEPTS_PER_TURN + 10):
            sockets.enter_context(socket.create_connection(acceptor.sockets[0].getsockname()))
        while len(turns) < ACCEPTS_PER_TURN + 10:
            turn[0] += 1
            await asyncio.sleep(0)

    assert [turns.count(each) for each in sorted(set(turns))] == [ACCEPTS_PER_TURN, 10]
