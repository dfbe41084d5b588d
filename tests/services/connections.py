"""Connections to a stack at a lower level than the Python client."""

import asyncio
import contextlib
import time

import nats
from tests.fixtures.stacks import eventually

from roundtrip.client.websocket_link import WebSocketStream
from roundtrip.mesh.membership import Peer
from roundtrip.mesh.node import Node
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.v1.gateway_pb2 import PlayRequest
from roundtrip.v1.socket_pb2 import SocketRequest


class TcpProxy:
    """A relay that can go dead without closing, as a locked phone's connection does."""

    def __init__(self, target):
        self.is_dead = False
        self._host, _, self._port = target.removeprefix("http://").rpartition(":")
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.cut()

    def cut(self):
        self._server.close()
        for writer in self._writers:
            writer.transport.abort()

    async def _serve(self, near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection(self._host, self._port)
        self._writers += near_writer, far_writer
        await asyncio.gather(
            self._pipe(near_reader, far_writer), self._pipe(far_reader, near_writer)
        )

    async def _pipe(self, reader, writer):
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(65536):
                if not self.is_dead:
                    writer.write(data)
        if not self.is_dead:
            writer.close()


class RawSocket(WebSocketStream):
    """A WebSocket with no protocol above it, which keeps every byte that it gets."""

    def __init__(self):
        super().__init__()
        self.frames, self._responses, self._changed = [], [], asyncio.Event()
        self.on_response = self._responses.append

    @classmethod
    async def open(cls, address, **headers):
        socket = cls()
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        await socket.connect(f"ws://{address.removeprefix('http://')}", None, headers, False)
        return socket

    def on_message(self, data):
        self.frames.append(data)
        super().on_message(data)
        self._changed.set()

    def close(self):
        super().close()
        self._changed.set()

    async def until(self, look):
        async with asyncio.timeout(30):
            while not (found := look()):
                self._changed.clear()
                await self._changed.wait()
        return found

    def send(self, **kind):
        self.send_bytes(SocketRequest(play=PlayRequest(**kind)).SerializeToString())

    def send_bytes(self, data):
        with contextlib.suppress(Refused):  # A test finds out from `is_closed`.
            self.write(data)

    def hello(self, token, room_id=""):
        self.send(hello=PlayRequest.Hello(token=token, room_id=room_id))

    def received(self, kind):
        return [getattr(each, kind) for each in self._responses if each.HasField(kind)]

    async def next(self, kind):
        """The latest message of a kind, once there is one."""
        return (await self.until(lambda: self.received(kind)))[-1]

    async def call(self, method, request, token=""):
        data = request if isinstance(request, bytes) else request.SerializeToString()
        async with asyncio.timeout(30):
            return await super().call(f"/roundtrip.v1.{method}", data, token)


@contextlib.asynccontextmanager
async def replica_of(stack):
    """A replica of no service among a stack's own, and the NATS client that it speaks through."""
    client = await nats.connect(stack.nats_url)
    unsent = asyncio.Queue()

    class NatsTransport:
        def broadcast(self, heartbeat):
            unsent.put_nowait(("roundtrip.beat", heartbeat))

        def send(self, receiver, batch):
            unsent.put_nowait((f"roundtrip.parcel.{receiver}", batch))

    async def publish():
        while True:
            await client.publish(*await unsent.get())

    async def on_heartbeat(message):
        node.on_heartbeat_message(message.data)

    node = Node(Peer("test-1", "test", ""), NatsTransport(), time.monotonic, Settings())
    await client.subscribe("roundtrip.beat", cb=on_heartbeat)
    tasks = [asyncio.create_task(publish()), asyncio.create_task(node.run())]
    try:
        await eventually(lambda: node.serving)
        yield node, client
    finally:
        for task in tasks:
            task.cancel()
        await client.close()
