"""Ways into a stack that are below the Python client."""

import asyncio
import contextlib
import time

import nats
import picows
from picows import WSMsgType
from tests.fixtures.stacks import eventually

from roundtrip.mesh.membership import Peer
from roundtrip.mesh.node import Node
from roundtrip.runtime.settings import Settings
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse


class Line:
    """A TCP relay that can go dead without closing, as a locked phone's connection does."""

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


class Socket(picows.WSListener):
    """A bare WebSocket that keeps every byte that it gets."""

    def __init__(self):
        super().__init__()
        self.frames = []
        self.is_closed = False
        self._stirred = asyncio.Event()

    @classmethod
    async def open(cls, address, **headers):
        url = f"ws://{address.removeprefix('http://')}/socket"
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        transport, socket = await picows.ws_connect(cls, url, extra_headers=headers)
        socket.transport = transport
        return socket

    def on_ws_frame(self, transport, frame):
        if frame.msg_type == WSMsgType.BINARY:
            self.frames.append(frame.get_payload_as_bytes())
            self._stirred.set()

    def on_ws_disconnected(self, transport):
        self.is_closed = True
        self._stirred.set()

    async def until(self, look):
        async with asyncio.timeout(30):
            while not (found := look()):
                self._stirred.clear()
                await self._stirred.wait()
        return found

    def send(self, **kind):
        self.send_bytes(SocketRequest(play=PlayRequest(**kind)).SerializeToString())

    def send_bytes(self, data):
        self.transport.send(WSMsgType.BINARY, data)

    def hello(self, token, room_id=""):
        self.send(hello=PlayRequest.Hello(token=token, room_id=room_id))

    def heard(self, kind):
        plays = (PlayResponse.FromString(SocketResponse.FromString(it).play) for it in self.frames)
        return [getattr(each, kind) for each in plays if each.HasField(kind)]

    async def next(self, kind):
        """The latest message of a kind, once there is one."""
        return (await self.until(lambda: self.heard(kind)))[-1]

    async def call(self, method, request, token=""):
        call = SocketRequest.Call(
            id=len(self.frames) + 1,
            method=f"/roundtrip.v1.{method}",
            request=request if isinstance(request, bytes) else request.SerializeToString(),
            token=token,
        )
        self.send_bytes(SocketRequest(call=call).SerializeToString())

        def replies():
            replies = (SocketResponse.FromString(frame).reply for frame in self.frames)
            return [reply for reply in replies if reply.id == call.id]

        return (await self.until(replies))[0]

    def close(self):
        self.transport.disconnect(graceful=False)


@contextlib.asynccontextmanager
async def replica_of(stack):
    """A replica of no service among a stack's own, and the NATS client that it speaks through."""
    client = await nats.connect(stack.nats_url)
    unsent = asyncio.Queue()

    class Wire:
        def broadcast(self, beat):
            unsent.put_nowait(("roundtrip.beat", beat))

        def send(self, receiver, batch):
            unsent.put_nowait((f"roundtrip.parcel.{receiver}", batch))

    async def publish():
        while True:
            await client.publish(*await unsent.get())

    async def hear(message):
        node.on_heartbeat_message(message.data)

    node = Node(Peer("test-1", "test", ""), Wire(), time.monotonic, Settings())
    await client.subscribe("roundtrip.beat", cb=hear)
    tasks = [asyncio.create_task(publish()), asyncio.create_task(node.run())]
    try:
        await eventually(lambda: node.serving)
        yield node, client
    finally:
        for task in tasks:
            task.cancel()
        await client.close()
