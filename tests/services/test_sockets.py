"""How the gateway reads its clients' sockets, and frames what it writes to them."""

import asyncio
import contextlib
import socket

import pytest
from tests.overload.replica import Replica

from roundtrip.gateway import poller
from roundtrip.gateway.envelopes import frame_head, play_frame_head, update_head
from roundtrip.gateway.poller import Poller
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.socket_pb2 import SocketResponse
from roundtrip.v1.table_pb2 import Update


@pytest.mark.parametrize("length", [1, *range(118, 130), *range(16_376, 16_386), 70_000])
def test_envelopes_are_what_protobuf_would_write(length):
    update = Update(room_id="r" * length)
    inner = update.SerializeToString()
    play = update_head(len(inner)) + inner
    assert play == PlayResponse(update=update).SerializeToString()
    message = SocketResponse(play=play).SerializeToString()
    assert play_frame_head(len(play)) + play == frame_head(len(message)) + message


def test_a_frames_length_takes_the_fewest_bytes():
    heads = [frame_head(size).hex() for size in (125, 126, 65_535, 65_536)]
    assert heads == ["827d", "827e007e", "827effff", "827f0000000000010000"]


class Clients:
    """Sockets whose every byte becomes a message in the round that is being gathered."""

    def __init__(self, opened, last_round_size):
        self.replica = Replica("engine")
        self.batcher = self.replica.node.batcher
        self.batcher._window_s = 600  # Only the test ends a window.
        self.poller, self.heard, self._opened = Poller(self.batcher), asyncio.Queue(), opened
        for _ in range(last_round_size):
            self.batcher.to("engine")
        self.replica.sent()

    def connect(self):
        ours, theirs = map(self._opened.enter_context, socket.socketpair())
        self.poller.add_reader(ours.fileno(), lambda: self._read(ours))
        return theirs

    def _read(self, ours):
        text = ours.recv(1).decode()
        self.batcher.to("engine").unsubscribes.append(text)
        self.heard.put_nowait(text)


@pytest.fixture
def opened():
    with contextlib.ExitStack() as opened:
        yield opened


@pytest.mark.parametrize(("last_round_size", "tick_s"), [(1, 600), (20, 0.001)])
async def test_a_socket_is_read_at_once_when_quiet_and_within_a_tick_when_busy(
    opened, monkeypatch, last_round_size, tick_s
):
    monkeypatch.setattr(poller, "TICK_S", tick_s)
    clients = Clients(opened, last_round_size)
    client = clients.connect()
    async with asyncio.timeout(30):
        for text in "abc":
            client.send(text.encode())
            assert await clients.heard.get() == text
            await asyncio.sleep(0.005)


async def test_what_comes_between_ticks_waits_but_leaves_in_the_same_round(opened, monkeypatch):
    monkeypatch.setattr(poller, "TICK_S", 600)
    clients = Clients(opened, last_round_size=20)
    first, second = clients.connect(), clients.connect()
    first.send(b"a")
    await clients.heard.get()
    second.send(b"b")
    await asyncio.sleep(0.01)
    assert clients.heard.empty()

    clients.batcher._end_window()
    assert [batch.unsubscribes for _, batch in clients.replica.sent()] == [["a", "b"]]


async def test_a_reader_that_raises_stops_neither_the_others_nor_the_round(opened, monkeypatch):
    monkeypatch.setattr(poller, "TICK_S", 600)
    failures = []
    asyncio.get_running_loop().set_exception_handler(lambda _, failure: failures.append(failure))
    clients = Clients(opened, last_round_size=20)
    broken, sound = clients.connect(), clients.connect()
    sound.send(b"a")
    await clients.heard.get()
    broken.send(b"\xff")
    sound.send(b"b")

    clients.batcher._end_window()
    assert [batch.unsubscribes for _, batch in clients.replica.sent()] == [["a", "b"]]
    assert [type(each["exception"]) for each in failures] == [UnicodeDecodeError]
