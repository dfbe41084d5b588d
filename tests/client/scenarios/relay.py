"""Stands between a client and real gateways' WebSockets, notes what passes, and spoils some."""

import asyncio
import contextlib

import aiohttp
from aiohttp import web

from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse


class Relay:
    """A message's kind is its method's name if it is of a call, or else its field's."""

    def __init__(self):
        self.sent = []
        """The client's requests, each with its kind."""
        self.goodbyes = []
        self.streams = []
        """The client's sockets on which it has said hello."""
        self.to_lose = []
        """The connection breaks at the next message of each kind. Of a call, that is its reply."""
        self.to_refuse = []
        """Kinds and refusals, for the next requests that never reach the gateway."""
        self.frozen = set()
        self.shortens_tokens = False

    @contextlib.asynccontextmanager
    async def serve(self, name, gateway):
        """Yields the address at which `gateway` is relayed."""

        async def accept(request):
            near = web.WebSocketResponse(timeout=0)
            await near.prepare(request)
            with contextlib.suppress(ConnectionError):
                async with http.ws_connect(f"{gateway}/socket") as far:
                    await self._relay(name, near, far)
            return near

        app = web.Application()
        app.router.add_get("/socket", accept)
        runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        async with aiohttp.ClientSession() as http:
            await runner.setup()
            try:
                await web.TCPSite(runner, "127.0.0.1", 0).start()
                yield f"http://127.0.0.1:{runner.addresses[0][1]}"
            finally:
                await runner.cleanup()

    async def inject(self, response):
        await self.streams[-1].send_bytes(_frame(response))

    def requests(self, kind):
        return [request for each, request in self.sent if each == kind]

    async def _relay(self, name, near, far):
        methods = {}
        pipes = [
            asyncio.create_task(pipe(name, near, far, methods)) for pipe in (self._up, self._down)
        ]
        try:
            done, _ = await asyncio.wait(pipes, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for pipe in pipes:
                pipe.cancel()

    async def _up(self, name, near, far, methods):
        async for message in near:
            if name in self.frozen or message.type != aiohttp.WSMsgType.BINARY:
                continue
            request = SocketRequest.FromString(message.data)
            kind = request.play.WhichOneof("kind") or request.call.method.rpartition("/")[2]
            methods[request.call.id] = kind
            self.sent.append((kind, request))
            if kind == "hello" and near not in self.streams:
                self.streams.append(near)
            if request.HasField("play") and self._loses(kind):
                return
            if self.to_refuse and self.to_refuse[0][0] == kind:
                await near.send_bytes(_refusing(request, self.to_refuse.pop(0)[1]))
            else:
                await far.send_bytes(message.data)

    async def _down(self, name, near, far, methods):
        async for message in far:
            if name in self.frozen or message.type != aiohttp.WSMsgType.BINARY:
                continue
            response = SocketResponse.FromString(message.data)
            play = PlayResponse.FromString(response.play)
            kind = play.WhichOneof("kind") or methods[response.reply.id]
            if self._loses(kind):
                return
            if kind == "goodbye":
                self.goodbyes.append(play.goodbye)
            if kind == "welcome" and self.shortens_tokens:
                play.welcome.token_valid_seconds = 1
            await near.send_bytes(_frame(play) if response.play else message.data)

    def _loses(self, kind):
        if is_lost := kind in self.to_lose:
            self.to_lose.remove(kind)
        return is_lost


def _frame(play):
    return SocketResponse(play=play.SerializeToString()).SerializeToString()


def _refusing(request, refusal):
    if request.HasField("call"):
        return SocketResponse(reply={"id": request.call.id, "refusal": refusal}).SerializeToString()
    if command_id := request.play.command.id:
        return _frame(PlayResponse(answer={"command_id": command_id, "refusal": refusal}))
    return _frame(PlayResponse(goodbye=refusal))
