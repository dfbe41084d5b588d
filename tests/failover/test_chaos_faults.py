"""The means by which `roundtrip chaos` harms a network and a disk."""

import asyncio
import shutil
import threading

import pytest
from tests.fixtures.stacks import eventually

from roundtrip.tools.chaos.disk import Disk
from roundtrip.tools.chaos.proxy import Condition, Proxy


@pytest.fixture
async def echo():
    """A proxy to a server that sends back what it gets, and a way to connect through it."""

    async def send_back(reader, writer):
        while data := await reader.read(2**16):
            writer.write(data)
        writer.close()

    server = await asyncio.start_server(send_back, "127.0.0.1", 0)
    proxy = Proxy(server.sockets[0].getsockname()[1])
    port, writers = await proxy.listen(), []

    async def connect():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writers.append(writer)
        return reader, writer

    yield proxy, connect
    for writer in writers:
        writer.close()
    await eventually(lambda: not proxy.ends)
    proxy.close()
    server.close()


async def test_a_silent_link_delivers_everything_in_order_once_it_heals(echo):
    proxy, connect = echo
    reader, writer = await connect()
    sent = b"".join(number.to_bytes(4) * 1024 for number in range(1000))
    proxy.set_condition(Condition(is_silent=True))
    writer.write(sent)

    with pytest.raises(TimeoutError):
        await asyncio.wait_for(reader.read(1), 0.2)
    proxy.set_condition(Condition())

    assert await reader.readexactly(len(sent)) == sent


async def test_a_delay_applies_in_each_direction(echo):
    proxy, connect = echo
    reader, writer = await connect()
    proxy.set_condition(Condition(delay_s=0.1))
    began = asyncio.get_running_loop().time()
    writer.write(b"x")

    assert await reader.read(1) == b"x"
    assert asyncio.get_running_loop().time() - began > 0.19


async def test_a_refused_link_ends_old_and_new_connections_until_it_heals(echo):
    proxy, connect = echo
    old, writer = await connect()
    writer.write(b"x")
    await old.read(1)

    proxy.set_condition(Condition(is_refused=True))
    new, _ = await connect()
    assert await old.read() == await new.read() == b""

    proxy.set_condition(Condition())
    reader, writer = await connect()
    writer.write(b"y")
    assert await reader.read(1) == b"y"


async def test_the_disk_is_full_for_a_while_and_its_files_outlive_a_failure(tmp_path):
    disk = Disk()
    with pytest.raises(LookupError), disk.mount(tmp_path) as path:
        if disk.why_not:
            pytest.skip(disk.why_not)
        filling = threading.Thread(target=disk.fill, args=[2])
        filling.start()
        await eventually(lambda: shutil.disk_usage(path).free == 0)
        with pytest.raises(OSError, match="No space left"):
            (path / "log").write_text("lost")
        filling.join()
        (path / "log").write_text("kept")
        assert list(tmp_path.iterdir()) == []
        raise LookupError

    assert (tmp_path / "log").read_text() == "kept"


def test_without_a_tmpfs_the_folder_serves_and_the_cause_is_given(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    disk = Disk()

    with disk.mount(tmp_path) as path:
        assert path == tmp_path
        assert "unshare" in disk.why_not
